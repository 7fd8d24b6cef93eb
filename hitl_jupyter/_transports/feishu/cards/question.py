"""A question's card, open or settled."""

import functools
from collections.abc import Callable, Mapping

from ...._core import present
from ...._core.model import Json, State
from ...._core.times import span, wall
from .. import titles
from ..taps import CHANNEL
from . import context, options
from .elements import RULE, Element, box, button, card, folded, line, mention, note, row, short
from .fit import APP_BYTES, BUDGETS, CardText, Detail, fits
from .view import ReplyPath, View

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


def question_card(
    state: State,
    path: ReplyPath,
    redact: Callable[[str], str],
    detail: Detail = Detail.FULL,
    figures: Mapping[str, str] | None = None,
    draft: Mapping[str, Json] | None = None,
    limit: int = APP_BYTES,
) -> tuple[Element, bool]:
    """The card, and whether it shows every option with its mark."""
    hide = functools.cache(lambda text: redact(state.redact(text)))
    for budget in BUDGETS:
        words = CardText(state.question.language, hide, detail, budget)
        view = View(state, path, words, draft or {})
        blocks = context.draw(() if view.private else view.question.context, words, figures or {})
        if fits(drawn := _open(view, blocks) if state.is_open else _settled(view, blocks), limit):
            break
    return drawn, view.has_menu


def _open(view: View, blocks: list[Element]) -> Element:
    question = view.question
    has_buttons = view.path.way == "buttons"
    means = [
        *(options.to_answer(view) if has_buttons else options.as_menu(view)),
        *(
            note(view.words.clean(text))
            for text in present.typed_extras(question, True)
            if not has_buttons
        ),
        # Below the options, so that they do not move and a double tap cannot hit this button.
        *_second_tap(view),
        RULE,
        line(_plan(view)),
        *([_controls(view)] if has_buttons else []),
    ]
    elements = [
        *blocks,
        *_advice(view),
        *_awaited(view),
        *options.in_form(view, means),
        *_how_to_answer(view),
    ]
    tone = present.tone(question)
    hue = "red" if tone in ("high", "critical") else "neutral"
    tags = [(badge, hue) for badge in present.badges(question)]
    return _card(view, present.heading(question), _TONES[tone], elements, tags)


def _advice(view: View) -> list[Element]:
    question, words = view.question, view.words
    lines = [words.say("streak")] if question.must_answer == "streak" else []
    if view.private:
        return [note(text) for text in [words.say("private"), *lines]]
    if reason := present.reason(question):
        lines.append(words.clean(reason, 2 * words.budget.note))
    if not question.why and question.default is not None and question.kind == "confirm":
        lines.append(words.say("recommends", label=view.answer(question.default)))
    return list(map(line, lines))


def _awaited(view: View) -> list[Element]:
    people = view.words.say("or").join(map(mention, view.question.approvers))
    return [{"tag": "markdown", "content": view.words.say("awaited", who=people)}] if people else []


def _second_tap(view: View) -> list[Element]:
    if view.state.armed is None:
        return []
    words, phrase, answer = view.words, view.question.phrase, view.state.armed[1]
    if view.path.way != "buttons":
        return [box([line(words.say("armed_typed", phrase=phrase), colour="red")], "red-50")]
    label = words.say("second_tap")
    is_plain = view.question.kind == "confirm" and len(view.question.choices) == 2
    if not (is_plain or view.lacks_options):
        chosen = ", ".join(map(view.label, answer.picks))
        label = words.say("second_tap_for", label=short(chosen, 60))
    # It names its answer, so that a stale second button cannot confirm a later first tap.
    picks = {"picks": list(answer.picks)} if answer.text is None else {}
    again = button(label, view.value("answer", proof=phrase, **picks), "danger_filled")
    return [box([line(words.say("armed"), colour="red"), again], "red-50")]


