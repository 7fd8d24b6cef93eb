"""The report as Markdown."""

import re

from ..._core.text import printable
from ..._core.times import wall
from ..run_description import RunDescription
from .content import Report

_COLUMNS = ("id", "asked", "question", "value", "how", "review")


def render(report: Report) -> str:
    say = report.say
    lines = [f"# {_text(report.title)}", "", _paragraph(report.about()), ""]
    lines += [f"- {name}: {_code(value)}" for name, value in report.origins()]
    lines += [f"- {count}" for count in report.counts()]
    if report.run:
        lines += ["", f"## {say('story_title')}", "", *_run(report.run, say("story_curves"))]
    if report.entries:
        lines += _decisions(report)
    lines += ["", f"## {say('report_files')}", ""]
    lines += [f"- {name}: {_code(str(path))}" for name, path in report.paths()]
    lines += ["", f"## {say('report_reproduce')}", ""]
    lines += [f"    {line}" for line in report.command.splitlines()]
    return printable("\n".join(lines)) + "\n"


def _run(run: RunDescription, curves: str) -> list[str]:
    lines = []
    for incident in run.incidents:
        lines.append(f"- **{incident.label}** {_text(incident.text)}".rstrip())
        under = _text(incident.facts), incident.code and _code(incident.code)
        lines += [f"  - {line}" for line in under if line]
    if sparklines := run.sparklines():
        lines += ["", f"### {curves}", "", *(f"    {line}" for line in sparklines)]
    for listing in run.listings:
        lines += ["", f"### {listing.title}", ""]
        lines += [f"- {when} · {_text(what)}" for when, what in listing.rows]
    return [*lines, "", _text(run.more)] if run.more else lines


def _decisions(report: Report) -> list[str]:
    say = report.say
    lines = ["", f"## {say('report_blockers')}", ""]
    blockers = [f"- **{why}** {q.id}: {_text(q.text)}" for why, q in report.blockers()]
    lines += blockers or [say("report_none")]
    lines += ["", f"## {say('report_decisions')}", ""]
    lines += [_row([say(f"column_{name}") for name in _COLUMNS]), _row(["---"] * len(_COLUMNS))]
    for decision in report.decisions:
        question, label = decision.question, _text(decision.label)
        value = f"~~{_text(decision.struck)}~~ → {label}" if decision.struck else label
        how = "<br>".join([f"**{decision.status_label}**", *map(_text, decision.facts())])
        asked = [question.id, wall(question.asked_at), _text(question.text)]
        lines.append(_row([*asked, value, how, _text(decision.verdict())]))
    return lines


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Users' words, which must not become a link, an image, HTML or another column."""
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _paragraph(text: str) -> str:
    """Users' words at the start of a line, where they could also open a heading or a list."""
    return re.sub(r"^(\d+(?=[.)])|)([#+.)-])", r"\1\\\2", _text(text))


def _code(text: str) -> str:
    return _paragraph(text) if "`" in text or "\n" in text else f"`{text}`"
