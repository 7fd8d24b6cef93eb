"""Answers a question from outside the process that asked it."""

import contextlib
import uuid
from dataclasses import replace

from .._core import judge, lifecycle
from .._core.errors import UsageError
from .._core.lifecycle import Claim, Claimed, Event, Heard, Record, Respond
from .._core.model import Outcome, Reply, Review, State
from .._core.redaction import Redactor
from .._core.values import PARSERS
from .._core.words import say
from . import claims, journal, mail, memory, reader
from .layout import RunFolder


def deliver(run: RunFolder, reply: Reply, now: float, redact: Redactor) -> Outcome | mail.Letter:
    """Settle or review it here where that is possible. Else post the reply to its owner."""
    entry = reader.find(run, reply.question_id, warn=lambda _: None)
    if entry is None:
        return Outcome("unknown", say("en", "unknown"))
    state = replace(entry.state, redact=redact)
    if entry.abandoned and state.question.collective and reply.allowed:
        return Outcome("invalid", say(state.question.language, "job_away"))
    if entry.abandoned:
        note = {"channel": reply.channel, "responder": reply.responder, "reply": reply.id}
        log(run, state, Record("late" if reply.allowed else "refused", note), now)
        return Outcome("late", say(state.question.language, "abandoned"))
    if not state.is_open:
        return _play(run, _with_parser(state, redact), Heard(reply), now)
    # The deadline, and a first tap on a critical answer, live in the owner's memory.
    if reply.caution is None and reply.action != "extend":
        with contextlib.suppress(judge.NeedsOwner):
            return _play(run, state, Heard(reply), now)
    return mail.send(run, reply.question_id, reply)


def review(entry: reader.Entry, reply: Reply, now: float, redact: Redactor) -> State:
    """Confirm a decision (the action "default"), or say what it should have been."""
    state = _with_parser(replace(entry.state, redact=redact), redact)
    question = state.question
    if question.withheld and reply.action != "default":
        raise UsageError(f"{question.id} is private, and its options are not in this copy.")
    if not state.is_reviewable:
        kind = "a secret" if question.secret else entry.status
        raise UsageError(f"{question.id} is {kind}, so there is no decision to review.")
    try:
        answer, reply = (
            (state.given, reply) if reply.action == "default" else judge.read(state, reply)
        )
    except judge.NotAnAnswer as hint:
        raise UsageError(str(hint)) from None
    state = replace(state, review=(made := lifecycle.review_of(state, answer, reply, now)))
    try:
        log(entry.run, state, Record("reviewed", made), now)
    except OSError as error:
        raise UsageError(f"The review could not be written in {entry.run.path}: {error}") from None
    return state


def _with_parser(state: State, redact: Redactor) -> State:
    """The caller's own type is out of reach here, so a correction of that kind is kept as text."""
    parse = PARSERS.get(state.question.type or "str", str)
    return replace(state, parse=lambda text: redact.data(parse(text)))


def log(run: RunFolder, state: State, record: Record, now: float) -> None:
    """Add an event to another process's run, in a journal of its own, and pass a review on."""
    question_id = state.question.id
    guest = f"guest-{uuid.uuid4().hex[:8]}"
    journal.append(run, guest, state.question, record.event, record.data, now)
    if isinstance(record.data, Review):
        memory.note(run.path.parent, state)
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
                log(run, state, effect, now)
            case Respond(outcome=outcome):
                return outcome
    raise AssertionError("every reply gets a response")
