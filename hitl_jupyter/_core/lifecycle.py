"""The life of a question: step(state, event, now) gives the next state and what to do.

Nothing here settles a question directly. A candidate goes out as a Claim, and the winner, which
another process may have written, comes back as Claimed.
"""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from . import judge, policy, present, replies
from .model import (
    AT_THE_RUN,
    WENT_BACK,
    Advice,
    Answer,
    Delivery,
    Outcome,
    Question,
    Reply,
    Resolution,
    Review,
    State,
)
from .redaction import MARK
from .times import to_iso
from .words import say

# How long channels get, past the deadline, to hand in a reply made before it.
LAST_CALL = 2.0


@dataclass(frozen=True)
class Tick:
    """Time has passed."""


@dataclass(frozen=True)
class Away:
    reason: str


@dataclass(frozen=True)
class Heard:
    reply: Reply


@dataclass(frozen=True)
class Delivered:
    channel: str
    error: str | None = None


@dataclass(frozen=True)
class Drained:
    """A channel has handed in all that it had at the deadline."""

    channel: str


@dataclass(frozen=True)
class Settle:
    """The asking process ends it: an interrupt, an exit, a script or a replay."""

    decision: Resolution


@dataclass(frozen=True)
class Claimed:
    winner: Resolution
    reply: Reply | None = None  # the reply behind our claim, if any
    won: bool = False


@dataclass(frozen=True)
class Reviewed:
    """Another process has logged a review."""

    review: Review


@dataclass(frozen=True)
class Advised:
    advice: Advice


@dataclass(frozen=True)
class Used:
    """The code has read the default of a question that it does not wait for."""


@dataclass(frozen=True)
class Acted:
    """After an approval, a guard has made a backup or has held the work back."""

    backup: str | None = None
    not_run: str | None = None


Event = (
    Used | Acted | Advised | Tick | Away | Heard | Delivered | Drained | Settle | Claimed | Reviewed
)


@dataclass(frozen=True)
class Claim:
    decision: Resolution
    reply: Reply | None = None


@dataclass(frozen=True)
class Resolve:
    """Hand the decision to the waiting code."""

    decision: Resolution


@dataclass(frozen=True)
class Record:
    """A line for the journal."""

    event: str
    data: Resolution | Review | dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Respond:
    reply: Reply
    outcome: Outcome


@dataclass(frozen=True)
class Drain:
    """Have each of these channels read once more."""

    channels: frozenset[str]


Effect = Claim | Resolve | Record | Respond | Drain
Step = tuple[State, list[Effect]]


def deadline_of(question: Question) -> float | None:
    return None if question.wait is None else question.asked_at + question.wait


def step(state: State, event: Event, now: float) -> Step:
    match event:
        case Heard(reply):
            return _heard(state, reply, now)
        case Claimed():
            return _claimed(state, event, now)
        case Delivered(channel, error):
            return _delivered(state, channel, error, now)
        case Reviewed(review) if not state.is_open:
            seen = state.seen | {review.reply} if review.reply else state.seen
            return replace(state, review=review, seen=seen), []
        case Used():
            return replace(state, used=True), [] if state.used else [Record("used")]
        case Acted():
            return replace(state, **asdict(event)), [Record("acted", asdict(event))]
        case _ if not state.is_open:
            return state, []
        case Settle(decision):
            return state, [Claim(decision)]
        case Advised(advice):
            opinions = tuple((state.redact(a), state.redact(b)) for a, b in advice.opinions)
            advice = Advice(advice.pick, state.redact(advice.summary), opinions)
            return replace(state, advice=advice), [Record("advice", asdict(advice))]
        case Away(reason):
            return _escalate(state, reason)
        case Drained(channel) if state.last_call is not None:
            return _tick(replace(state, last_call=state.last_call - {channel}), now)
        case _:
            return _tick(state, now)


def fallback(question: Question, now: float, advice: Advice | None = None) -> Resolution:
    """What silence decides."""
    default = question.default
    # policy.py has ruled out a missing or irreversible default. This is a second safeguard.
    if question.fallback == "block" or default is None or question.is_irreversible(default):
        reason = say("en", f"because_{question.must_answer or 'block'}")
        return Resolution("blocked", now, reasoning=f"Nobody answered, and {reason}.")
    source = f"the correction of {question.correction_of}" if question.correction_of else None
    reasoning = f"Nobody answered, so {source or 'the default'} was used."
    if advice is not None and advice.pick is not None and advice.pick in question.safe_picks():
        chosen = question.pick(advice.pick)
        reasoning = f"Nobody answered, so the arena chose. {advice.summary}"
        return Resolution("provisional", now, chosen, "arena", reasoning=reasoning)
    if question.fallback == "arena":
        why = advice.summary if advice else "There was no panel to ask: no arena is set up."
        reasoning = f"{reasoning} {why}"
    return Resolution("provisional", now, default, "default", reasoning=reasoning)


