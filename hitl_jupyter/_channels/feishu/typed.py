"""Hands in each version of a chat message once, places the bare ones, and sends back any hint."""

import contextlib
import math
from collections.abc import Callable, Iterable
from concurrent import futures
from dataclasses import dataclass

from ..._core.model import Outcome, Question, Reply
from ..._core.protocols import Sink
from ..addressing import stands_out_from_talk
from ..edits import RECALLED, Edits, Version
from . import naming, taps
from .api import Api
from .audience import Audience
from .errors import ServiceError
from .history import History
from .messages import Message, disarm
from .register import Posted, Register
from .words import say

# What the card shows anyway needs a reply only when someone typed and is looking at the chat.
_TOLD_OF_A_TAP = ("invalid", "refused", "late")
_TOLD = (*_TOLD_OF_A_TAP, "armed", "extended", "reviewed")


@dataclass(frozen=True)
class Hint:
    message_id: str
    text: str
    once: str


def hint_for(message: Message, text: str) -> list[Hint]:
    return [Hint(message.id, text, f"{message.id} {message.edit}")]


class Typed:
    def __init__(
        self,
        api: Api,
        sink: Sink,
        audience: Audience,
        register: Register,
        redact: Callable[[str], str],
    ) -> None:
        self._api, self._sink, self._audience = api, sink, audience
        self._register, self._redact = register, redact
        self._edits = Edits(register.folder)
        self.last_hint = -math.inf  # when it was sent

    def is_done(self, message: Message, history: History) -> bool:
        if self._edits.last(message.id) is None:
            return history.was_answered(message)
        return not self._edits.is_news(message.id, message.version)

    def withdraw(self, message_id: str) -> None:
        self._edits.read(message_id, Version(RECALLED, ""))

    def may_be_bare(self, message: Message, cards: Iterable[tuple[Question, Posted]]) -> bool:
        """Whether it could be for one of our open questions, though it names none."""
        if not (message.from_user and message.text) or naming.leading_id(message):
            return False
        if not self._audience.is_group:
            return True
        return not message.parent_id and any(
            stands_out_from_talk(message.text, question, posted.has_menu)
            for question, posted in cards
        )

    def take(self, message: Message, posted: Posted, reply: Reply) -> list[Hint]:
        """Hand in a reply, unless this process has done so before."""
        name = posted.question_id
        if (instead := self._screen(message, posted.language, reply.allowed)) is not None:
            return instead
        if message.is_media:
            words = say(posted.language, "only_text")
            return self._once(message, words, f"media {name}") if reply.allowed else []
        if not self._edits.may_serve(message.id, name):
            return []
        if not message.from_user and (draft := taps.draft_in_receipt(message.text)):
            self._register.keep_draft(name, draft)
        outcome = self._hear(reply)
        self._edits.served(message.id, name, outcome)
        if outcome is None or outcome.kind not in (_TOLD if message.from_user else _TOLD_OF_A_TAP):
            return []
        if reply.allowed:
            return hint_for(message, outcome.message)
        # Once for each stranger and question, so that nobody can spend the quota by insisting.
        if reply.named or not self._audience.is_group:
            return self._once(message, outcome.message, f"{reply.responder} {name}")
        return []

    def take_bare(self, message: Message, history: History | None, language: str) -> list[Hint]:
        """Every process comes to the same verdict, since it rests on the listing alone."""
        if history and not naming.quotes_nothing(message, history):
            return self._drop(message)
        rivals = history.open_when(message) if history else {}
        if len(rivals) == 1:
            ((name, card),) = rivals.items()
            posted = self._register.by_question(name)
            if posted is None or card.card != (name, "open"):
                return self._drop(message)
            return self.take(message, posted, naming.reply_in(message, posted, is_named=False))
        if message.sender not in self._audience.allowed:
            return self._drop(message)
        if (instead := self._screen(message, language, True)) is not None:
            return instead
        still_open = [name for name, card in rivals.items() if card.card == (name, "open")]
        text = say(language, "which")
        if still_open:
            text += " " + say(language, "open_now", ids=", ".join(still_open[-8:]))
        return hint_for(message, text)

    def take_stray(self, message: Message, history: History, language: str) -> list[Hint]:
        """Tell of an id that is on no card in the chat, which would otherwise meet silence."""
        question_id = naming.leading_id(message)
        if not question_id or message.sender not in self._audience.allowed:
            return []
        if history.card_of(question_id):
            return []
        instead = self._screen(message, language, True)
        return hint_for(message, say(language, "unknown")) if instead is None else instead

    def send(self, hints: list[Hint]) -> None:
        for hint in hints:
            self.last_hint = self._sink.now()
            self._sink.wake()
            with contextlib.suppress(ServiceError):  # the card says how things stand
                text = disarm(self._redact(hint.text))[:1500]
                self._api.reply(hint.message_id, text, f"hint {hint.once}")

    def _screen(self, message: Message, language: str, is_allowed: bool) -> list[Hint] | None:
        """None if this version is new and for our bot, else what to say in place of taking it."""
        try:
            is_for_others = naming.mentions_others(message, self._api)
        except ServiceError:
            return []  # and the next read of the chat brings it again
        if not self._edits.read(message.id, message.version):
            return []
        if not is_for_others:
            return None
        # In a group that is ordinary talk, which the bot stays out of.
        tells = is_allowed and not self._audience.is_group
        return hint_for(message, say(language, "for_others")) if tells else []

    def _hear(self, reply: Reply) -> Outcome | None:
        try:
            return self._sink.hear(reply).result(3)
        except futures.TimeoutError:
            return None

    def _drop(self, message: Message) -> list[Hint]:
        self._edits.read(message.id, message.version)
        return []

    def _once(self, message: Message, text: str, key: str) -> list[Hint]:
        return [Hint(message.id, text, key)] if self._edits.read(key, Version(0, "")) else []
