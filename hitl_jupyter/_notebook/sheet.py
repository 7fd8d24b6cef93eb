"""What the page needs to draw a question, and what it sends back. See js/widget/types.js."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from .._core import present
from .._core.words import say

if TYPE_CHECKING:
    from .._core.model import FormField, Json, Question, Reply, State

_DIGITS = "1234567890"
_WORDS = (
    *("recommended", "extend", "stop", "submit", "confirm", "back", "other", "your_answer"),
    *("filter", "minimise", "expand", "shortcut", "from_terminal", "no_response"),
    *("kernel_ended", "open_count", "ticked", "ticked_hidden", "series_keys"),
)


def sheet(state: State) -> dict[str, Json]:
    from .._core import judge, replies

    question, language = state.question, state.question.language
    # Submit gives a form's own values, and a second button would only lose what was typed.
    has_own = question.multiple or (question.fields and not question.correction_of)
    default = None if has_own else question.free_default
    marks = _keys(question) if question.series else replies.menu(question)
    return {
        "id": question.id,
        "place": question.place,
        "language": language,
        "kind": question.kind,
        "tone": present.tone(question),
        "heading": present.heading(question),
        "source": question.origin.source,
        "text": question.text,
        "badges": present.badges(question),
        "options": [_option(question, i, mark) for i, mark in enumerate(marks)],
        "multiple": question.multiple,
        "type": judge.expected(question) if question.takes_text and not question.fields else None,
        "fields": [_field(field, language) for field in question.fields],
        "extras": [
            {"action": name, "label": present.extra(question, name)} for name in question.extras
        ],
        "series": question.series
        and {"done": question.series.done, "total": question.series.total},
        "awaited": present.awaited(question),
        "blocking": question.blocking,
        "secret": question.secret,
        "useDefault": say(language, "use", label=default.label) if default else "",
        "notes": [
            present.reason(question),
            say(language, "streak") if question.must_answer == "streak" else "",
        ],
        "askedAt": question.asked_at,
        "deadline": state.deadline,
        # Split where the countdown goes. No label can hold the separator.
        "plan": present.plan(state, when=say(language, "in_time", time="\n")).split("\n"),
        "whereabouts": [{"text": t, "failed": failed} for t, failed in present.whereabouts(state)],
        "command": "" if question.secret else present.command(question),
        "phrase": question.phrase,
        "words": {key: say(language, key) for key in _WORDS}
        | {"phrase": say(language, "hint_phrase", phrase="")},
    }


def context(question: Question) -> list[Json]:
    return [dict(vars(block)) for block in question.context]


def reply_in(message: Json, user: str | None) -> Reply:
    """What the page sent back."""
    from .._core.model import Action, Reply

    actions: dict[str, Action] = {action: action for action in get_args(Action)}
    picks, *texts = map(message.get, ("picks", "text", "proof", "note"))
    text, proof, note = (None if each is None else str(each) for each in texts)
    picks = None if picks is None else tuple(map(int, picks))
    reply = Reply(
        str(message["id"]), "dialog", actions[message["action"]], picks, text, literal=True
    )
    return replace(reply, reasoning=note, responder=user, caution="phrase", proof=proof)


def _option(question: Question, index: int, mark: str) -> dict[str, Json]:
    choice = question.choices[index]
    return {
        "mark": mark,
        "label": choice.label,
        "consequence": choice.consequence,
        "badges": present.option_badges(question, choice),
        "recommended": present.is_recommended(question, index),
        "grave": choice.reversible is False or choice.risk in ("high", "critical"),
        "critical": question.is_critical(question.pick(index)),
    }


def _keys(question: Question) -> list[str]:
    """The digit that picks each label. Where labels are digits, 3 must never pick "2"."""
    labels = [choice.label for choice in question.choices]
    own = [label if len(label) == 1 and label in _DIGITS else "" for label in labels]
    return own if any(own) else [_DIGITS[at : at + 1] for at in range(len(labels))]


def _field(field: FormField, language: str) -> dict[str, Json]:
    from .._core import forms

    text, menu = forms.text_of(field.value), forms.menu(field)
    return {
        "name": field.name,
        "text": "None" if menu and field.value is None else text,
        "menu": menu,
        "allowed": forms.describe(field, language),
        "editable": field.type is not None,
        "optional": field.optional,
    }