def review_of(state: State, answer: Answer | None, reply: Reply, now: float) -> Review:
    """A person says that `answer` was right. That confirms the decision, or overturns it."""
    given = state.given
    same = (answer and (answer.value, answer.picks)) == (given and (given.value, given.picks))
    verdict: Literal["confirmed", "overturned"] = "confirmed" if same else "overturned"
    logged, typed = (judge.redacted(state, answer), answer.text) if answer else (None, None)
    note = _reasoning(state, reply)
    review = Review(verdict, now, logged, reply.responder, reply.channel, note, reply.id, typed)
    ends_it = state.stands and (reply.action == "again" or not same)
    return replace(review, takes_back=ends_it or bool(state.review and state.review.takes_back))


def _tick(state: State, now: float) -> Step:
    if state.deadline is None or now < state.deadline:
        if now >= policy.escalation_time(state.question):
            return _escalate(state, "unanswered")
        return state, []
    unread = frozenset([*state.local, *(state.remote if state.escalated else ())])
    if state.last_call is None and unread:
        # Counted from now: after a suspend, the deadline itself may be hours old.
        return replace(state, last_call=unread, last_call_ends=now + LAST_CALL), [Drain(unread)]
    if state.last_call and now < state.last_call_ends:
        return state, []
    unfinished = Advice(None, "The arena did not finish in time.")
    advice = state.advice or (unfinished if "arena" in state.local else None)
    return state, [Claim(fallback(state.question, now, advice))]


def _escalate(state: State, reason: str) -> Step:
    if state.escalated or not state.remote or not state.question.escalates:
        return state, []
    return replace(state, escalated=reason), [Record("escalated", {"reason": reason})]


def _delivered(state: State, channel: str, error: str | None, now: float) -> Step:
    error = error and state.redact(error)
    last = state.delivery(channel)
    if last is not None and last.error == error:  # a retry that changed nothing
        return state, []
    state = replace(state, deliveries=(*state.deliveries, Delivery(channel, now, error)))
    return state, [Record("delivery", {"channel": channel, "error": error})]


def _claimed(state: State, event: Claimed, now: float) -> Step:
    effects: list[Effect] = []
    if state.is_open:
        state = replace(state, decision=event.winner, armed=None, last_call=None)
        # The claim is durable already, so the code need not wait for the journal.
        effects += [Resolve(event.winner), Record("decided", event.winner)]
        was_sent = state.escalated and not state.question.ends_series  # that is sent once settled
        for channel in state.remote if was_sent else ():
            state, more = _settle_delivery(state, channel, event.winner, now)
            effects += more
    if event.reply is None:
        return state, effects
    if event.won:
        if _holds_secret(state, event.reply):
            state = replace(state, secret_pasted=True)
        accepted = Outcome("accepted", present.outcome(state, outside=True))
        return state, [*effects, Respond(event.reply, accepted)]
    state, more = _late(state, event.reply, now)
    return state, effects + more


def _settle_delivery(state: State, channel: str, decision: Resolution, now: float) -> Step:
    """Log a result for a channel that has not confirmed its delivery when the question ends."""
    tries = [delivery for delivery in state.deliveries if delivery.channel == channel]
    # A tap can overtake the response to the send, and proves that the card arrived.
    if decision.channel == channel and all(delivery.error for delivery in tries):
        return _delivered(state, channel, None, now)
    if tries:
        return state, []
    error = "undelivered: the service had not responded when the question closed"
    return _delivered(state, channel, error, now)


def _heard(state: State, reply: Reply, now: float) -> Step:
    language = state.question.language
    if reply.question_id != state.question.id:
        return state, [Respond(reply, Outcome("unknown", say(language, "unknown")))]
    if reply.id in state.seen:
        return state, [Respond(reply, Outcome("duplicate", say(language, "duplicate")))]
    if reply.id is not None:
        state = replace(state, seen=state.seen | {reply.id})
    if not reply.allowed:
        return _refuse(state, reply, "refused")
    if not state.is_open:
        return _late(state, reply, now)
    if reply.anonymous and state.question.named_only and reply.action != "extend":
        return _refuse(state, reply, "no_sender")
    if reply.action == "extend":
        return _extend(state, reply, now)
    if reply.action == "stop" or (reply.action == "back" and "back" in state.question.extras):
        why = "Stopped." if reply.action == "stop" else WENT_BACK
        return state, [Claim(_by(state, reply, Resolution("cancelled", now, reasoning=why)), reply)]
    return _answer(state, reply, now)


def _by(state: State, reply: Reply, decision: Resolution) -> Resolution:
    name = reply.responder_name and " ".join(state.redact(reply.responder_name).split())[:80]
    return replace(decision, channel=reply.channel, responder=reply.responder, responder_name=name)


