"""The report as one HTML page, which loads nothing and runs nothing."""

from html import escape

from .._core.model import Block
from .._core.times import wall
from .._lineage.dependents import History
from .._log import reader
from .._review import telling
from .content import Report, decided_by

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --soft: color-mix(in srgb, CanvasText 65%, Canvas); }
body { max-width: 760px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere;
  font: 15px/1.5 Inter, system-ui, "PingFang SC", "Noto Sans CJK SC", sans-serif; }
h1 { margin-bottom: 0; font-size: 1.5rem; } h2 { margin-top: 2rem; font-size: 1.15rem; }
h3 { margin: .2rem 0; font-size: 1rem; white-space: pre-wrap; } p { margin: .2rem 0; }
article { --hue: #64748b; margin: .8rem 0; padding: .6rem 1rem; border-radius: 8px;
  border-left: 4px solid var(--hue); background: color-mix(in srgb, var(--hue) 7%, Canvas); }
.answered { --hue: #15803d; } .blocked, .abandoned { --hue: #c62828; }
.provisional { --hue: #b45309; border: 2px dashed var(--hue); }
.pill { padding: 1px 9px; border-radius: 10px; background: var(--hue); color: #fff; }
.soft, .pill { font-size: .85rem; } .soft { color: var(--soft); }
img { max-width: 100%; max-height: 280px; border-radius: 6px; background: #fff; }
pre { padding: .6rem; border-radius: 6px; background: #8882; white-space: pre-wrap; }
td { padding: 0 1rem 0 0; } .text { white-space: pre-wrap; }
"""


def render(report: Report) -> str:
    history = History()
    blockers = [
        f"{why}: {e.state.question.text} ({e.state.question.id})" for why, e in report.blockers
    ]
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{_tag('title', report.title)}<style>{_STYLE}</style></head><body>",
        _tag("h1", report.title),
        _tag("p", " · ".join(report.about), "soft"),
        _list(report.counts),
        "<h2>Open blockers</h2>",
        _list(blockers) if blockers else "<p>None.</p>",
        "<h2>Decisions</h2>",
        *(_decision(reader.with_context(entry), history) for entry in report.entries),
        "<h2>Files</h2>",
        _list([f"{name}: {path}" for name, path in report.paths]),
        f"<h2>To reproduce</h2>{_tag('pre', report.command)}</body></html>\n",
    ]
    return "\n".join(parts)


def _decision(entry: reader.Entry, history: History) -> str:
    question, decision = entry.state.question, entry.state.decision
    chosen = f" → {decision.answer.label}" if decision and decision.answer else ""
    parts = [
        _tag("span", decided_by(entry), "pill"),
        _tag("span", f"{wall(question.asked_at)} · {question.id}", "soft"),
        _tag("h3", question.text + chosen),
        *map(_block, question.context),
        *(_tag("p", line, "soft") for line in telling.facts(entry, "en") + telling.opinions(entry)),
        _tag("p", telling.verdict(entry, "en")),
    ]
    if again := telling.rerun(entry, history, "en"):
        cells = [f"{cell['prompt']} {cell['title']} ({cell['why']})" for cell in again["cells"]]
        parts += [_tag("p", again["heading"]), _list(cells), _tag("p", again["note"], "soft")]
    return f'<article class="{escape(entry.status)}">{" ".join(parts)}</article>'


def _block(block: Block) -> str:
    title = _tag("p", block.title, "soft")
    if block.kind == "image":
        source = escape(f"data:{block.mime};base64,{block.text}")
        return f'{title}<img alt="{escape(block.title or "figure")}" src="{source}">'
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
