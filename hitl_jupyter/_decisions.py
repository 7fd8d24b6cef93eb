"""The log as Python objects, as JSON and as a table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from ._core.model import Json
from ._core.times import to_iso

if TYPE_CHECKING:
    from ._log.reader import Entry


class Decision(Mapping[str, Any]):
    """One question and what came of it: a row of `hitl log --json`, by key or by attribute."""

    __module__ = "hitl_jupyter"

    def __init__(self, entry: Entry, *, corrected: Any = None) -> None:
        self._row = row(entry)
        review = self._row["review"]
        if corrected is None and review and review["verdict"] == "overturned":
            corrected = review["value"]
        # What it was overturned to. From `corrections()`, that is the caller's own option.
        self.corrected = corrected

    def __getitem__(self, name: str) -> Any:
        return self._row[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._row:
            raise AttributeError(f"A decision has no {name!r}. It has: {', '.join(_FIELDS)}")
        return self._row[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._row)

    def __len__(self) -> int:
        return len(self._row)

    def __repr__(self) -> str:
        corrected = "" if self.corrected is None else f", corrected to {self.review['value']!r}"
        return f"<Decision {self.id} {self.key!r}: {self.status} {self.value!r}{corrected}>"


class Decisions(Sequence[Decision]):
    """Decisions, oldest first. It shows as a table."""

    __module__ = "hitl_jupyter"

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = list(entries)

    @overload
    def __getitem__(self, index: int) -> Decision: ...
    @overload
    def __getitem__(self, index: slice) -> Decisions: ...
    def __getitem__(self, index: int | slice) -> Decision | Decisions:
        if isinstance(index, slice):
            return Decisions(self._entries[index])
        return Decision(self._entries[index])

    def __len__(self) -> int:
        return len(self._entries)

    def to_pandas(self) -> Any:
        """A DataFrame with one row for each decision, and real timestamps."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_pandas() needs pandas: pip install pandas") from None
        rows = [row(entry) for entry in self._entries]
        # As objects, or a column of 1, None and True would come out as floats.
        frame = pandas.DataFrame(rows, columns=_FIELDS, dtype=object)
        for name in ("asked_at", "deadline", "decided_at"):
            frame[name] = pandas.to_datetime(frame[name], utc=True)
        return frame

    def __repr__(self) -> str:
        from . import _table

        return _table.as_text(self._entries, _table.readers_language())

    def _repr_html_(self) -> str:
        from . import _table

        return _table.as_html(self._entries, _table.readers_language())


def decisions() -> Decisions:
    """Every decision in the log's folder, from all runs, oldest first.

    This process's scripted answers are among them, though they are not in the log.
    """
    from ._log import reader
    from ._wiring import current

    runtime = current()
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    logged = reader.entries(runtime.roots(), runtime.warn)
    return Decisions(sorted([*logged, *runtime.scripted], key=lambda e: e.state.question.asked_at))


_FIELDS = [
    *["id", "run", "key", "question", "options", "default", "severity", "reversible", "status"],
    *["value", "decided_by", "channel", "responder", "reasoning", "asked_at", "deadline"],
    *["decided_at", "deliveries", "review", "label", "arena", "risk", "why", "source", "host"],
    *["cell", "blocking", "used_default", "labels", "withheld", "correction_of", "taken_by"],
    *["backup", "not_run"],
]


def row(entry: Entry) -> dict[str, Json]:
    state = entry.state
    question, decision, review = state.question, state.decision, state.review
    return {
        "id": question.id,
        "run": question.run,
        "key": question.key,
        "question": question.text,
        "options": [choice.value for choice in question.choices],
        "default": question.default and question.default.value,
        "severity": question.severity,
        "reversible": question.reversible,
        "status": entry.status,
        "value": decision and decision.answer and decision.answer.value,
        "decided_by": decision and decision.decided_by,
        "channel": decision and decision.channel,
        "responder": decision and decision.responder,
        "reasoning": decision and decision.reasoning,
        "asked_at": to_iso(question.asked_at),
        "deadline": None if state.deadline is None else to_iso(state.deadline),
        "decided_at": decision and to_iso(decision.at),
        "deliveries": [
            {"channel": d.channel, "at": to_iso(d.at), "error": d.error} for d in state.deliveries
        ],
        "review": review
        and {
            "verdict": review.verdict,
            "value": review.answer and review.answer.value,
            "by": review.by,
            "at": to_iso(review.at),
            "note": review.note,
        },
        "label": decision and decision.answer and decision.answer.label,
        "arena": state.advice
        and {
            "summary": state.advice.summary,
            "opinions": [{"who": who, "said": said} for who, said in state.advice.opinions],
        },
        "risk": question.risk,
        "why": question.why,
        "source": question.origin.source,
        "host": question.origin.host,
        "cell": question.origin.cell,
        "blocking": question.blocking,
        "used_default": state.used,
        "labels": [choice.label for choice in question.choices],
        "withheld": question.withheld,
        "correction_of": question.correction_of,
        "taken_by": list(entry.taken_by),
        "backup": state.backup,
        "not_run": state.not_run,
    }
