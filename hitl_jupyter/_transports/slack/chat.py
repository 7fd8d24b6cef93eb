"""Sends, updates and hears Slack messages."""

from __future__ import annotations

import functools
import html
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ...channels import ChannelError, Chat, Figure, Message, Post
from . import blocks, manifest
from .api import Api
from .incoming import message_in, tap_in

if TYPE_CHECKING:
    from .connection import Connection

_PERSON, _GROUP = "[UW][A-Z0-9]{2,}", "[CG][A-Z0-9]{2,}"


class Slack(Chat):
    has_buttons = has_forms = has_ordered_ids = can_pair = True
    command_prefix = "!"  # Slack's client sends no message that starts with "/"
    setup_guide, setup_link = manifest.GUIDE, manifest.LINK

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._target, self._api = settings["SLACK_CHANNEL"], Api(settings)
        if not re.fullmatch(f"{_PERSON}|{_GROUP}|", self._target):
            raise ChannelError("set SLACK_CHANNEL to a member ID (U…) or a channel's ID (C…)")
        if not re.fullmatch(f"(?:{_PERSON}(?:,{_PERSON})*)?", settings["SLACK_ALLOWED_USERS"]):
            raise ChannelError("set SLACK_ALLOWED_USERS to member IDs (U…), not names")
        self.is_group = not re.fullmatch(_PERSON, self._target)
        self.allowed = () if self.is_group else (self._target,)
        self._direct: dict[str, str] = {}  # each person's chat with the bot
        self._connection: Connection | None = None

    def send(self, post: Post) -> str | None:
        to, content = post.reply_to, blocks.content(post)
        channel = self._channel(to.chat if to else self._target)
        if to and to.button is not None:  # only whoever tapped need see it
            self._api.call("chat_postEphemeral", channel=channel, user=to.sender, **content)
            return None
        content |= {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        thread = to and to.quoted
        sent = self._api.call("chat_postMessage", channel=channel, thread_ts=thread, **content)
        self.trouble = None
        for figure in post.figures:
            self._upload(figure, channel)
        return str(sent["ts"])

    def update(self, message_id: str, post: Post) -> None:
        channel = self._channel(self._target)
        self._api.call("chat_update", channel=channel, ts=message_id, **blocks.content(post))

    def listen(self, hear: Callable[[Message], None]) -> None:
        from .connection import Connection

        if not (self._connection and self._connection.is_connected()):
            self.rest()
            take = functools.partial(self._take, hear, self._bot["user_id"])
            self._connection = Connection(self._api, take)

    def rest(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def check(self) -> str:
        found = f"the bot @{self._bot['user']} is in the workspace {self._bot['team']}"
        self._api.call("conversations_history", channel=self._channel(self._target), limit=1)
        self._api.socket_url()  # connecting would draw a tap away from a run
        return f"{found}, and can reach {self._target}"

    @functools.cached_property
    def _bot(self) -> Any:
        return self._api.call("auth_test")

    def _channel(self, chat: str) -> str:
        if re.fullmatch(_PERSON, chat) and chat not in self._direct:
            self._direct[chat] = self._api.call("conversations_open", users=chat)["channel"]["id"]
        return self._direct.get(chat, chat)

    def _upload(self, figure: Figure, channel: str) -> None:
        """A failure costs only the figure, since the text has arrived."""
        name = f"figure.{figure.mime.rpartition('/')[2]}"
        file = {"file": figure.content, "filename": name}
        title = html.escape(figure.title[:200], quote=False) or name
        try:
            self._api.call("files_upload_v2", channel=channel, title=title, **file)
        except ChannelError as error:
            cause = str(error).removesuffix(". It will be tried again")
            self.trouble = f"a figure was not sent: {cause}"

    def _take(self, hear: Callable[[Message], None], bot: str, envelope: dict[str, Any]) -> None:
        payload = envelope["payload"]
        if envelope["type"] == "interactive":
            message = tap_in(payload)
        else:
            message = message_in(payload["event"], bot)
            if message and envelope.get("retry_attempt") and not self._stands(payload["event"]):
                return
        if message:
            hear(message)

    def _stands(self, event: dict[str, Any]) -> bool:
        """Slack repeats an event minutes later, and by then its writer may have taken it back."""
        if event.get("subtype") == "message_deleted":
            return True
        item = event.get("message", event)
        try:
            now = self._api.call("conversations_replies", channel=event["channel"], ts=item["ts"])
        except ChannelError:
            return False
        return any((m["ts"], m.get("text")) == (item["ts"], item["text"]) for m in now["messages"])
