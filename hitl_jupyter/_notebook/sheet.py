"""What the page needs to draw a question, and what it sends back. See js/widget/types.js."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, get_args

from .._core import present
from .._core.words import say

if TYPE_CHECKING:
    from .._core.model import Json, Question, Reply, State

_WORDS = (
    *("recommended", "extend", "stop", "submit", "confirm", "back", "other", "your_answer"),
    *("filter", "minimise", "expand", "shortcut", "from_terminal", "no_response"),
    *("kernel_ended", "open_count", "ticked", "ticked_hidden"),
)


def sheet(state: State) -> dict[str, Json]:
    from .._core import replies

    question, language = state.question, state.question.language
    default = question.default
    free_default = default and not default.picks and not question.multiple
    return {
        "id": question.id,
        "language": language,
        "kind": question.kind,
        "tone": present.tone(question),
        "heading": present.heading(question),
        "source": question.origin.source,
        "text": question.text,
        "badges": present.badges(question),
        "options": [_option(question, i, mark) for i, mark in enumerate(replies.menu(question))],
        "multiple": question.multiple,
        "type": question.type if question.takes_text else None,
        "blocking": question.blocking,
        "secret": question.secret,
        "useDefault": say(language, "use", label=default.label) if default and free_default else "",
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
    return [asdict(block) for block in question.context]


def reply_in(message: Json, user: str | None) -> Reply:
    """What the page sent back."""
    from .._core.model import Action, Reply

    actions: dict[str, Action] = {action: action for action in get_args(Action)}
    picks, text, proof, note = map(message.get, ("picks", "text", "proof", "note"))
    return Reply(
        str(message["id"]),
        "dialog",
        actions[message["action"]],
        picks=None if picks is None else tuple(map(int, picks)),
        text=None if text is None else str(text),
        literal=True,
        reasoning=None if note is None else str(note),
        responder=user,
        caution="phrase",
        proof=None if proof is None else str(proof),
    )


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
