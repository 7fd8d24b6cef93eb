"""One message for each question, with buttons, edited as the question moves on."""

from collections.abc import Callable
from pathlib import Path

from ..._channels.chat import text
from ..._channels.chat.buttons import Rows
from ..._channels.chat.message import Message, Response
from ..._channels.chat.sent import ChatQuestion, SentQuestion
from ..._channels.chat.text_chat import TextChat
from ..._channels.chat.words import say
from ..._channels.notices import ChatNotice
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util import files
from .api import Bot
from .incoming import ANONYMOUS, Place, message_in
from .photos import Photos
from .updates import Updates


class Telegram(TextChat):
    name = "telegram"
    can_update = has_buttons = True
    notice_burst = 10
    untold = ("accepted", "duplicate")  # a review edits a message that may be far up the chat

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

    def send(self, words: str, rows: Rows) -> str:
        content = _content(words, rows) | ({"disable_notification": True} if self.is_silent else {})
        sent = self._bot.call("sendMessage", **self._to.parameters, **content)
        return str(sent["message_id"])

    def update(self, message_id: str, words: str, rows: Rows) -> None:
        where = {"chat_id": self._to.chat, "message_id": int(message_id)}
        self._bot.call("editMessageText", **where, **_content(words, rows))

    def read(self) -> list[Message]:
        if self.engine.is_listening:
            self._learn_name()
        updates = self._updates.read()
        if not self._me:  # nothing has been asked yet, so these answer nothing
            return []
        messages = (message_in(each.update, each.at, self._to, self._me) for each in updates)
        return list(filter(None, messages))

    def send_question(self, question: ChatQuestion) -> None:
        self._learn_name()
        super().send_question(question)
        if question.state.is_open and not question.state.question.private:
            self._photos.add(question.state.question.context)

    def show_notice(self, item: ChatNotice) -> None:
        before = item.message_id
        super().show_notice(item)
        if item.message_id != before:
            self._photos.add(item.notice.context)

    def respond(self, response: Response) -> None:
        message, outcome = response.to, response.outcome
        if message.button is not None:
            self._bot.call(
                "answerCallbackQuery",
                callback_query_id=message.id.removeprefix("tap "),
                text=text.fit(self.redact(outcome.message), 200),
                show_alert=outcome.kind in ("armed", "refused", "invalid", "late"),
            )
        elif message.sender == ANONYMOUS:
            self.send(say(self.language, "anonymous"), [])
        else:
            super().respond(response)

    def follows(self, message: Message, question: SentQuestion) -> bool:
        """A chat's messages are numbered in order, whenever they are fetched."""
        return message.button is not None or int(message.id) > int(question.message_id or 0)

    def is_deleted(self, message: Message) -> bool:
        return message.button is None and self._bot.is_deleted(self._to.chat, int(message.id))

    def trouble(self) -> str | None:
        problem = self._updates.problem
        return super().trouble() or (problem and f"replies cannot be read: {problem}")

    def pause(self, age: float, is_open: bool) -> float:
        return 0.2 if is_open else 1.0  # only a folder is read

    def rewind(self, question: SentQuestion) -> None:
        self._updates.rewind()

    def tick(self, final: bool) -> float:
        """An upload must not hold up the last read before a deadline."""
        return 0.0 if final else self._photos.send()

    def rest(self) -> None:
        self._updates.stop()

    def close(self) -> None:
        self.rest()
        self._photos.send()
        self._bot.close()

    def _learn_name(self) -> None:
        """Needed before any reply is read, to tell a mention of this bot from one of another."""
        self._me = self._me or self._bot.call("getMe")


def _content(words: str, rows: Rows) -> dict[str, Json]:
    """No parse_mode is given, so text stays text. A preview would fetch any link in it."""
    keys = [[{"text": key.label, "callback_data": key.data} for key in row] for row in rows]
    content: dict[str, Json] = {"text": words, "link_preview_options": {"is_disabled": True}}
    return content | {"reply_markup": {"inline_keyboard": keys}} if keys else content
