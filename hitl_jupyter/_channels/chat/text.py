"""Questions, outcomes and notices as text that fits one chat message."""

from collections.abc import Sequence

from ..._core import present
from ..._core.model import Block, Notice, Origin, State
from .words import say

# In UTF-16 units, as Telegram counts its 4,096. The rest is room for redaction marks.
LIMIT = 3800


def question(state: State, how: Sequence[str]) -> str:
    """`how` tells how to answer. It, and what silence will do, are never cut."""
    asked = state.question
    *lines, plan = present.as_text(state, outside=True).split("\n")
    ending = "\n".join(filter(None, ["\n" + plan, *how, _origin(asked.origin)]))
    body = clip("\n".join(lines), LIMIT - _length(ending) - 1)
    context = "" if asked.private else _context(asked.context, LIMIT - _length(body + ending) - 3)
    return present.printable("\n".join(filter(None, [body, context, ending])))


def outcome(state: State) -> str:
    asked = state.question
    lines = [
        f"{asked.id}: {clip(asked.text, 300)}",
        clip(present.outcome(state, outside=True), 1000),
        clip(present.verdict(state, outside=True), 1000),
        say(asked.language, "review_command", id=asked.id) if state.awaits_review else "",
    ]
    return present.printable("\n".join(filter(None, lines)))


def notice(news: Notice) -> str:
    head = clip(f"{say(news.language, f'notice_{news.level}')}: {news.text}", LIMIT // 2)
    origin = _origin(news.origin)
    context = _context(news.context, LIMIT - _length(head + origin) - 3)
    return present.printable("\n".join(filter(None, [head, context, origin])))


def clip(text: str, room: int) -> str:
    """The middle goes, since a traceback's or a log's end matters as much as its start."""
    if _length(text) <= room:
        return text
    data, half = text.encode("utf-16-le", "replace"), max(0, room - 7) // 2 * 2
    ends = (data[:half], data[len(data) - half :])
    return " […] ".join(end.decode("utf-16-le", "ignore") for end in ends)


def _context(blocks: Sequence[Block], room: int) -> str:
    lines = []
    for block in blocks:
        body = ["  ".join(row) for row in block.rows]
        body += ["(image)"] if block.kind == "image" else block.text.splitlines()
        lines += [f"| {line}" for line in [block.title, *body] if line]
    return "\n" + clip("\n".join(lines), room) if lines and room > 40 else ""


def _origin(origin: Origin) -> str:
    return clip(" · ".join(filter(None, [origin.source, origin.host])), 200)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
