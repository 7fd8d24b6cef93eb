"""What the page needs to draw an open question. js/widget/types.js has the same shape."""

from dataclasses import asdict

from .._core import present, replies
from .._core.model import Json, Question, State
from .._core.words import say

_WORDS = (
    *("recommended", "extend", "stop", "submit", "confirm", "back", "other", "your_answer"),
    *("filter", "minimise", "expand", "shortcut", "from_terminal", "no_response"),
)


def sheet(state: State) -> dict[str, Json]:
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
        "command": present.command(question),
        "phrase": question.phrase,
        "words": {key: say(language, key) for key in _WORDS}
        | {"phrase": say(language, "hint_phrase", phrase="")},
    }


def context(question: Question) -> list[Json]:
    return [asdict(block) for block in question.context]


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
