"""The sentences that every surface shares, so that dialog, card and terminal agree.

`outside=True` is for words that leave the dialog, where a private question keeps its options.
"""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .text import printable as printable
from .times import wall
from .words import channel_name, say

if TYPE_CHECKING:
    from .model import Answer, Choice, Question, State


def heading(question: Question) -> str:
    key = "needs_approval" if question.kind == "confirm" else "needs_decision"
    return say(question.language, key)


def tone(question: Question) -> str:
    """The colour of an open question: "low", "normal", "high" or "critical"."""
    if "critical" in (question.severity, question.risk):
        return "critical"
    return "high" if question.risk == "high" else question.severity


def badges(question: Question) -> list[str]:
    keys = []
    if question.risk:
        keys.append(f"risk_{question.risk}")
    elif question.severity != "normal":
        keys.append(f"severity_{question.severity}")
    # A confirmation counts as final unless marked otherwise, but only its author can say it is.
    if not question.reversible and question.kind != "confirm":
        keys.append("irreversible")
    elif question.reversible and question.kind == "confirm":
        keys.append("reversible")
    return [say(question.language, key) for key in keys]


def option_badges(question: Question, choice: Choice) -> list[str]:
    keys = [f"risk_{choice.risk}"] if choice.risk else []
    if choice.reversible is not None:
        keys.append("reversible" if choice.reversible else "irreversible")
    return [say(question.language, key) for key in keys]


def is_recommended(question: Question, index: int) -> bool:
    return question.default is not None and index in question.default.picks


def label(question: Question, answer: Answer, outside: bool = False) -> str:
    if outside and question.private and question.kind != "confirm":
        return say(question.language, "withheld")
    return answer.label


def reason(question: Question) -> str:
    """Why the default is recommended, and any note of ours; or nothing."""
    why = question.why
    if why and question.default is not None:
        why = say(question.language, "why", label=question.default.label, why=why)
    return "\n".join(filter(None, [why, question.note]))


def plan(state: State, outside: bool = False, when: str | None = None) -> str:
    """What silence will do, and when."""
    question, language = state.question, state.question.language
    if state.deadline is None:
        return say(language, "plan_wait")
    when = when or say(language, "by_time", time=wall(state.deadline, question.asked_at))
    if question.fallback == "block" or question.default is None:
        return say(language, "plan_skip" if question.skips else "plan_block", when=when)
    default = label(question, question.default, outside)
    return say(
        language,
        "plan_arena" if "arena" in state.local else "plan_default",
        when=when,
        label=default,
    )


def whereabouts(state: State) -> list[tuple[str, bool]]:
    """One line for each channel that is worth a word, and whether it tells of a failure."""
    question, language = state.question, state.question.language
    expected = state.remote if question.escalates else ()
    lines = [(say(language, "add_a_phone"), False)] if state.first_use else []
    for channel in dict.fromkeys([*expected, *(d.channel for d in state.deliveries)]):
        name, last = channel_name(language, channel), state.delivery(channel)
        if last is None:
            text = say(language, "sending" if state.escalated else "will_send", channel=name)
        elif last.error:
            name = name[:1].upper() + name[1:]
            text = say(language, "channel_failed", channel=name, error=last.error)
        else:
            text = say(language, "sent", channel=name, time=wall(last.at, question.asked_at))
        lines.append((text, bool(last and last.error)))
    return lines


def status(state: State) -> str:
    """The decision's status, with approval, denial and a script told apart from an answer."""
    decision = state.decision
    assert decision is not None
    if decision.decided_by == "script":
        return "scripted"
    if decision.status == "answered" and decision.answer and state.question.kind == "confirm":
        return "approved" if decision.answer.value else "denied"
    return decision.status


def is_plain_verdict(state: State) -> bool:
    """Whether "Approved" or "Denied" says all that its answer's label would."""
    answer = state.decision.answer if state.decision else None
    return status(state) in ("approved", "denied") and answer is not None and answer.picks < (2,)


def how(state: State) -> str:
    """Who or what settled it."""
    question, decision, language = state.question, state.decision, state.question.language
    assert decision is not None
    if decision.status == "blocked":
        because = say(language, f"because_{question.must_answer or 'block'}")
        return say(language, "by_nobody", because=because)
    if decision.decided_by == "default" and question.correction_of:
        return say(language, "by_correction", id=question.correction_of)
    if decision.decided_by not in ("human", None):
        return say(language, f"by_{decision.decided_by}")
    if decision.channel is None:
        return say(language, "by_interrupt")
    channel = channel_name(language, decision.channel)
    # A chat service's id for a person is for the log; it tells a reader nothing.
    if decision.responder is None or decision.channel in state.remote:
        return say(language, "by_someone", channel=channel)
    return say(language, "by_person", who=decision.responder, channel=channel)


