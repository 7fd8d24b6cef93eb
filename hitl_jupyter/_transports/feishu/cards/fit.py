"""Makes a card fit the service's limits, which count bytes and elements.

All of a user's text leaves through `CardText.clean`.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from ...._channels.http import dumps
from ...._core.model import Origin
from ...._core.text import ends, printable
from ...._core.times import span
from ..words import say
from .elements import Element, short

# Under 30 KB and 20 KB, with room for the rest of the request.
APP_BYTES, WEBHOOK_BYTES = 29_000, 19_000
_ELEMENTS = 195


@dataclass(frozen=True)
class Budget:
    """What one try at drawing a card may use."""

    context: int  # bytes, for all blocks together
    blocks: int
    text: int  # bytes, for the question
    note: int  # bytes, for a label, a consequence or a reason
    buttons: int  # more options than this go into a list
    listed: int
    grids: bool = False  # a table as a grid takes many elements


# Context gives way first, and the means to answer last.
BUDGETS = (
    Budget(12_000, 12, 4000, 600, 20, 100, grids=True),
    Budget(12_000, 12, 4000, 600, 20, 100),
    Budget(6000, 8, 4000, 400, 20, 100),
    Budget(3000, 6, 3000, 300, 12, 100),
    Budget(1500, 4, 2000, 200, 12, 50),
    Budget(600, 2, 1000, 120, 6, 25),
    Budget(300, 1, 600, 90, 2, 10),
)


class Detail(enum.IntEnum):
    """Each step shows less, for when the service has refused the one before."""

    FULL = 0
    NO_FIGURES = 1
    NO_CONTEXT = 2
    NO_TEXT = 3


@dataclass
class CardText:
    language: str
    redact: Callable[[str], str]
    detail: Detail
    budget: Budget

    def say(self, key: str, **values: object) -> str:
        return say(self.language, key, **values)

    def clean(self, text: str, limit: int | None = None, joint: str = " ") -> str:
        """At most `limit` bytes and a mark. Both ends stay, since a traceback ends in its point."""
        # Redacted first, since a secret cut in two would no longer be recognised.
        text = printable(self.redact(text).replace("\r\n", "\n"))
        size, limit = len(text.encode()), self.budget.note if limit is None else limit
        if size <= limit:
            return text
        head, tail = ends(text, max(1, limit // 2), lambda part: len(part.encode()))
        if joint == "\n":  # whole lines, where there are any
            head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        missing = size - len(head.encode()) - len(tail.encode())
        return joint.join([head, self.say("cut", count=f"{missing:,}"), tail])

    def message(self, text: str) -> str:
        if self.detail == Detail.NO_TEXT:
            return self.say("no_text")
        return self.clean(text, self.budget.text)

    def origin(self, origin: Origin, at: float) -> str:
        parts = [short(self.clean(part), 48) for part in (origin.name, origin.source, origin.host)]
        if origin.started_at and at - origin.started_at >= 60:
            minutes = (at - origin.started_at) // 60
            parts.append(self.say("running", time=span(minutes * 60, self.language)))
        return "" if self.detail == Detail.NO_TEXT else " · ".join(filter(None, parts))


def fits(card: Element, limit: int) -> bool:
    # A card travels as a string inside JSON, so its escapes are escaped again.
    return len(dumps(dumps(card)).encode()) <= limit and _count(card) <= _ELEMENTS


def _count(tree: object) -> int:
    if isinstance(tree, dict):
        return ("tag" in tree) + sum(map(_count, tree.values()))
    return sum(map(_count, tree)) if isinstance(tree, list) else 0
