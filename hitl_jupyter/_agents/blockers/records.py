"""Converts between the log's decisions and the ledger's records."""

import contextlib
import os
from datetime import datetime
from typing import Any, Literal

from ..._asking.run import Run
from ..._core.model import Answer, Json, Question, Resolution, State
from ..._log import layout
from ..._log.decisions import Decision
from ..._log.reader import Entry
from ..fields import Fields, as_text
from .files import LEDGER
from .ledger import Ledger, Record
from .request import Blocker
from .wording import defers, refuses


class BlockerDecision(Decision):
    """A row of the log, with what a pipeline needs added."""

    def __init__(self, entry: Entry, record: Record) -> None:
        super().__init__(entry)
        self.chosen_option: dict[str, Any] | None = record.get("chosen_option")
        self.free_text: str = record.get("free_text") or ""
        self.deferred = is_deferred(record)
        is_blocked = self.deferred or record.get("work") == "blocked"
        self.work: Literal["blocked", "resume"] = "blocked" if is_blocked else "resume"
        self._row |= {n: vars(self)[n] for n in ("chosen_option", "free_text", "deferred", "work")}


def timestamp(moment: float) -> str:
    """ARK's form: local, and without a zone."""
    return datetime.fromtimestamp(moment).isoformat(timespec="seconds")


def record_of(blocker: Blocker, entry: Entry, ledger: Ledger) -> Record:
    decision = entry.state.decision
    assert decision is not None and decision.answer is not None
    options = [
        {"id": o.id, "title": o.title, "consequence": o.consequence, "deferred": o.deferred}
        for o in blocker.options
    ]
    return {
        "timestamp": timestamp(decision.at),
        "stage": blocker.stage,
        "summary": blocker.summary,
        **_choice(decision.answer, options),
        "status": decision.status,
        "provisional": decision.status == "provisional",
        "decided_by": decision.decided_by,
        "responder": decision.responder,
        "channel": decision.channel,
        "question_id": entry.state.question.id,
        # So that a later review can be found in the log, and its pick turned into an option.
        "log": os.path.relpath(entry.run.path.resolve(), ledger.folder),
        "options": options,
    }


def is_deferred(record: Record) -> bool:
    stated = record.get("deferred")
    return stated if isinstance(stated, bool) else defers(words_of(record))


def words_of(record: Record) -> str:
    """The chosen option's title, or the guidance."""
    chosen = record.get("chosen_option")
    title = Fields(chosen).text("title") if isinstance(chosen, dict) else as_text(chosen)
    return title or as_text(record.get("free_text"))


def take_in_reviews(run: Run, ledger: Ledger) -> None:
    """Bring the ledger up to date with what has been confirmed or overturned in the log."""
    for record in ledger.records():
        state = entry.state if (entry := _logged(run, record, ledger)) else None
        if state is None or (review := state.review) is None:
            continue
        note = {"verdict": review.verdict, "by": review.by, "at": timestamp(review.at)}
        with contextlib.suppress(LookupError, TypeError):  # someone removed its options by hand
            newer = record | {"status": review.verdict, "provisional": False, "review": note}
            # A review cannot authorise an irreversible choice, so it only withdraws the old one.
            final = review.verdict == "overturned" and state.correction is None
            newer |= _choice(None if final else review.answer, record["options"])
            if review.verdict == "overturned":
                newer |= {"decided_by": "human", "responder": review.by, "channel": review.channel}
            if newer != record:
                ledger.put(newer, replacing=state.question.id)


def recall(run: Run, record: Record, ledger: Ledger) -> BlockerDecision:
    """The decision behind a record. One that is in no log, such as ARK's, is made up from it."""
    if entry := _logged(run, record, ledger):
        return BlockerDecision(entry, record)
    try:
        at = datetime.fromisoformat(as_text(record.get("timestamp"))).timestamp()
    except ValueError:
        at = 0.0
    words, summary = words_of(record), as_text(record.get("summary"))
    answer, reasoning = Answer(words, words), "From hitl_decisions.yaml."
    decision = Resolution("replayed", at, answer, "replay", reasoning=reasoning)
    question = Question(as_text(record.get("id")), "", summary, summary, at)
    entry = Entry(State(question, None, decision=decision), layout.RunFolder(ledger.folder))
    return BlockerDecision(entry, record)


def _choice(answer: Answer | None, options: list[Json]) -> Record:
    if answer is None:
        return {"chosen_option": None, "free_text": "", "deferred": False, "work": "blocked"}
    if answer.picks:
        option = options[answer.picks[0]]
        chosen = {name: option[name] for name in ("id", "title", "consequence")}
        text, deferred = "", option["deferred"]
    else:
        chosen, text = None, answer.text or answer.label
        deferred = defers(text)
    work = "blocked" if deferred or refuses(chosen["title"] if chosen else text) else "resume"
    return {"chosen_option": chosen, "free_text": text, "deferred": deferred, "work": work}


def _logged(run: Run, record: Record, ledger: Ledger) -> Entry | None:
    question_id = as_text(record.get("question_id"))
    if not layout.ID.fullmatch(question_id):
        return None
    folder = layout.RunFolder((ledger.folder / as_text(record.get("log"))).resolve())
    return run.find(folder, question_id)


def ledger_beside(entry: Entry) -> Ledger | None:
    """The ledger of the project whose log this is, where it has one in the usual place."""
    path = entry.run.path.absolute().parent.parent / LEDGER
    return Ledger(path) if path.is_file() else None


def deferred_ids(ledger: Ledger) -> set[str]:
    return {as_text(r.get("question_id")) for r in ledger.records() if is_deferred(r)}
