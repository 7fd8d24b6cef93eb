"""The cards that need no answer."""

import functools
from collections.abc import Callable, Mapping

from ...._core import present
from ...._core.model import Notice
from ...._core.times import wall
from .. import titles
from ..words import say
from . import context
from .elements import Element, box, card, line, note
from .fit import APP_BYTES, Room, fitted
from .view import Detail, Pen

_COLOURS = {"info": "wathet", "success": "green", "error": "red"}


def notice_card(
    notice: Notice,
    redact: Callable[[str], str],
    detail: Detail = Detail.FULL,
    figures: Mapping[str, str] | None = None,
    limit: int = APP_BYTES,
) -> Element:
    redact = functools.cache(redact)

    def draw(room: Room) -> Element:
        pen = Pen(notice.language, redact, detail, room)
        text = pen.message(notice.text)
        elements = [
            line(text, "heading" if len(text) < 300 else "normal"),
            *context.draw(notice.context, pen, figures or {}),
            note(f"hitl · {wall(notice.at)}"),
        ]
        # Never the user's words, which could then pass for a question's title.
        title, origin = pen.say(f"notice_{notice.level}"), pen.origin(notice.origin, notice.at)
        return card(title, origin, _COLOURS[notice.level], text, elements)

    return fitted(draw, limit)


def abandoned_card(question_id: str, text: str, language: str) -> Element:
    """For a question whose process died. The text has been redacted."""
    heading, text = say(language, "status_abandoned"), present.printable(text)
    elements = [line(text, "heading"), box([line(say(language, "abandoned"))])]
    return card(titles.write(heading, question_id), "", "grey", f"{heading}: {text}", elements)
