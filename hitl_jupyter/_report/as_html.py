"""The report as one HTML page, which loads nothing and runs nothing."""

from html import escape

from .._core.model import Block
from .._core.times import wall
from .._html import colour, pill
from .._lineage.dependents import History
from .._log import reader
from .._review import telling
from .content import Report, standing

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --soft: color-mix(in srgb, CanvasText 65%, Canvas); }
body { max-width: 760px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere;
  font: 15px/1.5 Inter, system-ui, "PingFang SC", "Noto Sans CJK SC", sans-serif; }
h1 { margin-bottom: 0; font-size: 1.5rem; } h2 { margin-top: 2rem; font-size: 1.15rem; }
h3 { margin: .2rem 0; font-size: 1rem; white-space: pre-wrap; } p { margin: .2rem 0; }
article { margin: .8rem 0; padding: .6rem 1rem; border-radius: 8px;
  border-left: 4px solid var(--hue); background: color-mix(in srgb, var(--hue) 7%, Canvas); }
.provisional { border: 2px dashed var(--hue); }
.soft { font-size: .85rem; } .soft, del { color: var(--soft); }
img { max-width: 100%; max-height: 280px; border-radius: 6px; background: #fff; }
pre { padding: .6rem; border-radius: 6px; background: #8882; white-space: pre-wrap; }
td { padding: 0 1rem 0 0; } .text { white-space: pre-wrap; }
"""


def render(report: Report) -> str:
    history, say = History(), report.say
    blockers = [
        f"{why}: {e.state.question.text} ({e.state.question.id})" for why, e in report.blockers
    ]
    parts = [
        f'<!doctype html><html lang="{report.language}"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{_tag('title', report.title)}<style>{_STYLE}</style></head><body>",
        _tag("h1", report.title),
        _tag("p", " · ".join(report.about), "soft"),
        _list(report.counts),
        _tag("h2", say("report_blockers")),
        _list(blockers) if blockers else _tag("p", say("report_none")),
        _tag("h2", say("report_decisions")),
        *(_decision(report, reader.with_context(entry), history) for entry in report.entries),
        _tag("h2", say("report_files")),
        _list([f"{name}: {path}" for name, path in report.paths]),
        _tag("h2", say("report_reproduce")),
        f"{_tag('pre', report.command)}</body></html>\n",
    ]
    return "\n".join(parts)


def _decision(report: Report, entry: reader.Entry, history: History) -> str:
    question, language = entry.state.question, report.language
    status, struck, label = standing(entry)
    chosen = " ".join(filter(None, [_tag("del", struck), escape(label)]))
    facts = telling.facts(entry, language) + telling.opinions(entry)
    parts = [
        pill(status, report.say(f"status_{status}")),
        _tag("span", f"{wall(question.asked_at)} · {question.id}", "soft"),
        f"<h3>{escape(question.text)}{chosen and f' → {chosen}'}</h3>",
        *(_block(block, report.say("report_figure")) for block in question.context),
        *(_tag("p", line, "soft") for line in facts),
        _tag("p", telling.verdict(entry, language)),
    ]
    if again := telling.rerun(entry, history, language):
        cells = [f"{cell['prompt']} {cell['title']} ({cell['why']})" for cell in again["cells"]]
        parts += [_tag("p", again["heading"]), _list(cells), _tag("p", again["note"], "soft")]
    return f'<article class="{status}" style="--hue:{colour(status)}">{" ".join(parts)}</article>'


def _block(block: Block, figure: str) -> str:
    title = _tag("p", block.title, "soft")
    if block.kind == "image":
        source = escape(f"data:{block.mime};base64,{block.text}")
        return f'{title}<img alt="{escape(block.title or figure)}" src="{source}">'
    rows = "".join(
        f"<tr>{''.join(f'<td>{escape(c)}</td>' for c in row)}</tr>" for row in block.rows
    )
    text = _tag("pre" if block.kind == "code" else "p", block.text, "text")
    return title + (f"<table>{rows}</table>" if rows else "") + text


def _tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>" if text else ""


def _list(items: list[str]) -> str:
    return f"<ul>{''.join(_tag('li', item) for item in items)}</ul>"
