"""Hands in each chat message once, places the bare ones, and sends back any hint."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from concurrent import futures
from dataclasses import dataclass

from ..._core import replies
from ..._core.model import Question, Reply
from ..._core.protocols import Sink
from ..addressing import COMMANDS
from . import naming
from .api import Api
from .audience import Audience
from .errors import ServiceError
from .history import History
from .messages import Message, disarm
from .register import Register
from .words import say

# What the card shows anyway needs a reply only when someone typed and is looking at the chat.
_TOLD_OF_A_TAP = ("invalid", "refused", "late")
_TOLD = (*_TOLD_OF_A_TAP, "armed", "extended", "reviewed")
_REMEMBERED = 5000


@dataclass(frozen=True)
class Hint:
    message_id: str
    text: str
    once: str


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
        self._lock = threading.Lock()
        self._done: dict[str, None] = {}

    def is_done(self, message: Message) -> bool:
        return message.id in self._done

    def may_be_bare(self, message: Message, questions: Mapping[str, Question]) -> bool:
        """Whether it could be for one of our open questions, though it names none."""
        if not (message.from_user and message.text) or naming.leading_id(message):
            return False
        if not self._audience.is_group:
            return True
        # People talk in a group, so there only an option's name is taken for an answer.
        return not message.parent_id and any(
            replies.plain(message.text) in COMMANDS
            or replies.match(question, message.text) is not None
            for question in questions.values()
        )

    def take(self, message: Message, reply: Reply) -> list[Hint]:
        """Hand in a reply, unless this process has done so before."""
        if not self._first_time(message.id):
            return []
        try:
            outcome = self._sink.hear(reply).result(3)
        except futures.TimeoutError:
            return []
        if outcome.kind not in (_TOLD if message.from_user else _TOLD_OF_A_TAP):
            return []
        if reply.allowed:
            return [Hint(message.id, outcome.message, message.id)]
        # Once for each stranger and question, so that nobody can spend the quota by insisting.
        once = f"{reply.responder} {reply.question_id}"
        if (reply.named or not self._audience.is_group) and self._first_time(once):
            return [Hint(message.id, outcome.message, once)]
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
            return self.take(message, naming.reply_in(message, posted, is_named=False))
        if not self._first_time(message.id) or message.sender not in self._audience.allowed:
            return []
        still_open = [name for name, card in rivals.items() if card.card == (name, "open")]
        text = say(language, "which")
        if still_open:
            text += " " + say(language, "open_now", ids=", ".join(still_open[-8:]))
        return [Hint(message.id, text, message.id)]

    def take_stray(self, message: Message, history: History, language: str) -> list[Hint]:
        """Tell of an id that is on no card in the chat, which would otherwise meet silence."""
        question_id = naming.leading_id(message)
        if not question_id or message.sender not in self._audience.allowed:
            return []
        if history.card_of(question_id) or not self._first_time(message.id):
            return []
        return [Hint(message.id, say(language, "unknown"), message.id)]

    def send(self, hints: list[Hint]) -> None:
        for hint in hints:
            with contextlib.suppress(ServiceError):  # the card says how things stand
                text = disarm(self._redact(hint.text))[:1500]
                self._api.reply(hint.message_id, text, f"hint {hint.once}")

    def _drop(self, message: Message) -> list[Hint]:
        self._first_time(message.id)
        return []

    def _first_time(self, key: str) -> bool:
        with self._lock:
            if key in self._done:
                return False
            self._done[key] = None
            if len(self._done) > _REMEMBERED:
                del self._done[next(iter(self._done))]
            return True
