"""Calls to the Bot API, with every failure in words that name its fix."""

import base64
import re
from typing import Any

from ..._channels.http import Http
from ..._core.model import Block, Json
from ..._core.protocols import ChannelError

LONG_POLL = 20
_QUICK = 1.0  # the timeout of a call that holds up a reply, whose deadline may be near
_FIXES = {
    401: "the bot's token was refused. Check TELEGRAM_BOT_TOKEN, or run: hitl setup --redo",
    403: "the bot may not write to this chat. Open the chat and press Start, or unblock the bot",
    404: "the bot was not found. Check TELEGRAM_BOT_TOKEN and TELEGRAM_API_URL",
}
_HARMLESS = ("message is not modified", "query is too old")


class Bot:
    """Any thread may use it."""

    def __init__(self, url: str, token: str) -> None:
        self.identity = f"{url} {token.partition(':')[0]}"
        self._base = f"{url}/bot{token}"
        self._http = Http()

    def call(self, method: str, **parameters: Json) -> Json:
        timeout = parameters.get("timeout", 0) + 10
        return self._post(method, json=parameters, timeout=timeout)

    def is_deleted(self, chat: str, message_id: int) -> bool:
        """Telegram reports no deletions, but the error from trying to edit the message tells."""
        where = {"chat_id": chat, "message_id": message_id}
        try:
            self._post("editMessageReplyMarkup", json=where, timeout=_QUICK)
        except ChannelError as error:
            return "message to edit not found" in str(error)
        return False

    def send_photo(self, where: dict[str, Json], figure: Block) -> None:
        form = {**where, "disable_notification": "true"}
        form |= {} if figure.option is None else {"caption": figure.title}
        photo = "figure", base64.b64decode(figure.text), figure.mime
        self._post("sendPhoto", data=form, files={"photo": photo})

    def close(self) -> None:
        self._http.close()

    def _post(self, method: str, **request: Any) -> Json:
        status, body = self._http.post(f"{self._base}/{method}", **request)
        if body.get("ok"):
            return body.get("result")
        detail = str(body.get("description") or f"HTTP {status}")[:200]
        if any(words in detail for words in _HARMLESS):
            return None
        raise _refusal(status, detail, body.get("parameters") or {})


def _refusal(status: int, detail: str, parameters: dict[str, Json]) -> ChannelError:
    if status == 429:
        after = float(parameters.get("retry_after") or 1)
        return ChannelError("too many messages. It will be tried again", retry=True, after=after)
    if status == 409:
        rival = "a webhook" if "webhook" in detail.lower() else "another program or machine"
        message = f"{rival} takes this bot's replies (409). Stop it, or give hitl a bot of its own"
        return ChannelError(message, retry=True, after=5)
    if status >= 500:
        return ChannelError(f"the service failed ({detail}). It will be tried again", retry=True)
    if moved := parameters.get("migrate_to_chat_id"):
        return ChannelError(f"the group has a new id. Set TELEGRAM_CHAT_ID to {moved}")
    if re.search("thread not found|TOPIC_(?:CLOSED|DELETED)", detail):
        return ChannelError("the topic is closed or gone. Check the end of TELEGRAM_CHAT_ID")
    if "chat not found" in detail:
        return ChannelError("the chat was not found. Press Start in it, and check TELEGRAM_CHAT_ID")
    return ChannelError(_FIXES.get(status, f"the call was refused ({detail}). Run: hitl doctor"))
