"""One message for each question, with buttons, edited as the question moves on."""

import base64
import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..._core.model import Block, Json, Notice, Outcome, State
from ..._core.protocols import ChannelError
from .. import files
from ..chat import text
from ..chat.board import Note
from ..chat.channel import Chat
from ..chat.message import Message
from ..notices import Deliver
from . import keyboard
from .api import Bot
from .updates import Updates

_PHOTOS = 4
# No parse_mode is given, so text stays text. A preview would fetch any link in it.
_PLAIN = {"link_preview_options": {"is_disabled": True}}


class Telegram(Chat):
    name = "telegram"
    notice_burst = 10

    def __init__(
        self,
        bot: Bot,
        chat: str,
        allowlist: tuple[str, ...],
        root: Path,
        redact: Callable[[str], str],
    ) -> None:
        # A person's chat has that person's id, and a group's id is negative.
        self.has_other_talk = chat.startswith("-")
        allowed = allowlist or (() if self.has_other_talk else (chat,))
        super().__init__(root / files.digest(f"{bot.identity} {chat}"), allowed, redact)
        self._bot, self._to, self._updates = bot, chat, Updates(bot, root)

    def probe(self) -> str:
        try:
            name = self._bot.call("getMe")["username"]
            self._bot.call("getChat", chat_id=self._to)
            if self._bot.call("getWebhookInfo").get("url"):
                raise ChannelError("a webhook takes this bot's replies. Give hitl a bot of its own")
        finally:
            self._bot.close()
        return f"the bot @{name} knows the chat {self._to}"

    def close(self) -> None:
        super().close()
        with contextlib.suppress(ChannelError):
            # Nobody will hear a tap on Keep from now on. The text tells how else to review.
            for name, state in reversed(self._states.items()):
                if state.awaits_review and (message_id := self._board.own[name].message_id):
                    self._edit(message_id, self._text_of(state))
        self._bot.close()

    def _send(self, words: str, **more: Json) -> str | None:
        sent = self._bot.call("sendMessage", chat_id=self._to, text=words, **_PLAIN, **more)
        return str(sent["message_id"])

    def _edit(self, message_id: str | None, words: str, **more: Json) -> None:
        where = {"chat_id": self._to, "message_id": int(message_id or 0)}
        self._bot.call("editMessageText", **where, text=words, **_PLAIN, **more)

    def _ask(self, state: State) -> str | None:
        words, markup = self._drawing(state)
        message_id = self._send(words, reply_markup=markup)
        if state.is_open and not state.question.private:
            self._send_photos(state.question.context)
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
            return self._send_photos(notice.context)

        return deliver

    def _send_photos(self, context: Sequence[Block]) -> None:
        for block in [block for block in context if block.kind == "image"][:_PHOTOS]:
            with contextlib.suppress(ChannelError):  # the text has arrived, and says "(image)"
                self._bot.send_photo(self._to, base64.b64decode(block.text), block.mime)

    def _read(self) -> list[Message]:
        return list(filter(None, (self._message(*each) for each in self._updates.read())))

    def _rewind(self, note: Note) -> None:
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

    def _message(self, fetched: float, update: dict[str, Json]) -> Message | None:
        tap = update.get("callback_query")
        item = (tap or update).get("message") or {}
        sender = (tap or item).get("from") or {}
        if str(item.get("chat", {}).get("id")) != self._to or "id" not in sender:
            return None
        message = Message(str(item["message_id"]), "", str(sender["id"]), fetched)
        if tap is not None:
            reply = keyboard.reply_in(tap.get("data"), self.name)
            return replace(message, id=f"tap {tap['id']}", tap=reply) if reply else None
        # In a group, a command comes as /stop@the_bot.
        words = re.sub(r"^(/\w+)@\w+$", r"\1", str(item.get("text") or "").strip())
        if not words or words == "/start" or "forward_origin" in item:
            return None
        quoted = item.get("reply_to_message") or {}
        # In a forum, each message quotes its topic's first.
        quoted = {} if "forum_topic_created" in quoted else quoted
        # Its date is in whole seconds, on another clock, and matters when it was fetched late.
        at = min(fetched, item.get("date", fetched) + 5)
        return replace(message, text=words, at=at, quoted=str(quoted.get("message_id", "")) or None)
