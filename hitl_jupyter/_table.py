"""Draws log entries as a table, for a terminal or a notebook."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from ._core import present

if TYPE_CHECKING:
    from ._log.reader import Entry

_HEADINGS = ("id", "asked", "question", "status", "value", "by")
_EMPTY = "No decisions."
_HTML_ROWS = 200
_COLOURS = {"provisional": "#b45309", "blocked": "#dc2626", "abandoned": "#dc2626"}


def as_text(entries: Sequence[Entry]) -> str:
    if not entries:
        return _EMPTY
    rows = [tuple(map(str.upper, _HEADINGS)), *map(_cells, entries)]
    rows = [tuple(_clip(present.printable(cell), 48) for cell in row) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True))
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def as_html(entries: Sequence[Entry]) -> str:
    if not entries:
        return f"<p>{_EMPTY}</p>"
    rows = ["".join(f'<th style="text-align:left">{name}</th>' for name in _HEADINGS)]
    for entry in entries[-_HTML_ROWS:]:
        cells = []
        for name, text in zip(_HEADINGS, _cells(entry), strict=True):
            style = "text-align:left"
            if name == "status" and entry.status in _COLOURS:
                style += f";font-weight:600;color:{_COLOURS[entry.status]}"
            cells.append(f'<td style="{style}">{escape(text)}</td>')
        rows.append("".join(cells))
    more = f"<p>The last {_HTML_ROWS} of {len(entries)}.</p>" if len(entries) > _HTML_ROWS else ""
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>{more}"


def escape(text: str) -> str:
    """Text for a notebook's HTML output, where MathJax reads "$5 or $6" as a formula."""
    quiet = '<span class="tex2jax_ignore mathjax_ignore"><span>{}</span></span>'
    escaped = html.escape(text)
    return quiet.format(escaped) if "$" in text or "\\" in text else escaped


def _cells(entry: Entry) -> tuple[str, ...]:
    state = entry.state
    question, decision = state.question, state.decision
    status, value, by = entry.status, "", ""
    if decision is not None:
        value = decision.answer.label if decision.answer else ""
        by = decision.decided_by or ""
        by += f" ({decision.channel})" if by and decision.channel else ""
    if state.review is not None:
        status += f", {state.review.verdict}"
        if state.review.verdict == "overturned" and state.review.answer:
            value += f" → {state.review.answer.label}"
    if state.deliveries and all(delivery.error for delivery in state.deliveries):
        by += " [undelivered]"
    asked = datetime.fromtimestamp(question.asked_at).strftime("%Y-%m-%d %H:%M")
    cells = question.id, asked, question.text, status, value, by
    return tuple(" ".join(cell.split()) for cell in cells)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _clip(text: str, most: int) -> str:
    if _width(text) <= most:
        return text
    text = text[:most]
    while _width(text) >= most:
        text = text[:-1]
    return text + "…"
