"""The report as Markdown."""

import re

from .._core.present import printable
from .._core.times import wall
from .._review import telling
from .content import Report, decided_by

_HEADINGS = ("Id", "Asked", "Question", "Value", "How", "Review")


def render(report: Report) -> str:
    lines = [f"# {_text(report.title)}", "", _text(" · ".join(report.about)), ""]
    lines += [f"- {count}" for count in report.counts]
    lines += ["", "## Open blockers", ""]
    lines += [
        f"- **{status}** {entry.state.question.id}: {_text(entry.state.question.text)}"
        for status, entry in report.blockers
    ] or ["None."]
    lines += ["", "## Decisions", "", _row(_HEADINGS), _row(["---"] * len(_HEADINGS))]
    for entry in report.entries:
        question, decision = entry.state.question, entry.state.decision
        value = decision.answer.label if decision and decision.answer else ""
        cells = [question.id, wall(question.asked_at), _text(question.text), _text(value)]
        how = "<br>".join([f"**{decided_by(entry)}**", *map(_text, telling.facts(entry, "en"))])
        lines.append(_row([*cells, how, _text(telling.verdict(entry, "en"))]))
    lines += ["", "## Files", "", *(f"- {name}: {_code(str(path))}" for name, path in report.paths)]
    lines += ["", "## To reproduce", "", *(f"    {line}" for line in report.command.splitlines())]
    return printable("\n".join(lines)) + "\n"


def _row(cells: tuple[str, ...] | list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Users' words, which must not become a link, an image, HTML or another column."""
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    return _text(text) if "`" in text or "\n" in text else f"`{text}`"
