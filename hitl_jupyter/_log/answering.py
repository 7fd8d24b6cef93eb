"""Answers a question from outside the process that asked it."""

import contextlib
import uuid
from dataclasses import replace

from .._core import judge, lifecycle
from .._core.lifecycle import Claim, Claimed, Event, Heard, Record, Respond
from .._core.model import Outcome, Reply, Review, State
from .._core.redaction import Redactor
from .._core.values import PARSERS
from .._core.words import say
from . import claims, journal, mail, reader
from .layout import RunFolder


def deliver(run: RunFolder, reply: Reply, now: float, redact: Redactor) -> Outcome | mail.Letter:
    """Settle or review it here where that is possible. Else post the reply to its owner."""
    entry = reader.find(run, reply.question_id, warn=lambda _: None)
    if entry is None:
        return Outcome("unknown", say("en", "unknown"))
    state = replace(entry.state, redact=redact)
    if entry.abandoned:
        note = {"channel": reply.channel, "responder": reply.responder}
        log(run, reply.question_id, Record("late" if reply.allowed else "refused", note), now)
        return Outcome("late", say(state.question.language, "abandoned"))
    if not state.is_open:
        # The caller's own type is out of reach here, so such a correction is kept as text.
        parse = PARSERS.get(state.question.type or "str", str)
        state = replace(state, parse=lambda text: redact.data(parse(text)))
        return _play(run, state, Heard(reply), now)
    # The deadline, and a first tap on a critical answer, live in the owner's memory.
    if reply.caution is None and reply.action != "extend":
        with contextlib.suppress(judge.NeedsOwner):
            return _play(run, state, Heard(reply), now)
    return mail.send(run, reply.question_id, reply)


def log(run: RunFolder, question_id: str, record: Record, now: float) -> None:
    """Add an event to another process's run, in a journal of its own, and pass a review on."""
    visitor = journal.Journal(f"guest-{uuid.uuid4().hex[:8]}")
    visitor.append(run, question_id, record.event, record.data, now)
    if isinstance(record.data, Review):
        mail.send(run, question_id, record.data)


def _play(run: RunFolder, state: State, event: Event, now: float) -> Outcome:
    question_id = state.question.id
    state, effects = lifecycle.step(state, event, now)
    for effect in effects:
        match effect:
            case Claim(decision, reply):
                winner = claims.make(run, question_id, decision)
                return _play(run, state, Claimed(winner, reply, winner is decision), now)
            case Record(event=name) if name != "decided":  # the owner logs that one
                log(run, question_id, effect, now)
            case Respond(outcome=outcome):
                return outcome
    raise AssertionError("every reply gets a response")
