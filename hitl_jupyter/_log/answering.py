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
    """Settle or review it here where that is possible. Else mail the reply to the asker."""
    entry = reader.find(run, reply.question_id)
    if entry is None:
        return Outcome("unknown", say("en", "unknown"))
    state = replace(entry.state, redact=redact)
    if entry.abandoned and state.question.collective and reply.allowed:
        return Outcome("invalid", say(state.question.language, "job_away"))
    if entry.abandoned:
        _log(run, state, Record("late" if reply.allowed else "refused", lifecycle.who(reply)), now)
        return Outcome("late", say(state.question.language, "abandoned"))
    if not state.is_open:
        return _apply(run, _with_parser(entry.state, redact), Heard(reply), now)
    # The deadline, and a first tap on a critical answer, live in the owner's memory.
    if reply.caution is None and reply.action != "extend":
        with contextlib.suppress(judge.NeedsOwner):
            return _apply(run, state, Heard(reply), now)
    return mail.send(run, reply.question_id, reply)


def review(entry: reader.Entry, reply: Reply, now: float, redact: Redactor) -> State:
    """Confirm a decision (the action "default"), overturn it, or end its standing ("again")."""
    state = _with_parser(entry.state, redact)
    question = state.question
    if reply.action == "again" and not state.stands:
        raise UsageError(f"{question.id} is no answer that holds for the rest of its run.")
    if question.withheld and reply.action == "answer":
        raise UsageError(f"{question.id} is private, and its options are not in this copy.")
    check_reviewable(entry)
    answer = state.given
    try:
        if reply.action == "answer":
            answer, reply = judge.read(state, reply)
    except judge.NotAnAnswer as hint:
        raise UsageError(str(hint)) from None
    state = replace(state, review=(made := lifecycle.review_of(state, answer, reply, now)))
    try:
        _log(entry.run, state, Record("reviewed", made), now)
    except OSError as error:
        raise UsageError(f"The review could not be written in {entry.run.path}: {error}") from None
    return state


def check_reviewable(entry: reader.Entry) -> None:
    if not entry.state.is_reviewable:
        kind = "a secret" if entry.state.question.secret else entry.status
        raise UsageError(f"{entry.id} is {kind}, so there is no decision to review.")


def _with_parser(state: State, redact: Redactor) -> State:
    """The caller's own type is out of reach here, so a correction of that kind is kept as text."""
    parse = PARSERS.get(state.question.type or "str", str)
    return replace(state, redact=redact, parse=lambda text: redact.data(parse(text)))


def _log(run: RunFolder, state: State, record: Record, now: float) -> None:
    """Add an event to another process's run, in a journal of its own, and pass a review on."""
    writer = f"guest-{uuid.uuid4().hex[:8]}"
    journal.append(run, writer, state.question, record.event, record.data, now)
    if isinstance(record.data, Review):
        memory.note(run.path.parent, state)
        mail.send(run, state.question.id, record.data)


def _apply(run: RunFolder, state: State, event: Event, now: float) -> Outcome:
    state, effects = lifecycle.step(state, event, now)
    for effect in effects:
        match effect:
            case Claim(decision, reply):
                winner = claims.make(run, state.question.id, decision)
                return _apply(run, state, Claimed(winner, reply, winner is decision), now)
            case Record(event=name) if name != "decided":  # the owner logs that one
                _log(run, state, effect, now)
            case Respond(outcome=outcome):
                return outcome
    raise AssertionError("every reply gets a response")
