"""Text on its way in from people's files, and out to their screens."""

import bisect
from collections.abc import Callable

Size = Callable[[str], int]


def encoding_of(data: bytes) -> str:
    """What people's editors save in. Given every encoding, the guess is mostly wrong."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"],
        threshold=1.0,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "utf_8"


def decode(data: bytes, encoding: str | None = None) -> str:
    text = data.decode(encoding or encoding_of(data), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def clip(text: str, limit: int, *, middle: bool = False, mark: str = "…", size: Size = len) -> str:
    """The text within `limit`, with `mark` in place of its end or, if asked, its middle.

    `size` measures text in the unit of the limit, such as bytes or a terminal's columns.
    """
    if size(text) <= limit:
        return text
    room = max(0, limit - size(mark))
    return mark.join(ends(text, room // 2, size)) if middle else _start(text, room, size) + mark


def ends(text: str, room: int, size: Size = len) -> tuple[str, str]:
    """The longest start and the longest end that each fit in `room`."""
    return _start(text, room, size), _start(text[: -room - 1 : -1], room, size)[::-1]


def _start(text: str, room: int, size: Size) -> str:
    return text[: bisect.bisect(range(1, room + 1), room, key=lambda count: size(text[:count]))]


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or reorder what it shows."""
    return text.translate(_CONTROLS)


_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)
