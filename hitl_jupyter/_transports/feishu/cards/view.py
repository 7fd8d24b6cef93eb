"""What a card may show and offer of a question."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ...._core import present, replies
from ...._core.model import Answer, Json, State
from .fit import CardText, Detail


@dataclass(frozen=True)
class ReplyPath:
    """How an answer can get from the chat to the run."""

    way: Literal["buttons", "typed", "unreachable", "no_allowlist", "one_way", "gone"]
    who: str = ""  # who may tap, from `audience.digests`
    relay: bool = True  # the run reads the chat, so another host can leave a tap there
    is_group: bool = False


class View:
    def __init__(
        self, state: State, path: ReplyPath, words: CardText, draft: Mapping[str, Json]
    ) -> None:
        """`draft` is what the form held at the last tap, by its fields' names."""
        question = state.question
        # The options were refused with the text, and marks alone would mean nothing.
        self.lacks_options = words.detail == Detail.NO_TEXT and not question.private
        if words.detail == Detail.NO_TEXT:
            question = replace(question, private=True)
        self.state, self.question = replace(state, question=question), question
        self.path, self.words, self.private = path, words, question.private
        self.draft = {} if self.lacks_options else draft
        self.marks = replies.menu(question)

    @functools.cached_property
    def offered(self) -> list[int]:
        """Once it is settled, a button offers only what a stale tap could do no harm with."""
        question, everything = self.question, range(len(self.question.choices))
        if self.lacks_options and question.kind != "confirm":
            return []
        if self.state.is_open or self.path.way != "buttons":
            return list(everything)
        return [index for index in everything if not question.is_final(question.pick(index))]

    @property
    def has_menu(self) -> bool:
        """Whether every option is on the card. Only then do they get their marks."""
        is_whole = len(self.offered) == len(self.marks) <= self.words.budget.listed
        return is_whole and self.question.kind == "choice" and not self.private

    def marked(self, index: int, text: str) -> str:
        return f"{self.marks[index]}. {text}" if self.has_menu else text

    def label(self, index: int) -> str:
        if self.question.kind == "confirm":
            keys = ("approve", "deny")  # any further ways to approve have labels of ours
            return self.words.say(keys[index]) if index < 2 else self.question.choices[index].label
        if self.private:
            return self.marks[index]
        return self.words.clean(self.question.choices[index].label)

    def answer(self, answer: Answer) -> str:
        if self.question.kind == "confirm" and answer.picks:
            return self.label(answer.picks[0])
        return self.words.clean(present.label(self.question, answer, outside=True))

    def is_recommended(self, index: int) -> bool:
        return not self.private and present.is_recommended(self.question, index)

    def value(self, action: str = "answer", **more: object) -> dict[str, object]:
        """What a button carries: enough for any process of the app to deal with the tap."""
        value = {"id": self.question.id, "do": action, "who": self.path.who, **more}
        if self.words.language != "en":
            value["lang"] = self.words.language
        if self.private and self.path.is_group:  # everyone there sees a form that is filled in
            value["draft"] = False
        return value if self.path.relay else {**value, "relay": False}
