"""A question's card, open or settled."""

import functools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...._core import present
from ...._core.model import Json, State
from ...._core.times import span, wall
from .. import titles
from . import context, options
from .elements import RULE, Element, box, button, card, folded, line, note, row, short
from .fit import APP_BYTES, Room, fitted
from .form import in_form
from .view import Detail, Pen, Reach, View

_TONES = {"low": "wathet", "normal": "blue", "high": "orange", "critical": "red"}
# Green is for what a person chose, and yellow for what still needs one to look at it.
_ENDINGS = {
    "answered": "green",
    "approved": "green",
    "confirmed": "green",
    "overturned": "purple",
    "provisional": "yellow",
    "blocked": "carmine",
}


class Drawn(NamedTuple):
    card: Element
    has_menu: bool


def question_card(
    state: State,
    reach: Reach,
    redact: Callable[[str], str],
    detail: Detail = Detail.FULL,
    figures: Mapping[str, str] | None = None,
    draft: Mapping[str, Json] | None = None,
    limit: int = APP_BYTES,
) -> Drawn:
    redact, has_menu = functools.cache(redact), False

    def draw(room: Room) -> Element:
        nonlocal has_menu
        view = View(state, reach, Pen(state.question.language, redact, detail, room), draft or {})
        has_menu = view.has_menu
        blocks = context.draw(
            () if view.private else view.question.context, view.pen, figures or {}
        )
        return _open(view, blocks) if state.is_open else _settled(view, blocks)

    drawn = fitted(draw, limit)
    return Drawn(drawn, has_menu)


def _open(view: View, blocks: list[Element]) -> Element:
    question = view.question
    has_buttons = view.reach.way == "buttons"
    means = [
        *(options.to_answer(view) if has_buttons else options.as_menu(view)),
        # After them, so that the first button stays put and a double tap cannot hit the second.
        *_second_tap(view),
        RULE,
        line(_plan(view)),
        *([_controls(view)] if has_buttons else []),
    ]
    elements = [*blocks, *_advice(view), *in_form(view, means), *_how_to_answer(view)]
    tone = present.tone(question)
    hue = "red" if tone in ("high", "critical") else "neutral"
    tags = [(badge, hue) for badge in present.badges(question)]
    return _card(view, present.heading(question), _TONES[tone], elements, tags)


def _advice(view: View) -> list[Element]:
    question, pen = view.question, view.pen
    lines = [pen.say("streak")] if question.must_answer == "streak" else []
    if view.private:
        return [note(text) for text in [pen.say("private"), *lines]]
    if reason := present.reason(question):
        lines.append(pen.clean(reason, 2 * pen.room.note))
    if not question.why and question.default is not None and question.kind == "confirm":
        lines.append(pen.say("recommends", label=view.answer(question.default)))
    return list(map(line, lines))


def _second_tap(view: View) -> list[Element]:
    if view.state.armed is None:
        return []
    pen, phrase, answer = view.pen, view.question.phrase, view.state.armed[1]
    if view.reach.way != "buttons":
        return [box([line(pen.say("armed_typed", phrase=phrase), colour="red")], "red-50")]
    label = pen.say("second_tap")
    is_plain = view.question.kind == "confirm" and len(view.question.choices) == 2
    if not (is_plain or view.lacks_options):
        chosen = ", ".join(map(view.label, answer.picks))
        label = pen.say("second_tap_for", label=short(chosen, 60))
    # It names its answer, so that a stale second button cannot confirm a later first tap.
    picks = {"picks": list(answer.picks)} if answer.text is None else {}
    again = button(label, view.value("answer", proof=phrase, **picks), "danger_filled")
    return [box([line(pen.say("armed"), colour="red"), again], "red-50")]


def _plan(view: View) -> str:
    state, question = view.state, view.question
    if state.deadline is None:
        return present.plan(state)
    # The time is in the server's zone, and the wait means the same in any.
    wait = span(state.deadline - question.asked_at, question.language)
    when = view.pen.say("by_then", time=wall(state.deadline, question.asked_at), wait=wait)
    if view.private and question.default and question.fallback != "block":
        return view.pen.say("plan_private", when=when)
    return view.pen.clean(present.plan(state, True, when), 2 * view.pen.room.note + 200)


def _controls(view: View) -> Element:
    actions = ["stop"] if view.state.deadline is None else ["extend", "stop"]
    return row([button(view.pen.say(name), view.value(name), size="small") for name in actions])


def _how_to_answer(view: View) -> list[Element]:
    question, pen, way = view.question, view.pen, view.reach.way
    if way == "buttons":
        must_name = question.named_only or not view.reach.relay
        return [note(pen.say("or_quote" if must_name else "or_type", id=question.id))]
    if way == "typed":
        commands = pen.say("type_stop" if view.state.deadline is None else "type_more")
        return [
            box([line(pen.say("type_it")), note(f"{commands} {pen.say('type_wait')}")], "blue-50")
        ]
    command = f"hitl answer {question.id} VALUE" if view.private else present.command(question)
    lines = [
        line(pen.say("deaf" if way == "gone" else way)),
        line(pen.say("from_terminal", command=command)),
        note(pen.say("from_inbox", id=question.id, run=pen.clean(question.run))),
    ]
    return [box(lines, "blue-50")]


def _settled(view: View, blocks: list[Element]) -> Element:
    state, pen, decision = view.state, view.pen, view.state.decision
    assert decision is not None
    ending = state.review.verdict if state.review else present.status(state)
    is_provisional = ending == "provisional"
    limit = 2 * pen.room.note + 200
    lines = [present.verdict(state, outside=True), present.outcome(state, outside=True)]
    first, *rest = (pen.clean(text, limit) for text in lines if text)
    when = pen.say("settled_at", time=wall(decision.at, view.question.asked_at))
    summary = [line(first), *map(note, rest), note(when)]
    elements = [box(summary, "yellow-50" if is_provisional else "grey-50")]
    if view.reach.way != "one_way" and blocks:  # a custom bot's first card still shows them
        elements += blocks if state.awaits_review else [folded(pen.say("context"), blocks)]
    if state.awaits_review:
        elements += _review(view)
    tags = [(pen.say("not_a_person"), "orange")] if is_provisional else []
    return _card(view, pen.say(f"status_{ending}"), _ENDINGS.get(ending, "grey"), elements, tags)


def _review(view: View) -> list[Element]:
    way, pen = view.reach.way, view.pen
    if way == "buttons":
        return [*in_form(view, options.to_review(view)), note(pen.say("review_here"))]
    key = {"typed": "review_typed", "gone": "review_later"}.get(way, "review_command")
    menu = options.as_menu(view) if view.question.kind == "choice" else []
    return [*menu, note(pen.say(key, id=view.question.id))]


def _card(
    view: View, heading: str, colour: str, elements: list[Element], tags: list[tuple[str, str]]
) -> Element:
    question, pen = view.question, view.pen
    text = pen.message(question.text)
    origin = "" if view.private else pen.origin(question.origin, question.asked_at)
    # A custom bot can be set to want a keyword, and this one is on all of its cards.
    origin = " · ".join(filter(None, [origin, "hitl" if view.reach.way == "one_way" else ""]))
    body = [line(text, "heading" if len(text) < 300 else "normal"), *elements]
    return card(
        titles.write(heading, question.id), origin, colour, f"{heading}: {text}", body, tags
    )
