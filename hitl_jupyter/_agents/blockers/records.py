"""Between the log's decisions and the ledger's records."""

import contextlib
import os
from datetime import datetime

from ... import _wiring
from ..._core import model
from ..._core.model import Answer, Json, Question, State
from ..._decisions import Decision
from ..._log import layout, reader
from ..._log.reader import Entry
from ..fields import Fields, as_text
from .files import LEDGER
from .ledger import Ledger, Record
from .request import Blocker
from .wording import defers, refuses


class BlockerDecision(Decision):
    """A row of the log, with `chosen_option`, `free_text`, `deferred` and `work` added."""

    def __init__(self, entry: Entry, record: Record) -> None:
        super().__init__(entry)
        deferred = is_deferred(record)
        self._row |= {
            "chosen_option": record.get("chosen_option"),
            "free_text": record.get("free_text") or "",
            "deferred": deferred,
            "work": "blocked" if deferred or record.get("work") == "blocked" else "resume",
        }


def timestamp(moment: float) -> str:
    """ARK's form: local, and without a zone."""
    return datetime.fromtimestamp(moment).isoformat(timespec="seconds")


def record_of(blocker: Blocker, entry: Entry, ledger: Ledger) -> Record:
    decision = entry.state.decision
    assert decision is not None and decision.answer is not None
    options = [
        {"id": way.id, "title": way.title, "consequence": way.consequence, "deferred": way.deferred}
        for way in blocker.ways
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
        # With these two, a later review can be found, and written in the same terms.
        "log": os.path.relpath(entry.run.path.resolve(), ledger.folder),
        "options": options,
    }


def is_deferred(record: Record) -> bool:
    if isinstance(record.get("deferred"), bool):
        return bool(record["deferred"])
    return defers(words_of(record))


def words_of(record: Record) -> str:
    """The chosen option's title, or the guidance."""
    chosen = record.get("chosen_option")
    title = Fields(chosen).text("title") if isinstance(chosen, dict) else as_text(chosen)
    return title or as_text(record.get("free_text"))


def take_in_reviews(ledger: Ledger) -> None:
    """Bring the ledger up to date with what has been confirmed or overturned in the log."""
    for record in ledger.records():
        state = entry.state if (entry := _logged(record, ledger)) else None
        if state is None or (review := state.review) is None:
            continue
        note = {"verdict": review.verdict, "by": review.by, "at": timestamp(review.at)}
        with contextlib.suppress(LookupError, TypeError):  # its options were edited away
            newer = record | {"status": review.verdict, "provisional": False, "review": note}
            # A review authorises nothing final, so such a choice only withdraws the earlier one.
            final = review.verdict == "overturned" and state.correction is None
            newer |= _choice(None if final else review.answer, record["options"])
            if review.verdict == "overturned":
                newer |= {"decided_by": "human", "responder": review.by, "channel": review.channel}
            if newer != record:
                ledger.put(newer, replacing=state.question.id)


def recall(blocker: Blocker, record: Record, ledger: Ledger) -> BlockerDecision:
    """The decision behind a record. With no log, as for ARK's, the record is all there is."""
    return BlockerDecision(_logged(record, ledger) or _stand_in(blocker, record), record)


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


def _logged(record: Record, ledger: Ledger) -> Entry | None:
    runtime, question_id = _wiring.current(), as_text(record.get("question_id"))
    if not layout.ID.fullmatch(question_id):
        return None
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    run = layout.RunFolder((ledger.folder / as_text(record.get("log"))).resolve())
    return reader.find(run, question_id, runtime.warn)


def _stand_in(blocker: Blocker, record: Record) -> Entry:
    try:
        at = datetime.fromisoformat(as_text(record.get("timestamp"))).timestamp()
    except ValueError:
        at = 0.0
    words = words_of(record)
    decision = model.Decision(
        "replayed", at, Answer(words, words), "replay", reasoning="From hitl_decisions.yaml."
    )
    question = Question(as_text(record.get("id")), "", blocker.summary, blocker.summary, at)
    run = layout.RunFolder(_wiring.current().roots()[0])
    return Entry(State(question, None, decision=decision), run)


def ledger_beside(entry: Entry) -> Ledger | None:
    """The ledger of the project whose log this is, where it has one in the usual place."""
    path = entry.run.path.absolute().parent.parent / LEDGER
    return Ledger(path) if path.is_file() else None


def deferred_ids(ledger: Ledger) -> set[str]:
    return {as_text(r.get("question_id")) for r in ledger.records() if is_deferred(r)}
