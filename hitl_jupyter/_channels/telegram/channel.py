"""One message for each question, with buttons, edited as the question moves on."""

import contextlib
import math
from collections.abc import Callable
from pathlib import Path

from ..._core.model import Json, Notice, Outcome, State
from ..._core.protocols import ChannelError
from .. import files
from ..chat import text
from ..chat.board import Note
from ..chat.channel import Chat
from ..chat.message import Message
from ..chat.words import say
from ..notices import Deliver
from . import keyboard
from .api import Bot
from .incoming import ANONYMOUS, Place, message_in
from .photos import Photos
from .updates import Updates

# No parse_mode is given, so text stays text. A preview would fetch any link in it.
_PLAIN = {"link_preview_options": {"is_disabled": True}}


class Telegram(Chat):
    name = "telegram"
    notice_burst = 10

    def __init__(
        self,
        bot: Bot,
        place: Place,
        allowlist: tuple[str, ...],
        root: Path,
        redact: Callable[[str], str],
    ) -> None:
        self.has_other_talk = self.is_group = place.is_group
        allowed = allowlist or (() if place.is_group else (place.chat,))
        super().__init__(root / files.digest(f"{bot.identity} {place}"), allowed, redact)
        self._bot, self._to, self._updates = bot, place, Updates(bot, root)
        self._photos = Photos(bot, place)
        self._me: dict[str, Json] = {}

    def probe(self) -> str:
        try:
            name = self._bot.call("getMe")["username"]
            self._bot.call("getChat", chat_id=self._to.chat)
            if self._bot.call("getWebhookInfo").get("url"):
                raise ChannelError("a webhook takes this bot's replies. Give hitl a bot of its own")
        finally:
            self._bot.close()
        return f"the bot @{name} knows the chat {self._to}"

    def poll(self, final: bool) -> float | None:
        pause = super().poll(final)
        # An upload must not hold up the last read before a deadline.
        due = min(math.inf if pause is None else pause, 0.0 if final else self._photos.send())
        return None if math.isinf(due) else due

    def close(self) -> None:
        super().close()
        with contextlib.suppress(ChannelError):
            # Nobody will hear a tap on Keep from now on. The text tells how else to review.
            for name, state in reversed(self._states.items()):
                if state.awaits_review and (message_id := self._board.own[name].message_id):
                    self._edit(message_id, self._text_of(state))
        self._photos.send()
        self._bot.close()

    def _send(self, words: str, **more: Json) -> str | None:
        sent = self._bot.call("sendMessage", **self._to.parameters, text=words, **_PLAIN, **more)
        return str(sent["message_id"])

    def _edit(self, message_id: str | None, words: str, **more: Json) -> None:
        where = {"chat_id": self._to.chat, "message_id": int(message_id or 0)}
        self._bot.call("editMessageText", **where, text=words, **_PLAIN, **more)

    def _ask(self, state: State) -> str | None:
        self._learn_name()
        words, markup = self._drawing(state)
        message_id = self._send(words, reply_markup=markup)
        if state.is_open and not state.question.private:
            self._photos.add(state.question.context)
        self._drawn[state.question.id] = words, markup
        return message_id

    def _update(self, state: State, note: Note) -> None:
        words, markup = drawing = self._drawing(state)
        if self._drawn.get(note.question_id) != drawing:
            self._edit(note.message_id, words, reply_markup=markup)
            self._drawn[note.question_id] = drawing

    def _drawing(self, state: State) -> tuple[str, Json]:
        rows = keyboard.buttons(state) if self._allowed else []
        return self._text_of(state), {"inline_keyboard": rows}

    def _respond(self, message: Message, outcome: Outcome) -> None:
        words = self._redact(outcome.message)
        if message.sender == ANONYMOUS:
            words = say(next(reversed(self._board.own.values())).language, "anonymous")
        if message.tap is not None:
            self._bot.call(
                "answerCallbackQuery",
                callback_query_id=message.id.removeprefix("tap "),
                text=text.clip(words, 200),
                show_alert=outcome.kind in ("armed", "refused", "invalid", "late"),
            )
        elif outcome.kind not in ("accepted", "duplicate"):
            self._send(text.clip(words, text.LIMIT))

    def _open_topic(self) -> Deliver:
        message_id: str | None = None
        level = ""

        def deliver(notice: Notice) -> None:
            nonlocal message_id, level
            words = self._redact(text.notice(notice))
            if message_id is not None and notice.level == level:
                try:
                    return self._edit(message_id, words)
                except ChannelError as error:  # unless it will pass, the message was deleted
                    if error.retry:
                        raise
            # An edit makes no sound, and a change to success or failure should.
            message_id, level = self._send(words), notice.level
            return self._photos.add(notice.context)

        return deliver

    def _learn_name(self) -> None:
        """Before any reply is read, to tell a mention of this bot from one of another."""
        self._me = self._me or self._bot.call("getMe")

    def _read(self) -> list[Message]:
        updates = self._updates.read()
        if not self._me:  # nothing has been asked yet, so these answer nothing
            return []
        return list(
            filter(None, (message_in(each, at, self._to, self._me) for at, each in updates))
        )

    def _is_deleted(self, message: Message) -> bool:
        return message.tap is None and self._bot.is_deleted(self._to.chat, int(message.id))

    def _rewind(self, note: Note) -> None:
        self._learn_name()
        self._updates.rewind()

    def _pause(self, age: float, is_open: bool) -> float:
        return 0.2 if is_open else 1.0  # only a folder is read

    def _rest(self) -> None:
        self._updates.stop()

    def _trouble(self) -> str | None:
        problem = self._updates.problem
        return super()._trouble() or (problem and f"replies cannot be read: {problem}")

    def _follows(self, message: Message, note: Note, named: bool) -> bool:
        """A chat's messages are numbered in order, whenever they are fetched."""
        if note.message_id is None:
            return False
        return message.tap is not None or int(message.id) > int(note.message_id)
