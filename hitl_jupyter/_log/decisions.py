"""The log as Python objects, as JSON and as a table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, cast, overload

from .._core.model import Advice, Json, Question, Review, State
from .._core.times import to_iso
from .layout import RunFolder
from .reader import Entry

Status = Literal[
    "pending", "answered", "provisional", "blocked", "cancelled", "abandoned", "replayed"
]
Decider = Literal["human", "default", "arena", "replay", "script", "resume", "repeat"]


class Decision(Mapping[str, Any]):
    """One question and what came of it: a row of `hitl log --json`, by key or by attribute."""

    __module__ = "hitl_jupyter"

    def __init__(self, entry: Entry, *, corrected: Any = None) -> None:
        state, asked, decision = entry.state, entry.state.question, entry.state.decision
        answer = decision.answer if decision else None
        self.id, self.run, self.key, self.question = asked.id, asked.run, asked.key, asked.text
        self.options = [choice.value for choice in asked.choices]
        self.default: Any = asked.default and asked.default.value
        self.severity = cast('Literal["low", "normal", "critical"]', asked.severity)
        self.reversible = asked.reversible
        self.status = cast(Status, entry.status)
        self.value: Any = answer and answer.value
        self.decided_by = cast("Decider | None", decision and decision.decided_by)
        self.channel = decision.channel if decision else None
        self.responder = decision.responder if decision else None
        self.reasoning = decision.reasoning if decision else None
        self.asked_at = to_iso(asked.asked_at)
        self.deadline = None if state.deadline is None else to_iso(state.deadline)
        self.decided_at = to_iso(decision.at) if decision else None
        self.deliveries: list[dict[str, Any]] = [
            {"channel": d.channel, "at": to_iso(d.at), "error": d.error} for d in state.deliveries
        ]
        self.review = _review(state.review) if state.review else None
        self.label = answer.label if answer else None
        self.arena = _arena(state.advice) if state.advice else None
        self.risk = cast('Literal["low", "medium", "high", "critical"] | None', asked.risk)
        self.why = asked.why
        self.source, self.host = asked.origin.source, asked.origin.host
        self.cell = asked.origin.cell
        self.blocking = asked.blocking
        self.used_default = state.used
        self.labels = [choice.label for choice in asked.choices]
        self.withheld = asked.withheld
        self.correction_of, self.taken_by = asked.correction_of, list(entry.taken_by)
        self.backup, self.not_run = state.backup, state.not_run
        self.responder_name = decision.responder_name if decision else None
        self.approvers, self.subject = list(asked.approvers), asked.subject
        self.series = asdict(asked.series) if asked.series else None
        reviewed = state.review.answer if state.review else None
        self.review_label = reviewed.label if reviewed else None
        self._row = dict(vars(self))  # the attributes above, in their order
        if corrected is None and self.review and self.review["verdict"] == "overturned":
            corrected = self.review["value"]
        # What it was overturned to. From `corrections()`, that is the caller's own option.
        self.corrected = corrected

    def __getitem__(self, name: str) -> Any:
        return self._row[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._row)

    def __len__(self) -> int:
        return len(self._row)

    def __repr__(self) -> str:
        review = self.corrected is not None and self.review
        corrected = f", corrected to {review['value']!r}" if review else ""
        return f"<Decision {self.id} {self.key!r}: {self.status} {self.value!r}{corrected}>"


class Decisions(Sequence[Decision]):
    """Decisions, oldest first. It shows as a table."""

    __module__ = "hitl_jupyter"

    def __init__(self, entries: Iterable[Entry], language: str = "en") -> None:
        self._entries, self._language = list(entries), language

    @overload
    def __getitem__(self, index: int) -> Decision: ...
    @overload
    def __getitem__(self, index: slice) -> Decisions: ...
    def __getitem__(self, index: int | slice) -> Decision | Decisions:
        if isinstance(index, slice):
            return Decisions(self._entries[index], self._language)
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
        blank = Entry(State(Question("", "", "", "", 0.0), None), RunFolder(Path()))
        # As objects, or a column of 1, None and True would come out as floats.
        frame = pandas.DataFrame(rows, columns=list(row(blank)), dtype=object)
        for name in ("asked_at", "deadline", "decided_at"):
            frame[name] = pandas.to_datetime(frame[name], utc=True)
        return frame

    def __repr__(self) -> str:
        from . import table  # here and below, since asking need not wait for it

        return table.as_text(self._entries, self._language)

    def _repr_html_(self) -> str:
        from . import table

        return table.as_html(self._entries, self._language)


def row(entry: Entry) -> dict[str, Json]:
    return Decision(entry)._row


def _review(review: Review) -> dict[str, Any]:
    judged = {"verdict": review.verdict, "value": review.answer and review.answer.value}
    return judged | {"by": review.by, "at": to_iso(review.at), "note": review.note}


def _arena(advice: Advice) -> dict[str, Any]:
    opinions = [{"who": who, "said": said} for who, said in advice.opinions]
    return {"summary": advice.summary, "opinions": opinions}
