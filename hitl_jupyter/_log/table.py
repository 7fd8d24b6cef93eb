"""Draws log entries as a table, for a terminal or a notebook."""

from collections.abc import Sequence
from datetime import datetime

from .._core.markup import escape, pill
from .._core.text import clip, printable
from .._core.words import channel_name, say
from .reader import Entry

_COLUMNS = ("id", "asked", "question", "status", "value", "by")
_HTML_ROWS = 200
_STAND_OUT = ("provisional", "blocked", "abandoned")


def as_text(entries: Sequence[Entry], language: str) -> str:
    if not entries:
        return say(language, "log_empty")
    headings = tuple(say(language, f"column_{name}").upper() for name in _COLUMNS)
    rows = [headings, *(_cells(entry, language) for entry in entries)]
    rows = [tuple(clip(printable(cell), 48, size=_width) for cell in row) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = ([c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)] for row in rows)
    lines = map("  ".join, padded)
    return "\n".join(line.rstrip() for line in lines)


def as_html(entries: Sequence[Entry], language: str) -> str:
    if not entries:
        return f"<p>{say(language, 'log_empty')}</p>"
    rows = [_row("th", [say(language, f"column_{name}").lower() for name in _COLUMNS])]
    for entry in entries[-_HTML_ROWS:]:
        texts = _cells(entry, language)
        cells, status = list(map(escape, texts)), _COLUMNS.index("status")
        if entry.state.review and entry.state.review.verdict == "overturned":
            cells[status] = pill("overturned", texts[status])
        elif entry.status in _STAND_OUT:
            cells[status] = pill(entry.status, texts[status])
        rows.append(_row("td", cells))
    table = f'<table lang="{language}">{"".join(rows)}</table>'
    if len(entries) <= _HTML_ROWS:
        return table
    return f"{table}<p>{say(language, 'log_last', shown=_HTML_ROWS, count=len(entries))}</p>"


def _row(tag: str, cells: list[str]) -> str:
    tagged = (f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{''.join(tagged)}</tr>"


def _cells(entry: Entry, language: str) -> tuple[str, ...]:
    def word(kind: str, name: str) -> str:
        """In English, the table has the very words of the rows and of the filters."""
        if language == "en":
            return name
        if kind == "channel":
            return channel_name(language, name)
        return say(language, f"{kind}_{name}")

    state = entry.state
    question, decision = state.question, state.decision
    status, value, by = word("status", entry.status), "", ""
    if decision is not None:
        value = decision.answer.label if decision.answer else ""
        by = word("report_by", decision.decided_by) if decision.decided_by else ""
        who = decision.responder_name or (question.approvers and decision.responder)
        where = ", ".join(
            filter(None, [who or "", decision.channel and word("channel", decision.channel)])
        )
        by += f" ({where})" if by and where else ""
    if state.backup:
        status += f", {say(language, 'backed_up_row')}"
    if state.not_run:
        status += f", {say(language, 'not_run')}"
    if state.review is not None:
        status += f", {word('status', state.review.verdict)}"
        if state.review.verdict == "overturned" and state.review.answer:
            value += f" → {state.review.answer.label}"
    if state.deliveries and all(delivery.error for delivery in state.deliveries):
        by += f" [{say(language, 'log_undelivered')}]"
    asked = datetime.fromtimestamp(question.asked_at).strftime("%Y-%m-%d %H:%M")
    cells = question.id, asked, question.text, status, value, by
    return tuple(" ".join(cell.split()) for cell in cells)


def _width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))
