"""The report as Markdown."""

import re

from .._core.present import printable
from .._core.times import wall
from .._review import telling
from .content import Report, standing

_COLUMNS = ("id", "asked", "question", "value", "how", "review")


def render(report: Report) -> str:
    say, language = report.say, report.language
    lines = [f"# {_text(report.title)}", "", _text(" · ".join(report.about)), ""]
    lines += [f"- {count}" for count in report.counts]
    lines += ["", f"## {say('report_blockers')}", ""]
    lines += [
        f"- **{status}** {entry.state.question.id}: {_text(entry.state.question.text)}"
        for status, entry in report.blockers
    ] or [say("report_none")]
    lines += ["", f"## {say('report_decisions')}", ""]
    lines += [_row([say(f"column_{name}") for name in _COLUMNS]), _row(["---"] * len(_COLUMNS))]
    for entry in report.entries:
        question, (status, struck, label) = entry.state.question, standing(entry)
        value = f"~~{_text(struck)}~~ → {_text(label)}" if struck else _text(label)
        cells = [question.id, wall(question.asked_at), _text(question.text), value]
        how = [f"**{say(f'status_{status}')}**", *map(_text, telling.facts(entry, language))]
        lines.append(_row([*cells, "<br>".join(how), _text(telling.verdict(entry, language))]))
    lines += ["", f"## {say('report_files')}", ""]
    lines += [f"- {name}: {_code(str(path))}" for name, path in report.paths]
    lines += ["", f"## {say('report_reproduce')}", ""]
    lines += [f"    {line}" for line in report.command.splitlines()]
    return printable("\n".join(lines)) + "\n"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Users' words, which must not become a link, an image, HTML or another column."""
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    return _text(text) if "`" in text or "\n" in text else f"`{text}`"
