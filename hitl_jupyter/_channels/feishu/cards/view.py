"""What a card may show of a question. All of a user's text leaves through `Pen.clean`."""

import enum
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ...._core import present, replies
from ...._core.model import Answer, Json, Origin, State
from ...._core.times import span
from ..words import say
from .elements import short
from .fit import Room, cut


class Detail(enum.IntEnum):
    """Each step shows less, for when the service has refused the one before."""

    FULL = 0
    NO_FIGURES = 1
    NO_CONTEXT = 2
    NO_TEXT = 3


@dataclass(frozen=True)
class Reach:
    """How an answer can get from the chat to the run."""

    way: Literal["buttons", "typed", "deaf", "no_allowlist", "one_way", "gone"]
    seal: str = ""  # who may tap
    relay: bool = True  # the run reads the chat, so another host can leave a tap there
    is_group: bool = False


@dataclass(frozen=True)
class Pen:
    language: str
    redact: Callable[[str], str]
    detail: Detail
    room: Room

    def say(self, key: str, **values: object) -> str:
        return say(self.language, key, **values)

    def clean(self, text: str, limit: int | None = None, joint: str = " ") -> str:
        """Redacted first, since a secret cut in two would no longer be recognised."""
        text = present.printable(self.redact(text).replace("\r\n", "\n"))
        return cut(text, self.room.note if limit is None else limit, self.language, joint)

    def message(self, text: str) -> str:
        if self.detail == Detail.NO_TEXT:
            return self.say("no_text")
        return self.clean(text, self.room.text)

    def origin(self, origin: Origin, at: float) -> str:
        parts = [short(self.clean(part), 48) for part in (origin.source, origin.host)]
        if origin.started_at and at - origin.started_at >= 60:
            minutes = (at - origin.started_at) // 60
            parts.append(self.say("running", time=span(minutes * 60, self.language)))
        return "" if self.detail == Detail.NO_TEXT else " · ".join(filter(None, parts))


class View:
    def __init__(self, state: State, reach: Reach, pen: Pen, draft: Mapping[str, Json]) -> None:
        """`draft` is what the form held at the last tap, by its fields' names."""
        question = state.question
        # The options were refused with the text, and marks alone would mean nothing.
        self.lacks_options = pen.detail == Detail.NO_TEXT and not question.private
        if pen.detail == Detail.NO_TEXT:
            question = replace(question, private=True)
        self.state, self.question = replace(state, question=question), question
        self.reach, self.pen, self.private = reach, pen, question.private
        self.draft = {} if self.lacks_options else draft
        self.marks = replies.menu(question)

    @functools.cached_property
    def offered(self) -> list[int]:
        """Once it is settled, a button offers only what a stale tap could do no harm with."""
        question, everything = self.question, range(len(self.question.choices))
        if self.lacks_options and question.kind != "confirm":
            return []
        if self.state.is_open or self.reach.way != "buttons":
            return list(everything)
        return [index for index in everything if not question.is_final(question.pick(index))]

    @property
    def has_menu(self) -> bool:
        """Whether every option is on the card. Only then do they get their marks."""
        is_whole = len(self.offered) == len(self.marks) <= self.pen.room.listed
        return is_whole and self.question.kind == "choice" and not self.private

    def marked(self, index: int, text: str) -> str:
        return f"{self.marks[index]}. {text}" if self.has_menu else text

    def label(self, index: int) -> str:
        if self.question.kind == "confirm":
            words = ("approve", "deny")  # any further ways to approve have labels of ours
            return self.pen.say(words[index]) if index < 2 else self.question.choices[index].label
        if self.private:
            return self.marks[index]
        return self.pen.clean(self.question.choices[index].label)

    def answer(self, answer: Answer) -> str:
        if self.question.kind == "confirm" and answer.picks:
            return self.label(answer.picks[0])
        return self.pen.clean(present.label(self.question, answer, outside=True))

    def is_recommended(self, index: int) -> bool:
        return not self.private and present.is_recommended(self.question, index)

    def value(self, action: str = "answer", **more: object) -> dict[str, object]:
        """What a button carries: enough for any process of the app to deal with the tap."""
        value = {"id": self.question.id, "do": action, "who": self.reach.seal, **more}
        if self.pen.language != "en":
            value["lang"] = self.pen.language
        if self.private and self.reach.is_group:  # everyone there sees a form that is filled in
            value["draft"] = False
        return value if self.reach.relay else {**value, "relay": False}