def _plan(view: View) -> str:
    state, question = view.state, view.question
    if state.deadline is None:
        return present.plan(state)
    # The time is in this machine's zone, so the wait is given too, for a reader in another.
    wait = span(state.deadline - question.asked_at, question.language)
    when = view.words.say("by_then", time=wall(state.deadline, question.asked_at), wait=wait)
    if view.private and question.default and not question.series and question.fallback != "block":
        return view.words.say("plan_private", when=when)
    return view.words.clean(present.plan(state, True, when), 2 * view.words.budget.note + 200)


def _controls(view: View) -> Element:
    actions = ["stop"] if view.state.deadline is None else ["extend", "stop"]
    return row([button(view.words.say(name), view.value(name), size="small") for name in actions])


def _how_to_answer(view: View) -> list[Element]:
    question, words, way = view.question, view.words, view.path.way
    if way == "buttons":
        must_name = question.named_only or not view.path.relay
        return [note(words.say("or_quote" if must_name else "or_type", id=question.id))]
    if way == "typed":
        commands = words.say("type_stop" if view.state.deadline is None else "type_more")
        lines = [line(words.say("type_it")), note(f"{commands} {words.say('type_wait')}")]
        return [box(lines, "blue-50")]
    command = f"hitl answer {question.id} VALUE" if view.private else present.command(question)
    lines = [
        line(words.say("unreachable" if way == "gone" else way)),
        line(words.say("from_terminal", command=command)),
        note(words.say("from_inbox", id=question.id, run=words.clean(question.run))),
    ]
    return [box(lines, "blue-50")]


def _settled(view: View, blocks: list[Element]) -> Element:
    state, words, decision = view.state, view.words, view.state.decision
    assert decision is not None
    ending = state.review.verdict if state.review else present.status(state)
    is_provisional = ending == "provisional"
    limit = 2 * words.budget.note + 200
    lines = [present.verdict(state, outside=True), present.outcome(state, outside=True)]
    first, *rest = (words.clean(text, limit) for text in lines if text)
    when = words.say("settled_at", time=wall(decision.at, view.question.asked_at))
    summary = [line(first), *map(note, rest), note(when)]
    if (
        decision.channel == CHANNEL
        and decision.responder
        and (view.path.is_group or view.question.approvers)
    ):
        summary.insert(1, {"tag": "markdown", "content": mention(decision.responder)})
    elements = [box(summary, "yellow-50" if is_provisional else "grey-50")]
    if view.path.way != "one_way" and blocks:  # a custom bot's first card still shows them
        elements += blocks if state.awaits_review else [folded(words.say("context"), blocks)]
    if state.awaits_review:
        elements += _review(view)
    elif state.stands:
        elements.append(note(present.standing(state)))
        elements += [button(words.say("again"), view.value("again"))] * (view.path.way == "buttons")
    tags = [(words.say("not_a_person"), "orange")] if is_provisional else []
    return _card(view, words.say(f"status_{ending}"), _ENDINGS.get(ending, "grey"), elements, tags)


def _review(view: View) -> list[Element]:
    way, words = view.path.way, view.words
    if way == "buttons":
        return [*options.in_form(view, options.to_review(view)), note(words.say("review_here"))]
    key = {"typed": "review_typed", "gone": "review_later"}.get(way, "review_command")
    menu = (
        options.as_menu(view) if view.question.kind == "choice" and not view.question.series else []
    )
    return [*menu, note(words.say(key, id=view.question.id))]


def _card(
    view: View, heading: str, colour: str, elements: list[Element], tags: list[tuple[str, str]]
) -> Element:
    question, words = view.question, view.words
    text = words.message(question.text)
    origin = "" if view.private else words.origin(question.origin, question.asked_at)
    # A custom bot can be set to require a keyword, so all of its cards hold "hitl".
    origin = " · ".join(filter(None, [origin, "hitl" if view.path.way == "one_way" else ""]))
    body = [line(text, "heading" if len(text) < 300 else "normal"), *elements]
    title = titles.write(heading, question.id)
    return card(title, origin, colour, f"{heading}: {text}", body, tags)
