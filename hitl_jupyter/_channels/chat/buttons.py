"""The buttons of a text chat's messages, and what a tap on one means."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from ..._core import present, replies
from ..._core.model import Action, Button, Reply, State
from ..._core.text import clip
from ..._util.files import digest
from . import text
from .words import say

_MOST = 40  # further options can be typed
_REPLY = re.compile(
    r"([a-z0-9]{5}-[0-9]+) ([0-9]{1,9}|default|extend|stop|skip|back|same|again|sure)"
)


class ChatButton(NamedTuple):
    label: str
    data: str  # at most 64 bytes, which is Telegram's limit


Rows = list[list[ChatButton]]


def for_question(state: State) -> Rows:
    question, language = state.question, state.question.language

    def button(label: str, what: object) -> ChatButton:
        return ChatButton(_label(state.redact(label)), f"{question.id} {what}")

    if state.stands:
        return [[button(say(language, "again"), "again")]]
    if not state.is_open:
        return [[button(say(language, "keep_it"), "default")]] if state.awaits_review else []
    rows, has_menu = [], text.has_menu(question)
    for index, mark in enumerate([] if question.multiple else replies.menu(question)):
        label = question.choices[index].label
        if question.private and question.kind != "confirm":
            label = mark
        elif has_menu:
            label = f"{mark}. {label}"
        if present.is_recommended(question, index):
            rows.append([button(f"★ {label}", index)])
        elif index < _MOST:
            rows.append([button(label, index)])
    if question.default is not None and (question.multiple or question.free_default):
        default = present.label(question, question.default, outside=True)
        rows.append([button(f"★ {say(language, 'use', label=default)}", "default")])
    if question.extras:
        rows.append([button(present.extra(question, name, True), name) for name in question.extras])
    more = [] if state.deadline is None else [button(say(language, "extend"), "extend")]
    rows.append([*more, button(say(language, "stop"), "stop")])
    if state.armed is not None:
        # Last, so that a double tap cannot land on it.
        chosen = present.label(question, state.armed[1], outside=True)
        rows.append([button(say(language, "second_tap_for", label=chosen), "sure")])
    return rows


def for_notice(offered: Sequence[Button], redact: Callable[[str], str]) -> Rows:
    shown = offered[:_MOST]
    return [[ChatButton(_label(redact(each.label)), data_for(each.command))] for each in shown]


def reply_in(data: str) -> Reply | None:
    if not (found := _REPLY.fullmatch(data)):
        return None
    name, what = found.groups()
    if what == "sure":
        return Reply(name, "", literal=True, proof=f"approve {name}")
    if what.isdecimal():
        return Reply(name, "", picks=(int(what),), literal=True)
    return Reply(name, "", cast(Action, what), literal=True)


def command_in(data: str | None, offered: Sequence[str]) -> str:
    """Empty if the notice no longer has that button."""
    return next((command for command in offered if data_for(command) == data), "")


def data_for(command: str) -> str:
    """A digest, so that a command of any length fits, and a tap can bring no other."""
    return f"/{digest(command)}"


def _label(words: str) -> str:
    return clip(present.printable(words).strip() or "…", 60)
