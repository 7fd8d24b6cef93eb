"""Telegram, through the Bot API."""

import re

from ..._config import Settings, parsers
from ..._config.spec import secret, setting
from ..._core.errors import UsageError
from ..entry import Entry


def _url(value: object, name: str) -> str:
    if not re.fullmatch(r"https?://\S+", url := parsers.text(value, name)):
        raise UsageError(f"{name} must be an address that starts with https:// or http://.")
    return url.rstrip("/")


class TelegramSettings(Settings):
    """
    telegram_chat_id: The Telegram chat's number, or CHAT/TOPIC in a forum.
    telegram_allowed_users: Whose answers count on Telegram, by user number.
    telegram_api_url: The Bot API's address.
    """

    telegram_token: str | None = secret("TELEGRAM_BOT_TOKEN")
    telegram_chat_id: str | None = setting(
        None, parsers.one_name, "telegram.chat_id", "TELEGRAM_CHAT_ID", "recipient"
    )
    telegram_allowed_users: tuple[str, ...] = setting(
        (), parsers.names, "telegram.allowed_users", "TELEGRAM_ALLOWED_USERS", "recipient"
    )
    telegram_api_url: str = setting(
        "https://api.telegram.org", _url, "telegram.api_url", "TELEGRAM_API_URL", "user"
    )


ENTRY = Entry(
    ("Telegram", "Telegram"),
    TelegramSettings,
    order=30,
    # A token alone may be another tool's.
    has_credentials=lambda settings: settings.telegram_token and settings.telegram_chat_id,
)