def outcome(state: State, outside: bool = False) -> str:
    question, decision = state.question, state.decision
    assert decision is not None
    kind = status(state)
    words = {"status": say(question.language, f"status_{kind}"), "how": how(state)}
    if decision.answer is None or is_plain_verdict(state):
        text = say(question.language, "outcome_bare", **words)
    else:
        chosen = label(question, decision.answer, outside)
        text = say(question.language, "outcome", label=chosen, **words)
    if state.not_run:
        text = f"{text} {state.not_run}"
    return f"{text} {say(question.language, 'secret_pasted')}" if state.secret_pasted else text


def verdict(state: State, outside: bool = False) -> str:
    """What a review made of it, or nothing."""
    if state.review is None:
        return ""
    if state.review.answer is None:
        return say(state.question.language, "confirmed_block")
    chosen = label(state.question, state.review.answer, outside)
    blocked = state.decision is not None and state.decision.status == "blocked"
    key = "overturned_block" if blocked else state.review.verdict
    text = say(state.question.language, key, label=chosen)
    return f"{text} {_from_now_on(state)}".strip()


def _from_now_on(state: State) -> str:
    """An overturn changes what silence gives in later runs, and its author should know."""
    question, review, decision = state.question, state.review, state.decision
    if not (review and review.answer and review.verdict == "overturned" and decision):
        return ""
    inherits = question.default and question.may_inherit(review.answer) and not question.withheld
    if not (inherits and question.origin.user):  # an earlier release did not say whose it was
        return ""
    if question.fallback == "block" or decision.decided_by in ("script", "replay"):
        return ""
    return say(question.language, "taken_later" if question.origin.script else "taken_in_this_run")


def command(question: Question) -> str:
    """A command that answers it, with the recommendation or the mildest answer filled in."""
    from . import replies  # here and below, since `%load_ext` need not wait for it

    default = question.default
    if question.kind == "confirm":
        value = "yes" if default and default.value and question.reversible else "no"
    elif default and not question.is_final(default):
        free = "none" if question.multiple else "recommended"
        value = ",".join(_short_names(question, default.picks)) or free
    elif question.multiple:
        value = "none"
    else:
        noes = replies.noes([{choice.label} for choice in question.choices], question.text)
        mild = (i for i, c in enumerate(question.choices) if not c.is_final)
        value = "".join(_short_names(question, [*noes, *mild][:1])) or "VALUE"
    return f"hitl answer {question.id} {shlex.quote(value)}"


def _short_names(question: Question, picks: Sequence[int]) -> list[str]:
    """Their marks, unless those could be misread. A private question's labels stay unsaid."""
    from . import replies

    marks = replies.menu(question)
    short = [marks[index] for index in picks]
    if not picks or replies.match(question, ",".join(short)) == tuple(picks):
        return short
    return ["VALUE"] if question.private else [question.choices[index].label for index in picks]


def how_to_answer(question: Question) -> str:
    """For a terminal. A secret given to a command would be refused, and stay in its history."""
    if question.secret:
        return say(question.language, "secret_local")
    return f"{say(question.language, 'from_terminal')} {command(question)}"


def option_lines(question: Question) -> list[str]:
    from . import replies

    lines = []
    for index, mark in enumerate(replies.menu(question)):
        choice = question.choices[index]
        notes = option_badges(question, choice)
        if is_recommended(question, index):
            notes.insert(0, say(question.language, "recommended"))
        line = f"{mark}. {choice.label}" + (f" [{', '.join(notes)}]" if notes else "")
        lines.append(f"{line} — {choice.consequence}" if choice.consequence else line)
    return lines


def context_lines(question: Question) -> list[str]:
    lines = []
    for block in question.context:
        lines += [block.title, *("  ".join(row) for row in block.rows)]
        lines += ["(image)"] if block.kind == "image" else block.text.splitlines()
    return [f"| {line}" for line in lines if line]


def as_text(state: State, *, context: bool = False, outside: bool = False) -> str:
    """An open question in plain text."""
    question = state.question
    tags = "".join(f" [{badge}]" for badge in badges(question))
    lines = [f"{heading(question)} ({question.id}){tags}: {question.text}"]
    if not (outside and question.private):
        lines += [f"  {line}" for line in context_lines(question)] if context else []
        lines += [f"  {line}" for line in [*option_lines(question), *reason(question).splitlines()]]
    if question.must_answer == "streak":
        lines.append(say(question.language, "streak"))
    return printable("\n".join([*lines, plan(state, outside)]))
