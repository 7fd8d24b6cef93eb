"""Works out which question a chat message is for, hands it in, and sends back any hint."""

import contextlib
import re
import threading
import unicodedata
from collections.abc import Callable, Mapping
from concurrent import futures
from dataclasses import dataclass, replace

from ..._core import replies
from ..._core.model import Action, Question, Reply
from ..._core.protocols import Sink
from . import taps
from .api import Api
from .audience import Audience
from .errors import ServiceError
from .history import History
from .messages import Message, disarm
from .register import Posted, Register
from .words import say

# Ids have no vowels, which keeps "model-2 please" from being taken for one.
_ID = r"[b-df-hj-np-tv-z][b-df-hj-np-tv-z0-9]{4}-[0-9]+"
_LEADING_ID = re.compile(rf"#?({_ID})(?![a-z0-9.-])[\s:：,，]*(\S.*)", re.IGNORECASE | re.DOTALL)
_PHRASE = re.compile(rf"approve ({_ID})")
_COMMANDS: dict[str, Action] = {"/more": "extend", "/stop": "stop"}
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

    def named(self, message: Message, history: History | None) -> tuple[Posted, Reply] | None:
        """The reply in a message that names one of this host's cards, by quote, id or receipt."""
        if not message.from_user:
            posted = self._register.by_message(message.parent_id) if message.parent_id else None
            if posted is None or message.sender != posted.app_id:
                return None
            relayed = taps.read_receipt(message.text, posted.allowed)
            return (
                (posted, relayed) if relayed and relayed.question_id == posted.question_id else None
            )
        question_id, text = _split(message.text)
        if question_id:
            posted = self._register.by_question(question_id)
        else:
            # Quoting the bot's hint about a card is as good as quoting the card.
            parent = history.get(message.parent_id) if history else None
            hinted = parent is not None and not parent.from_user and not parent.card
            quoted = message.root_id if hinted else message.parent_id
            posted = self._register.by_message(quoted) if quoted else None
        # Ids can be foreseen, and nobody has read a question that has not been sent.
        if posted is None or not message.text or message.created < posted.created:
            return None
        return posted, _reply(message, posted, text)

    def may_be_bare(self, message: Message, questions: Mapping[str, Question]) -> bool:
        """Whether it could be for one of our open questions, though it names none."""
        if not (message.from_user and message.text) or _split(message.text)[0]:
            return False
        if not self._audience.is_group:
            return True
        # People talk in a group, so there only an option's name is taken for an answer.
        return not message.parent_id and any(
            replies.plain(message.text) in _COMMANDS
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
        addressed = reply.named or not self._audience.is_group
        return (
            [Hint(message.id, outcome.message, once)]
            if addressed and self._first_time(once)
            else []
        )

    def take_bare(self, message: Message, history: History | None, language: str) -> list[Hint]:
        """Every process comes to the same verdict, since it rests on the listing alone."""
        if history and message.parent_id:
            parent = history.get(message.parent_id)
            if (
                parent is None
                or parent.from_user
                or parent.card
                or self._is_about_a_card(message, history)
            ):
                return self._drop(message)
        rivals = history.open_when(message) if history else {}
        if len(rivals) == 1:
            ((name, card),) = rivals.items()
            posted = self._register.by_question(name)
            if posted is None or card.card != (name, "open"):
                return self._drop(message)
            return self.take(message, replace(_reply(message, posted, message.text), named=False))
        if not self._first_time(message.id) or message.sender not in self._audience.allowed:
            return []
        still_open = [name for name, card in rivals.items() if card.card == (name, "open")]
        text = say(language, "which")
        if still_open:
            text += " " + say(language, "open_now", ids=", ".join(still_open[-8:]))
        return [Hint(message.id, text, message.id)]

    def take_stray(self, message: Message, history: History, language: str) -> list[Hint]:
        """Tell of an id that is on no card in the chat, which would otherwise meet silence."""
        question_id = _split(message.text)[0]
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

    def _is_about_a_card(self, message: Message, history: History) -> bool:
        root = history.get(message.root_id)
        return root is None or root.card is not None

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


def names_an_id(message: Message) -> bool:
    return bool(_split(message.text)[0])


def _split(text: str) -> tuple[str | None, str]:
    """The id that the text starts with, if any, and the rest."""
    if phrase := _PHRASE.fullmatch(replies.plain(text)):
        return phrase[1], text
    # Only the id is normalised: the rest may be a value, which must arrive as it was typed.
    head = "".join(c if len(n := unicodedata.normalize("NFKC", c)) != 1 else n for c in text)
    match = _LEADING_ID.fullmatch(head)
    return (match[1].lower(), text[match.start(2) :]) if match else (None, text)


def _reply(message: Message, posted: Posted, text: str) -> Reply:
    words = replies.plain(text)
    is_phrase = _PHRASE.fullmatch(words) is not None
    return Reply(
        posted.question_id,
        taps.CHANNEL,
        _COMMANDS.get(words, "answer"),
        text=None if is_phrase or words in _COMMANDS else text,
        responder=message.sender,
        allowed=message.sender in posted.allowed,
        id=message.id,
        caution="repeat",
        proof=words if is_phrase else None,
    )
