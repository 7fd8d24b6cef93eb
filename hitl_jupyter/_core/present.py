"""The sentences that every surface shares, so that dialog, card and terminal agree.

`outside=True` is for words that leave the dialog, where a private question keeps its options.
"""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .text import clip
from .text import printable as printable
from .times import wall
from .words import channel_name, say

if TYPE_CHECKING:
    from .model import Action, Answer, Block, Choice, Question, State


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
    # A confirmation is irreversible by default, so a badge saying so could be untrue.
    if not question.reversible and question.kind != "confirm":
        keys.append("irreversible")
    elif question.reversible and question.kind == "confirm":
        keys.append("reversible")
    return [*progress(question), *(say(question.language, key) for key in keys)]


def progress(question: Question) -> list[str]:
    if (series := question.series) is None or series.is_end:
        return []
    return [say(question.language, "progress", done=series.done, total=series.total)]


def approvers(question: Question) -> str:
    return say(question.language, "or").join(question.approvers)


def awaited(question: Question) -> str:
    """Who must approve, or nothing."""
    return say(question.language, "awaited", who=approvers(question)) if question.approvers else ""


def extra(question: Question, action: Action, outside: bool = False) -> str:
    """The button for one of `question.extras`."""
    if action == "same" and question.same and not (outside and question.private):
        return say(question.language, "same_as", label=question.same.label)
    return say(question.language, action)


def typed_extras(question: Question, outside: bool = False) -> list[str]:
    """How to give them where there are no buttons."""
    if question.same:
        return [say(question.language, "type_same", offer=extra(question, "same", outside))]
    return [say(question.language, "type_series")] if question.is_item else []


def standing(state: State) -> str:
    return say(state.question.language, "standing", id=state.question.id) if state.stands else ""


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
    key = "plan_arena" if "arena" in state.local else "plan_default"
    key = "plan_series" if question.series else key
    return say(language, key, when=when, label=default)


def whereabouts(state: State) -> list[tuple[str, bool]]:
    """A line on each channel's delivery, and whether that line reports a failure."""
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
    if decision.status == "cancelled" and state.leads_on:
        return "back"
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
    # A chat service's id for a person tells a reader nothing, unless the code named people by it.
    is_opaque = decision.channel in state.remote and not question.approvers
    who = decision.responder_name or (None if is_opaque else decision.responder)
    return say(language, "by_person" if who else "by_someone", who=who, channel=channel)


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


def restore_command(state: State) -> str:
    """For a terminal. It is empty unless files were copied: a function's backup is the user's."""
    name = state.question.id
    return f"hitl restore {name}" if state.backup and state.backup.endswith(f"-{name}") else ""


def verdict(state: State, outside: bool = False) -> str:
    """What a review made of it, or nothing."""
    if state.review is None:
        return ""
    if state.review.takes_back and state.review.verdict == "confirmed":
        return say(state.question.language, "taken_back")
    if state.review.answer is None:
        return say(state.question.language, "confirmed_block")
    chosen = label(state.question, state.review.answer, outside)
    blocked = state.decision is not None and state.decision.status == "blocked"
    key = "overturned_block" if blocked else state.review.verdict
    text = say(state.question.language, key, label=chosen)
    return f"{text} {_from_now_on(state)}".strip()


def _from_now_on(state: State) -> str:
    """Tells whoever overturned it that later runs will take their answer, if that is so."""
    question, review, decision = state.question, state.review, state.decision
    if not (review and review.answer and review.verdict == "overturned" and decision):
        return ""
    inherits = question.default and question.may_inherit(review.answer) and not question.withheld
    if not (inherits and question.origin.user):  # old logs lack the user, so it is not reused
        return ""
    if (
        question.series
        or question.fallback == "block"
        or decision.decided_by in ("script", "replay")
    ):
        return ""
    return say(question.language, "taken_later" if question.origin.script else "taken_in_this_run")


def command(question: Question) -> str:
    """A command that answers it, with the recommendation or the mildest answer filled in."""
    from . import replies  # here and below, since `%load_ext` need not wait for it

    default = question.default
    if question.kind == "confirm":
        value = "yes" if default and default.value and question.reversible else "no"
    elif default and not question.is_final(default):
        free = "none" if question.multiple else "/skip" if question.series else "recommended"
        free = "name=value" if question.fields else free
        value = ",".join(_short_names(question, default.picks)) or free
    elif question.multiple:
        value = "none"
    else:
        noes = replies.noes([{choice.label} for choice in question.choices], question.text)
        mild = (i for i, c in enumerate(question.choices) if not c.is_final)
        value = "".join(_short_names(question, [*noes, *mild][:1])) or "VALUE"
    return f"hitl answer {question.id} {shlex.quote(value)}"


def _short_names(question: Question, picks: Sequence[int]) -> list[str]:
    """The options' marks, or their labels if marks could be misread. Never private labels."""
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
    """For a form, its fields."""
    from . import forms, replies

    lines = []
    for field in question.fields:
        value = "None" if field.value is None else clip(forms.text_of(field.value), 200)
        lines.append(f"{field.name}={value}  ({forms.describe(field, question.language)})")
    for index, mark in enumerate(replies.menu(question)):
        choice = question.choices[index]
        notes = option_badges(question, choice)
        if is_recommended(question, index):
            notes.insert(0, say(question.language, "recommended"))
        line = f"{mark}. {choice.label}" + (f" [{', '.join(notes)}]" if notes else "")
        lines.append(f"{line} — {choice.consequence}" if choice.consequence else line)
    return lines


def pictures_to_send(context: Sequence[Block]) -> list[Block]:
    """Each is an upload, so a chat gets only the first few, and the first previews."""
    images = [block for block in context if block.kind == "image"]
    previews = [block for block in images if block.option is not None]
    return [block for block in images if block.option is None][:4] + previews[:12]


def block_text(block: Block, *, image: str = "(image)", gap: str | None = None) -> str:
    """A block without its title. `image` stands for a picture, and `gap` goes between cells."""
    if block.kind == "image" and not block.rows:
        return image
    gap = gap or (": " if block.kind == "fields" else " | ")
    text = "" if block.kind == "image" else block.text.strip("\n")
    return "\n".join(filter(None, [*map(gap.join, block.rows), text]))


def context_lines(context: Sequence[Block]) -> list[str]:
    """Blocks for a terminal or a plain chat, set off by a bar."""
    blocks = ([block.title, *block_text(block, gap="  ").splitlines()] for block in context)
    return [f"| {line}" for lines in blocks for line in lines if line]


def opening(question: Question) -> str:
    tags = "".join(f" [{badge}]" for badge in badges(question))
    streak = f"\n{say(question.language, 'streak')}" if question.must_answer == "streak" else ""
    return f"{heading(question)} ({question.id}){tags}: {question.text}{streak}"


def how_else(question: Question, outside: bool = False) -> list[str]:
    """What a reply in words can or must be, where the options do not tell."""
    from . import judge

    lines = [say(question.language, "hint_form") if question.fields else "", awaited(question)]
    if judge.bounds_of(question) and not (outside and question.private):
        lines.append(say(question.language, "hint_input", type=judge.expected(question)))
    return [*filter(None, lines), *typed_extras(question, outside)]


def as_text(state: State, *, context: bool = False, outside: bool = False) -> str:
    """An open question in plain text."""
    question = state.question
    lines = [opening(question)]
    if not (outside and question.private):
        lines += [f"  {line}" for line in context_lines(question.context)] if context else []
        lines += [f"  {line}" for line in [*option_lines(question), *reason(question).splitlines()]]
    return printable("\n".join([*lines, *how_else(question, outside), plan(state, outside)]))
