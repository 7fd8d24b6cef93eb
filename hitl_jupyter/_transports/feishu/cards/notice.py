"""The cards that need no answer."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence

from ...._channels.chat.buttons import data_for
from ...._channels.chat.text import heading
from ...._core import present
from ...._core.model import Button, Notice
from ...._core.times import wall
from .. import taps, titles
from ..words import say
from . import context
from .elements import Element, box, button, card, line, note, row
from .fit import APP_BYTES, BUDGETS, CardText, Detail, fits

_COLOURS = {"info": "wathet", "success": "green", "warning": "orange", "error": "red"}


def notice_card(
    notice: Notice,
    redact: Callable[[str], str],
    detail: Detail = Detail.FULL,
    figures: Mapping[str, str] | None = None,
    limit: int = APP_BYTES,
    has_buttons: bool = False,
) -> Element:
    """Without `has_buttons`, it shows each button's command, to be typed."""
    redact = functools.cache(redact)

    def offer(offered: Sequence[Button], words: CardText) -> list[Element]:
        if not has_buttons:
            return [note(words.clean(f"{each.label}: {each.command}")) for each in offered]
        drawn = {
            each: button(
                words.clean(each.label),
                {taps.COMMAND: data_for(each.command)},
                "danger_filled" if each.is_second_tap else "default",
            )
            for each in offered
        }
        usual, rows = [each for each in drawn if not each.is_second_tap], []
        # A knob's buttons never share a row with Pause or Stop.
        for _, alike in itertools.groupby(usual, lambda each: each.command.startswith("/set ")):
            group = [drawn[each] for each in alike]
            width = 3 if len(group) == 3 else 2
            rows += [row(group[start : start + width]) for start in range(0, len(group), width)]
        return [*rows, *(element for each, element in drawn.items() if each.is_second_tap)]

    for budget in BUDGETS:
        words = CardText(notice.language, redact, detail, budget)
        text = words.message(notice.text)
        elements = [
            line(text, "heading" if len(text) < 300 else "normal"),
            *context.draw(notice.context, words, figures or {}),
            *offer(notice.buttons[: budget.buttons], words),
            note(f"hitl · {wall(notice.at)}"),
        ]
        # Never the user's words, which could then pass for a question's title.
        title, origin = heading(notice), words.origin(notice.origin, notice.at)
        if fits(drawn := card(title, origin, _COLOURS[notice.level], text, elements), limit):
            break
    return drawn


def abandoned_card(question_id: str, text: str, language: str) -> Element:
    """For a question whose process died. The text has been redacted."""
    ended, text = say(language, "status_abandoned"), present.printable(text)
    elements = [line(text, "heading"), box([line(say(language, "abandoned"))])]
    return card(titles.write(ended, question_id), "", "grey", f"{ended}: {text}", elements)
