"""The report's decisions as CSV, for a spreadsheet."""

import csv
import io
import json

from ..._core.model import Json
from ..._log.decisions import row
from .content import Report

_COLUMNS = (
    *("id", "run", "key", "question", "options", "default", "severity", "reversible", "status"),
    *("value", "decided_by", "channel", "responder", "reasoning", "asked_at", "decided_at"),
)
_OF_REVIEW = ("verdict", "value", "by", "at", "note")


def render(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *(f"review_{name}" for name in _OF_REVIEW)])
    for fields in map(row, report.entries):
        review = fields["review"] or {}
        writer.writerow(map(_cell, [*map(fields.get, _COLUMNS), *map(review.get, _OF_REVIEW)]))
    return text.getvalue()


def _cell(value: Json) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run these as formulas. The apostrophe makes them text.
    return f"'{value}" if value.lstrip().startswith(tuple("=+-@＝＋－＠")) else value
