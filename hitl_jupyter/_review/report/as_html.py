"""The report as one HTML page, which loads nothing and runs nothing."""

from html import escape

from ..._core.markup import colour, pill
from ..._core.model import Block
from ..._core.times import wall
from ..._log import reader
from ..description import Description
from ..run_description import RunDescription
from .content import Report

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
.curves { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem 1.5rem; margin: 1rem 0; }
.curves img { width: 360px; background: none; } .listing { margin-bottom: .8rem; }
.listing td { vertical-align: baseline; } .listing .soft { white-space: nowrap; }
"""


def render(report: Report) -> str:
    say = report.say
    origins = [f"{name}: {value}" for name, value in report.origins()]
    parts = [
        f'<!doctype html><html lang="{report.language}"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"{_tag('title', report.title)}<style>{_STYLE}</style></head><body>",
        _tag("h1", report.title),
        _tag("p", report.about(), "soft"),
        _list(origins + report.counts()),
        *([_tag("h2", say("story_title")), *_run(report.run)] if report.run else ()),
        *(_decisions(report) if report.entries else ()),
        _tag("h2", say("report_files")),
        _list([f"{name}: {path}" for name, path in report.paths()]),
        _tag("h2", say("report_reproduce")),
        f"{_tag('pre', report.command)}</body></html>\n",
    ]
    return "\n".join(parts)


def _run(run: RunDescription) -> list[str]:
    parts = []
    for each in run.incidents:
        heading = f"<p>{pill(each.status, each.label)}{_tag('b', each.text)}</p>"
        body = heading + _tag("p", each.facts, "soft") + _tag("code", each.code)
        parts.append(f'<article style="--hue:{colour(each.status)}">{body}</article>')
    pictures = (f'<img alt="{escape(name)}" src="{source}">' for name, source in run.pictures())
    parts.append(f'<div class="curves">{"".join(pictures)}</div>')
    for listing in run.listings:
        cells = (_tag("td", when, "soft") + _tag("td", what, "text") for when, what in listing.rows)
        rows = "".join(f"<tr>{row}</tr>" for row in cells)
        parts += [_tag("h3", listing.title), f'<table class="listing">{rows}</table>']
    return [*parts, _tag("p", run.more, "soft")]


def _decisions(report: Report) -> list[str]:
    say = report.say
    blockers = [f"{why}: {question.text} ({question.id})" for why, question in report.blockers()]
    return [
        _tag("h2", say("report_blockers")),
        _list(blockers) if blockers else _tag("p", say("report_none")),
        _tag("h2", say("report_decisions")),
        *(_article(decision, say("report_figure")) for decision in report.decisions),
    ]


def _article(decision: Description, figure: str) -> str:
    question, status = reader.with_context(decision.entry).state.question, decision.status
    chosen = " ".join(filter(None, [_tag("del", decision.struck), escape(decision.label)]))
    parts = [
        pill(status, decision.status_label),
        _tag("span", f"{wall(question.asked_at)} · {question.id}", "soft"),
        f"<h3>{escape(question.text)}{chosen and f' → {chosen}'}</h3>",
        *(_block(block, figure) for block in question.context),
        *(_tag("p", line, "soft") for line in decision.facts() + decision.opinions()),
        _tag("p", decision.verdict()),
    ]
    if rerun := decision.rerun():
        cells = [f"{cell['prompt']} {cell['title']} ({cell['why']})" for cell in rerun["cells"]]
        parts += [_tag("p", rerun["heading"]), _list(cells), _tag("p", rerun["note"], "soft")]
    return f'<article class="{status}" style="--hue:{colour(status)}">{" ".join(parts)}</article>'


def _block(block: Block, figure: str) -> str:
    title = _tag("p", block.title, "soft")
    if block.kind == "image":
        source = escape(f"data:{block.mime};base64,{block.text}")
        return f'{title}<img alt="{escape(block.title or figure)}" src="{source}">'
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in block.rows)
    rows = "".join(f"<tr>{row}</tr>" for row in cells)
    text = _tag("pre" if block.kind == "code" else "p", block.text, "text")
    return title + (f"<table>{rows}</table>" if rows else "") + text


def _tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>" if text else ""


def _list(items: list[str]) -> str:
    return f"<ul>{''.join(_tag('li', item) for item in items)}</ul>"
