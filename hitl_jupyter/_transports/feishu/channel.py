"""The app as a chat: it sends cards, and holds a connection while a tap or a reply can come."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..._channels.addressing import disarm_markup
from ..._channels.chat.base import Chat
from ..._channels.chat.message import RECALLED, Message, Response
from ..._channels.chat.sent import ChatQuestion, SentQuestion
from ..._channels.http import TIMEOUT
from ..._channels.notices import ChatNotice
from ..._core.model import Json, Outcome
from ..._core.policy import CARD_LIFETIME
from ..._core.protocols import ChannelError
from ..._util.backoff import Backoff
from . import messages, schedule, taps
from .api import Api, Credentials
from .archive import FeishuArchive
from .audience import Audience, digests
from .card_message import CardMessage, QuestionCard
from .cards import Detail, ReplyPath, notice_card
from .errors import ServiceError
from .reader import Reader
from .socket import CARD_CALLBACK, MESSAGE_EVENT, RECALL_EVENT, Listener
from .tap_handler import TapHandler
from .words import say

_CONNECTING = 1.5  # how long a card waits for the connection that its buttons need
_STAY_CONNECTED = 5.0  # for a double tap, and for the next question of a loop
_REREAD, _REREAD_HOPELESS = Backoff((15.0,)), 3600.0
# What the card shows anyway needs a response only when someone typed and is looking at the chat.
_TOLD_OF_A_TAP = ("invalid", "refused", "late")
_TOLD = (*_TOLD_OF_A_TAP, "armed", "extended", "reviewed")


class Feishu(Chat):
    name, id_prefix = taps.CHANNEL, ""
    has_listing = advances = True
    notice_burst = 10
    linger, review_time = 0.0, CARD_LIFETIME

    def __init__(
        self,
        credentials: Credentials,
        audience: Audience,
        folder: Path,
        redact: Callable[[str], str],
        timeout: float = TIMEOUT,
    ) -> None:
        super().__init__(folder, audience.allowed, redact)
        self.target, self.is_group = audience.target, audience.is_group
        self.has_other_talk = audience.is_group
        self._api = Api(credentials, lambda: self.sink.now(), timeout)
        self._reader, self._taps = Reader(self, self._api), TapHandler(self, self._api)
        self._listener: Listener | None = None
        self._connections = 0  # how many the listener had made when the reader last caught up
        self._connected_until = 0.0

    def archive(self) -> FeishuArchive:
        return FeishuArchive(self, Api(self._api.credentials))

    def send_question(self, question: ChatQuestion) -> None:
        self._card(question).send(self._reply_path())

    def update_question(self, question: ChatQuestion) -> None:
        self._card(question).update(ReplyPath("gone") if question.is_left else self._reply_path())

    def hand_over(self, earlier: ChatQuestion, question: ChatQuestion) -> None:
        self._card(question).take_over(earlier.record, self._reply_path())

    @property
    def is_pushed_to(self) -> bool:
        return self._listener is not None and self._socket_problem is None

    def may_have_arrived(self, question: ChatQuestion) -> bool:
        return question.memo is None or bool(question.memo.message.in_doubt)

    def is_outdated(self, question: ChatQuestion) -> bool:
        return bool(question.memo.path != self._reply_path())

    def show_notice(self, item: ChatNotice) -> None:
        notice = item.notice if self.allowed else replace(item.notice, buttons=())
        hears_taps = self._api.credentials.has_secret and not self._socket_problem

        def draw(detail: Detail, figures: Mapping[str, str]) -> Json:
            return notice_card(notice, self.redact, detail, figures, has_buttons=hears_taps)

        if notice.is_only_update and item.message_id is None:
            return
        # A watcher that was killed while sending sends again, and the service sees the repeat.
        once = notice.key if notice.state else None
        card = item.memo = item.memo or CardMessage(self._api, once, item.message_id)
        card.detail = Detail.FULL  # the new content may be accepted where the last was not
        card.upload(notice.context)
        if card.id is None:
            self._reader.chat_id = card.send(self, draw).chat_id
        try:
            card.update(draw)
        except ServiceError as error:
            if error.kind != "gone":
                raise
            item.memo, item.message_id = CardMessage(self._api), None
            self.show_notice(item)
        item.message_id = item.memo.id

    def messages(self, final: bool) -> Iterator[Message]:
        if self.engine.commands.serving_since and self._listener and self._listener.gave_up:
            self._listener = None  # its cause may have been fixed, and `tick` will try again
        return self._reader.messages(final)

    def follows(self, message: Message, question: SentQuestion) -> bool:
        return message.at >= question.created

    def tells(self, message: Message, outcome: Outcome) -> bool:
        if message.is_bare and self.is_group and message.sender not in self.allowed:
            return False  # a stranger's talk, which only happens to name an option
        return outcome.kind in (_TOLD_OF_A_TAP if message.relayed else _TOLD)

    def respond(self, response: Response) -> None:
        message = response.to
        if message.button is None:  # a tap gets a toast instead
            self._reader.hinted_at = self.sink.now()
            self.sink.wake()
            text = disarm_markup(self.redact(response.outcome.message))[:1500]
            key = response.key or f"{message.id} {message.edit}"
            self._api.reply(message.id, text, f"hint {key}")

    def ask_which(self, open_ids: Sequence[str]) -> str:
        listed = f" {say(self.language, 'open_now', ids=', '.join(open_ids))}" if open_ids else ""
        return say(self.language, "which") + listed

    def trouble(self) -> str | None:
        if not self.allowed:
            return say("en", "no_allowlist")
        problems = {
            "the card's buttons are off": self._socket_problem,
            "the chat cannot be read for replies": self.engine.read_error,
        }
        return "; ".join(f"{what}: {why}" for what, why in problems.items() if why) or None

    def pause(self, age: float, is_open: bool) -> float:
        return schedule.pause(age, is_open)

    def pause_after(self, error: ChannelError, usual: float) -> float:
        return _REREAD.pause(at_least=error.after) if error.retry else max(usual, _REREAD_HOPELESS)

    def tick(self, final: bool) -> float:
        if self.engine.commands.serving_since and self._listener is None:
            self._connect()
        if self._listener and self._listener.connections != self._connections:
            self._connections = self._listener.connections
            self._reader.may_have_missed = True
        return min(self._reader.tick(), self._disconnect_if_idle()) - self.sink.now()

    def close(self) -> None:
        if self._listener is not None:
            self._listener.stop(1.0)
        now = self.sink.now()
        waited = (now - each.since for each in self.engine.watched if each.is_awaited)
        if max(waited, default=0) > schedule.QUICK and not self._reader.cannot_read:
            self.engine.read()  # for a review that another host has relayed
        self._api.close()

    @property
    def _socket_problem(self) -> str | None:
        return self._listener.problem if self._listener else None

    def _reply_path(self) -> ReplyPath:
        if not self.allowed:
            return ReplyPath("no_allowlist")
        can_read = not self._reader.cannot_read
        if self._socket_problem is None:
            return ReplyPath("buttons", digests(self.allowed), can_read, self.is_group)
        return ReplyPath("typed" if can_read else "unreachable")

    def _card(self, question: ChatQuestion) -> QuestionCard:
        """Also makes the connection that its buttons need."""
        self._connected_until = self.sink.now() + _STAY_CONNECTED
        if question.memo is None and self._listener and self._listener.gave_up:
            self._listener = None  # its cause may have been fixed since the last question
        if question.is_awaited and not question.is_left and self._listener is None:
            self._connect()
        card = question.memo = question.memo or QuestionCard(self, self._api, question)
        return card

    def _connect(self) -> None:
        self._listener = Listener(self._api, self._on_push, self._on_connection)
        self._listener.tried.wait(_CONNECTING)
        self._connections = self._listener.connections

    def _disconnect_if_idle(self) -> float:
        """An idle connection would draw taps away from the processes that wait for them."""
        engine = self.engine
        failures = (each.failure for each in engine.questions.values() if each.state.is_open)
        is_needed = engine.is_listening or any(f and f.retry for f in failures)
        if self._listener is None or is_needed:
            return math.inf
        if self.sink.now() < self._connected_until:
            return self._connected_until
        listener, self._listener = self._listener, None
        listener.stop(3.0)
        return math.inf

    def _on_connection(self) -> None:
        self._reader.connected_at = self.sink.now()
        self.sink.wake()

    def _on_push(self, push: dict[str, Json], ack: Callable[[Json], None]) -> None:
        kind = push.get("header", {}).get("event_type")
        if kind == CARD_CALLBACK:
            ack(self._taps.respond(push))
        elif kind == MESSAGE_EVENT:
            ack(None)
            self._reader.on_event(messages.from_event(push["event"]))
        elif kind == RECALL_EVENT:
            self.engine.hear(Message(push["event"]["message_id"], "", None, 0.0, edit=RECALLED))
