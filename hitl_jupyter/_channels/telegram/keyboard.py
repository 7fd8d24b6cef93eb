"""A question's buttons, and the reply in a tap. A button carries at most 64 bytes."""

import re
from typing import cast

from ..._core import present, replies
from ..._core.model import Action, Json, Reply, State
from ..chat import text
from ..chat.words import say

_MOST = 40  # further options can be typed
_DATA = re.compile(r"([a-z0-9]{5}-[0-9]+) ([0-9]{1,9}|default|extend|stop|sure)")


def buttons(state: State) -> list[list[Json]]:
    question, language = state.question, state.question.language

    def button(label: str, what: object) -> Json:
        label = present.printable(state.redact(label)).strip() or "…"
        label = label if len(label) <= 60 else f"{label[:59]}…"
        return {"text": label, "callback_data": f"{question.id} {what}"}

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
    if question.default is not None and (question.multiple or not question.default.picks):
        default = present.label(question, question.default, outside=True)
        rows.append([button(f"★ {say(language, 'use', label=default)}", "default")])
    more = [] if state.deadline is None else [button(say(language, "extend"), "extend")]
    rows.append([*more, button(say(language, "stop"), "stop")])
    if state.armed is not None:
        # Last, so that a double tap cannot land on it.
        chosen = present.label(question, state.armed[1], outside=True)
        rows.append([button(say(language, "second_tap_for", label=chosen), "sure")])
    return rows


def reply_in(data: object, channel: str) -> Reply | None:
    if not (found := _DATA.fullmatch(str(data))):
        return None
    name, what = found.groups()
    if what == "sure":
        return Reply(name, channel, literal=True, proof=f"approve {name}")
    if what.isdecimal():
        return Reply(name, channel, picks=(int(what),), literal=True)
    return Reply(name, channel, cast(Action, what), literal=True)
