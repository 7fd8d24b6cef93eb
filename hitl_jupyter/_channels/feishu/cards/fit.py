"""Makes a card fit the service's limits, which count bytes and elements."""

from collections.abc import Callable
from dataclasses import dataclass

from ...http import dumps
from ..words import say
from .elements import Element

# Under 30 KB and 20 KB, with room for the rest of the request.
APP_BYTES, WEBHOOK_BYTES = 29_000, 19_000
_ELEMENTS = 195


@dataclass(frozen=True)
class Room:
    """What one try at drawing a card may use."""

    context: int  # bytes, for all blocks together
    blocks: int
    text: int  # bytes, for the question
    note: int  # bytes, for a label, a consequence or a reason
    buttons: int  # more options than this go into a list
    listed: int
    grids: bool = False  # a table as a grid takes many elements


# Context gives way first, and the means to answer last.
_ROOMS = (
    Room(12_000, 12, 4000, 600, 20, 100, grids=True),
    Room(12_000, 12, 4000, 600, 20, 100),
    Room(6000, 8, 4000, 400, 20, 100),
    Room(3000, 6, 3000, 300, 12, 100),
    Room(1500, 4, 2000, 200, 12, 50),
    Room(600, 2, 1000, 120, 6, 25),
    Room(300, 1, 600, 90, 2, 10),
)


def fitted(draw: Callable[[Room], Element], limit: int) -> Element:
    for room in _ROOMS:
        card = draw(room)
        # A card travels as a string inside JSON, so its escapes are escaped again.
        if len(dumps(dumps(card)).encode()) <= limit and _count(card) <= _ELEMENTS:
            break
    return card


def cut(text: str, limit: int, language: str, joint: str = " ") -> str:
    """At most `limit` bytes and a mark. Both ends stay: a traceback's point is its last line."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = max(1, limit // 2)
    head, tail = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
    if joint == "\n":  # whole lines, where there are any
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    missing = len(data) - len(head.encode()) - len(tail.encode())
    return joint.join([head, say(language, "cut", count=f"{missing:,}"), tail])


def _count(tree: object) -> int:
    if isinstance(tree, dict):
        return ("tag" in tree) + sum(map(_count, tree.values()))
    return sum(map(_count, tree)) if isinstance(tree, list) else 0
