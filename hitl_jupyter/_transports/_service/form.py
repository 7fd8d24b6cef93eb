"""A form's fields for a chat that can draw them, and the reply that its Submit button makes.

Fields start empty, so that only what a person entered can change a value. A value that was cut or
masked on its way out can then never come back as theirs.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from ... import channels
from ..._channels.chat.buttons import ChatButton
from ..._channels.chat.message import Message
from ..._channels.chat.words import say
from ..._core import forms, present
from ..._core.model import Reply, State
from ..._core.text import clip

_MOST, _CHOICES, _SHORT, _LABEL = 40, 100, 70, 200
_SUBMIT = re.compile(r"(\S+) submit")


def fields(state: State, redact: Callable[[str], str]) -> list[channels.Field]:
    asked = state.question

    def clean(words: str, room: int = _SHORT) -> str:
        return clip(present.printable(redact(state.redact(words))), room)

    found = []
    for index, field in enumerate(asked.fields if state.is_open and not asked.private else ()):
        if field.type is None:
            continue
        menu = forms.menu(field)
        is_whole = len(menu) <= _CHOICES and all(c.strip() and clean(c) == c for c in menu)
        label = clean(f"{field.name} ({forms.describe(field, asked.language)})", _LABEL)
        value = "None" if field.value is None else clean(forms.text_of(field.value)).strip() or '""'
        found.append(channels.Field(f"{asked.id} {index}", label, value, menu if is_whole else ()))
    return found[:_MOST]


def submit_button(state: State) -> ChatButton:
    return ChatButton(say(state.question.language, "submit"), f"{state.question.id} submit")


def question_of(data: str | None) -> str | None:
    """The id of the question whose Submit button has this data."""
    return found[1] if (found := _SUBMIT.fullmatch(data or "")) else None


def with_values(tap: Message, given: channels.Message) -> Message:
    if (name := question_of(tap.button)) is None:
        return tap
    filled = ((key.rpartition(" ")[2], text) for key, text in given.values.items() if text.strip())
    changes = json.dumps([(int(index), text) for index, text in filled], ensure_ascii=False)
    return replace(tap, relayed=Reply(name, "", text=changes, literal=True))