def _refuse(state: State, reply: Reply, why: Literal["refused", "no_sender", "awaited"]) -> Step:
    question = state.question
    words = {"command": f"hitl answer {question.id} VALUE", "who": present.approvers(question)}
    message = say(question.language, why, **words)
    return state, [Record("refused", who(reply)), Respond(reply, Outcome("refused", message))]


def _extend(state: State, reply: Reply, now: float) -> Step:
    effects: list[Effect] = []
    language, limit = state.question.language, ""
    if state.deadline is not None:
        deadline = max(state.deadline, now) + policy.EXTENSION
        if state.latest is not None and deadline > state.latest:
            deadline, limit = max(state.deadline, state.latest), say(language, "job_limit") + " "
        state = replace(state, deadline=deadline, last_call=None)
        effects.append(Record("extended", {"deadline": to_iso(deadline), **who(reply)}))
    return state, [*effects, Respond(reply, Outcome("extended", limit + present.plan(state, True)))]


def _answer(state: State, reply: Reply, now: float) -> Step:
    question = state.question
    proven = reply.proof is not None and replies.plain(reply.proof) == question.phrase
    armed = state.armed[1] if state.armed and state.armed[0] == reply.responder else None
    if proven and armed and reply.picks is None and not reply.text:
        answer = armed
    else:
        try:
            answer, reply = judge.read(state, reply)
        except judge.NotAnAnswer as hint:
            message = _with_warning(state, reply, str(hint))
            return state, [Respond(reply, Outcome("invalid", message))]
    # A login name proves nothing, since whoever runs the code can set it.
    is_approver = reply.responder in question.approvers and reply.channel not in AT_THE_RUN
    if question.approvers and answer.value is True and not is_approver:
        return _refuse(state, reply, "awaited")
    if reply.anonymous and question.is_final(answer):
        return _refuse(state, reply, "no_sender")
    if question.is_critical(answer):
        if reply.caution == "phrase" and not proven:
            message = say(question.language, "hint_phrase", phrase=question.phrase)
            return state, [Respond(reply, Outcome("needs_phrase", message))]
        if reply.caution == "repeat" and not (proven and armed == answer):
            again = Outcome("armed", say(question.language, "armed", phrase=question.phrase))
            return replace(state, armed=(reply.responder, answer)), [Respond(reply, again)]
    logged, why = judge.redacted(state, answer), _reasoning(state, reply)
    decision = Resolution("answered", now, logged, "human", reasoning=why, typed=answer.text)
    decision = replace(_by(state, reply, decision), stands=reply.action == "same")
    return state, [Claim(decision, reply)]


def _late(state: State, reply: Reply, now: float) -> Step:
    """A reply to a settled question: a review of a provisional choice, else only a record."""
    question, decision = state.question, state.decision
    assert decision is not None
    answer: Answer | None = None
    if reply.text and not reply.literal and replies.means_keep(question, reply.text):
        reply = replace(reply, action="default", text=None)
    if reply.action in ("answer", "default"):
        try:
            answer, reply = judge.read(state, reply)
        except judge.NotAnAnswer as hint:
            if decision.status == "provisional":
                return state, [Respond(reply, Outcome("invalid", str(hint)))]
    is_correctable = decision.status == "provisional" and decision.answer is not None
    is_outdated = state.review and reply.at and reply.at < state.review.at
    # A correction reaches running code, so a late tap may not choose a final answer.
    corrects = is_correctable and answer and not question.is_final(answer) and not is_outdated
    if corrects or (reply.action == "again" and state.stands):
        is_keep = reply.action != "answer"
        review = review_of(state, decision.answer if is_keep else answer, reply, now)
        state = replace(state, review=review)
        message = _with_warning(state, reply, present.verdict(state, outside=True))
        return state, [Record("reviewed", review), Respond(reply, Outcome("reviewed", message))]
    value = answer and judge.redacted(state, answer).value
    late = {**who(reply), "action": reply.action, "value": value}
    message = say(question.language, "late", outcome=present.outcome(state, outside=True))
    return state, [Record("late", late), Respond(reply, Outcome("late", message))]


def who(reply: Reply) -> dict[str, str | None]:
    """How a line of the journal names the reply behind it."""
    return {"channel": reply.channel, "responder": reply.responder, "reply": reply.id}


def _holds_secret(state: State, reply: Reply) -> bool:
    said = f"{reply.text or ''} {reply.reasoning or ''}".strip()
    if not said or state.question.secret or judge.is_too_long(reply):
        return False
    return MARK in state.redact(said) and MARK not in said


def _with_warning(state: State, reply: Reply, message: str) -> str:
    warning = say(state.question.language, "secret_pasted") if _holds_secret(state, reply) else ""
    return f"{message} {warning}".strip()


def _reasoning(state: State, reply: Reply) -> str | None:
    return state.redact(reply.reasoning.strip()) or None if reply.reasoning else None
