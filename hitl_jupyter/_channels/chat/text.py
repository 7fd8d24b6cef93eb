"""Questions, outcomes and notices as text that fits one chat message."""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from ..._core import present, replies
from ..._core.model import Block, Notice, Origin, Question, State
from .words import say

# In UTF-16 units, as Telegram counts its 4,096. The rest is room for redaction marks.
LIMIT = 3800
_MENU = 2500
_OPTION = 60  # a long line is cut, but to no less


def has_menu(asked: Question) -> bool:
    """Whether every option is in the message. Only then do they get their marks."""
    fits = sum(_length(line) + 1 for line in _options(asked, True)) <= _MENU
    return asked.kind == "choice" and fits and not asked.private


def question(state: State, how: Sequence[str]) -> str:
    """`how` tells how to answer. It, and what silence will do, are never cut."""
    asked = state.question
    # As for a private one, this gives the lines that come before the options.
    bare = replace(state, question=replace(asked, private=True))
    head = present.as_text(bare, outside=True).rpartition("\n")[0]
    plan = clip(present.plan(state, outside=True), 400)
    ending = "\n".join(filter(None, ["\n" + plan, *how, _origin(asked.origin)]))
    menu = _menu(asked)
    room = LIMIT - _length(menu + ending) - 3
    reason = "" if asked.private else textwrap.indent(present.reason(asked), "  ")
    reason = clip(reason, max(room // 3, room - _length(head)))
    head = clip(head, room - _length(reason))
    body = "\n".join(filter(None, [head, menu, reason]))
    context = "" if asked.private else _context(asked.context, LIMIT - _length(body + ending) - 3)
    return present.printable("\n".join(filter(None, [body, context, ending])))


def outcome(state: State) -> str:
    asked = state.question
    lines = [
        f"{asked.id}: {clip(asked.text, 300)}",
        clip(present.outcome(state, outside=True), 500),
        clip(present.verdict(state, outside=True), 1000),
    ]
    if state.awaits_review:
        lines += [_menu(asked) if asked.kind == "choice" else ""]
        lines += [say(asked.language, "review_command", id=asked.id)]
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


def _menu(asked: Question) -> str:
    if asked.private:
        return ""
    lines = _options(asked, has_menu(asked))
    used = itertools.accumulate(_length(line) + 1 for line in lines)
    shown = [line for line, length in zip(lines, used, strict=True) if length <= _MENU]
    if missing := len(lines) - len(shown):
        shown.append(say(asked.language, "more_options", count=missing))
    return "\n".join(shown)


def _options(asked: Question, marked: bool) -> list[str]:
    lines = [
        f"  {line}" if marked else f"  • {line.removeprefix(f'{mark}. ')}"
        for mark, line in zip(replies.menu(asked), present.option_lines(asked), strict=True)
    ]
    if _length("\n".join(lines)) < _MENU:
        return lines
    return [clip(line, max(_OPTION, _MENU // len(lines) - 1)) for line in lines]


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
