"""Questions, outcomes and notices as text that fits one chat message."""

import itertools
import textwrap
from collections.abc import Sequence

from ..._core import present, replies
from ..._core.model import Block, Button, Notice, Origin, Question, State
from ..._core.text import clip
from .words import say

# In UTF-16 units, as Telegram counts its 4,096. The rest is room for redaction marks.
LIMIT = 3800
_MENU = 2500
_OPTION = 60  # an option's line is never cut shorter than this


def has_menu(asked: Question) -> bool:
    """Whether every option is in the message. Only then do they get their marks."""
    fits = sum(_length(line) + 1 for line in _options(asked, True)) <= _MENU
    return asked.kind == "choice" and fits and not asked.private


def question(state: State, how: Sequence[str]) -> str:
    """`how` tells how to answer. It, and what silence will do, are never cut."""
    asked = state.question
    head = present.opening(asked)
    plan = fit(present.plan(state, outside=True), 400)
    offers = [fit(line, 400) for line in present.how_else(asked, outside=True)]
    ending = "\n".join(filter(None, ["\n" + plan, *offers, *how, _origin(asked.origin)]))
    menu = _menu(asked)
    room = LIMIT - _length(menu + ending) - 3
    reason = "" if asked.private else textwrap.indent(present.reason(asked), "  ")
    reason = fit(reason, max(room // 3, room - _length(head)))
    head = fit(head, room - _length(reason))
    body = "\n".join(filter(None, [head, menu, reason]))
    context = "" if asked.private else _context(asked.context, LIMIT - _length(body + ending) - 3)
    return present.printable("\n".join(filter(None, [body, context, ending])))


def outcome(state: State) -> str:
    asked = state.question
    outcome, verdict = present.outcome(state, outside=True), present.verdict(state, outside=True)
    lines = [f"{asked.id}: {fit(asked.text, 300)}", fit(outcome, 500), fit(verdict, 1000)]
    lines += [present.standing(state)]
    if state.awaits_review:
        lines += [_menu(asked) if asked.kind == "choice" and not asked.series else ""]
        lines += [say(asked.language, "review_command", id=asked.id)]
    return present.printable("\n".join(filter(None, lines)))


def notice(news: Notice, to_type: Sequence[Button] = ()) -> str:
    """`to_type` are the buttons to show as commands, for a chat that has no real ones."""
    head = fit(f"{heading(news)}: {news.text}", LIMIT // 2)
    commands = fit("\n".join(f"{each.label}: {each.command}" for each in to_type), LIMIT // 4)
    ending = "\n".join(filter(None, [commands, _origin(news.origin)]))
    context = _context(news.context, LIMIT - _length(head + ending) - 3)
    return present.printable("\n".join(filter(None, [head, context, ending])))


def heading(news: Notice) -> str:
    return say(news.language, f"run_{news.state}" if news.state else f"notice_{news.level}")


def fit(text: str, room: int) -> str:
    """The middle goes, since a traceback's or a log's end matters as much as its start."""
    return clip(text, room, middle=True, mark=" […] ", size=_length)


def _menu(asked: Question) -> str:
    if asked.private:
        return ""
    lines = _options(asked, has_menu(asked))
    used = itertools.accumulate(_length(line) + 1 for line in lines)
    shown = [line for line, length in zip(lines, used, strict=True) if length <= _MENU]
    if missing := len(lines) - len(shown):
        shown.append(
            say(asked.language, "more_fields" if asked.fields else "more_options", count=missing)
        )
    return "\n".join(shown)


def _options(asked: Question, marked: bool) -> list[str]:
    marks = replies.menu(asked) or [""] * len(asked.fields)
    menu = zip(marks, present.option_lines(asked), strict=True)
    lines = [f"  {line}" if marked else f"  • {line.removeprefix(f'{m}. ')}" for m, line in menu]
    if _length("\n".join(lines)) < _MENU:
        return lines
    return [fit(line, max(_OPTION, _MENU // len(lines) - 1)) for line in lines]


def _context(blocks: Sequence[Block], room: int) -> str:
    lines = present.context_lines(blocks)
    return "\n" + fit("\n".join(lines), room) if lines and room > 40 else ""


def _origin(origin: Origin) -> str:
    return fit(" · ".join(filter(None, [origin.name, origin.source, origin.host])), 200)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
