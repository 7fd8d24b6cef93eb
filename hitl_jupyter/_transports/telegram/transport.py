"""Builds, sets up and checks the channel of a Telegram bot."""

import contextlib
import re
from collections.abc import Iterator

from ..._core.errors import UsageError
from ..._core.protocols import ChannelError
from ..base import BaseTransport
from ..check import Check, attempt
from ..job import Heard, Job, Values, pair
from . import TelegramSettings
from .api import Bot
from .channel import Telegram
from .incoming import ANONYMOUS, Place, sender_of
from .updates import Updates


class Transport(BaseTransport[TelegramSettings]):
    label = "Telegram"
    secret = "TELEGRAM_BOT_TOKEN"

    def channel(self) -> Telegram:
        token, (chat, allowed) = self.settings.telegram_token, self.recipients()
        if not (token and chat):
            raise ChannelError("set TELEGRAM_BOT_TOKEN and TELEGRAM_CHAT_ID, or run: hitl setup")
        if (place := _place(chat, allowed)) is None:
            raise ChannelError(
                "TELEGRAM_CHAT_ID and TELEGRAM_ALLOWED_USERS take numbers, not names. "
                "To find them, run: hitl setup telegram"
            )
        bot = Bot(self.settings.telegram_api_url, token)
        return Telegram(bot, place, allowed, self.folder, self.redactor)

    def recipients(self) -> tuple[str | None, tuple[str, ...]]:
        return self.settings.telegram_chat_id, self.settings.telegram_allowed_users

    def set_up(self, job: Job[TelegramSettings]) -> Values:
        if (place := _place(job.target or "0", job.allowed)) is None:
            rule = "On Telegram, --target and --allow take numbers."
            raise UsageError(f"{rule} Leave them out to pair.")
        token = job.secret("The bot's token, from @BotFather", "telegram_token")
        url, chat = job.settings.telegram_api_url, job.target
        allowed = job.allowed or ((place.chat,) if chat and not place.is_group else ())
        with contextlib.closing(Bot(url, token)) as bot:
            job.talk.say(f"The bot is https://t.me/{bot.call('getMe')['username']}")
            if not (chat and allowed):
                heard = _pair(job, Updates(bot, self.folder))
                chat, allowed = chat or heard.target, allowed or (heard.sender,)
            bot.call("getChat", chat_id=chat.partition("/")[0])
        return {
            "telegram_token": token,
            "telegram_chat_id": chat,
            "telegram_allowed_users": allowed,
            "telegram_api_url": url if "telegram_api_url" in job.settings.sources else None,
        }

    def checks(self) -> Iterator[Check]:
        yield attempt("credentials", self.channel().probe)


def _place(chat: str, allowed: tuple[str, ...]) -> Place | None:
    """None unless the chat and the people are all given by number."""
    return Place.parse(chat) if all(re.fullmatch(r"-?[0-9]+", name) for name in allowed) else None


def _pair(job: Job[TelegramSettings], updates: Updates) -> Heard:
    def read() -> Iterator[Heard]:
        for update in (fetched.update for fetched in updates.read()):
            message = update.get("message") or update.get("edited_message") or {}
            sender = sender_of(message) if message.get("text", "/start") != "/start" else None
            if sender == ANONYMOUS:
                job.talk.say("An anonymous message was ignored. Send the code as yourself.")
            elif sender:
                yield Heard(message["text"], sender, str(Place.of(message)))
        if "409" in (problem := updates.problem or ""):
            raise ChannelError(problem)

    try:
        advice = "In a group, send it as a command: /start and then the code"
        return pair(job.talk, read, job.wait, advice)
    finally:
        updates.stop()
