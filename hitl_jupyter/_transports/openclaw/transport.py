"""OpenClaw: its command sends, and its MCP server tells of replies."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from ..._channels.chat.buttons import Rows
from ..._channels.chat.harness import Address, disarm, examined
from ..._channels.chat.mcp_client import Client
from ..._channels.chat.message import Message
from ..._channels.chat.program import Program
from ..._channels.chat.sent import SentNotice
from ..._channels.chat.text_chat import TextChat
from ..._core.model import Json
from ..._util.files import digest
from ..check import Check, attempt
from ..command import CommandTransport, ask_address, ask_allowed
from ..job import Job, Values
from . import OpenClawSettings

_ADVICE = "Check the target, and that the gateway runs: openclaw gateway status"
_GROUP = re.compile(r"-|oc_|(?:chat|channel|group|room):|.*@g\.us$")
_PAGE = 200


class OpenClaw(TextChat):
    name = "openclaw"
    has_other_talk = True

    def __init__(
        self,
        program: Program,
        address: Address,
        allowlist: tuple[str, ...],
        folder: Path,
        redact: Callable[[str], str],
    ) -> None:
        super().__init__(folder, allowlist or self.person_in(address), redact)
        self.is_group = not self.person_in(address)
        self._program, self._address, self._cursor = program, address, 0
        self._sent_ids: deque[str] = deque(maxlen=_PAGE)
        self._server = Client(program, ("mcp", "serve", "--claude-channel-mode", "off"), _ADVICE)

    @staticmethod
    def person_in(address: Address) -> tuple[str, ...]:
        """The one person of a direct chat. A group has none."""
        return () if _GROUP.match(address.chat) else (_bare(address.chat),)

    def probe(self) -> str:
        try:
            self._server.call("conversations_list", limit=1)
        finally:
            self.rest()
        return "OpenClaw's gateway responds"

    def send(self, words: str, rows: Rows) -> str | None:
        to = ("--channel", self._address.platform, "--target", self._address.chat)
        body = ("--message", disarm(words), "--json")
        sent = self._program.run("message", "send", *to, *body, advice=_ADVICE)
        if not sent.get("messageId"):
            return None
        self._sent_ids.append(str(sent["messageId"]))
        return self._sent_ids[-1]

    def read(self) -> list[Message]:
        if not self._server.is_running:
            # Events are live only, and this call returns once the server is subscribed to them.
            self._cursor = 0
            self._server.call("conversations_list", limit=1)
        page = self._server.call("events_poll", after_cursor=self._cursor, limit=_PAGE)
        self._cursor = page.get("next_cursor", self._cursor)
        return list(filter(None, map(self._message, page.get("events") or ())))

    def rest(self) -> None:
        self._server.close()

    def _message(self, event: dict[str, Json]) -> Message | None:
        where = event.get("conversation") or {}
        here = self._address.platform, _bare(self._address.chat)
        if event.get("role") != "user" or (where.get("channel"), _bare(where.get("to"))) != here:
            return None
        raw = (event.get("raw") or {}).get("message") or {}
        details = raw.get("__openclaw") or {}
        # Direct chats share one conversation with heartbeats and the web chat, so a message
        # that has no sender may be anyone's.
        if not details.get("senderId"):
            return None
        quoted = (details.get("transport") or {}).get("replyToId")
        message = Message(
            str(event.get("messageId") or f"{event['cursor']} {time.time()}"),
            str(event.get("text") or "").strip(),
            str(details["senderId"]),
            _written(raw.get("timestamp")),
            quoted=str(quoted) if quoted else None,
            sender_name=details.get("senderName"),
            is_for_others=self.is_group and bool(quoted) and not self._is_ours(str(quoted)),
        )
        return examined(message)

    def _is_ours(self, message_id: str) -> bool:
        known = self.sent.kept(message_id, SentNotice) or self.sent.by_message(message_id)
        return known is not None or message_id in self._sent_ids


def _written(milliseconds: object) -> float:
    """The time is the platform's own, and Telegram's is cut to the second."""
    if not isinstance(milliseconds, int | float):
        return time.time()
    return min(time.time(), milliseconds / 1000 + (0 if milliseconds % 1000 else 1))


def _bare(target: object) -> str:
    """OpenClaw writes one chat as 123, user:123 or telegram:123."""
    return re.sub(r"^(?:[a-z]+:)+", "", str(target))


class Transport(CommandTransport[OpenClawSettings]):
    label = "OpenClaw"
    command_setting = "openclaw_command"

    def channel(self) -> OpenClaw:
        program, address = self.installed(), Address.parse(self.settings.target)
        folder = self.folder / digest(str(address))
        return OpenClaw(program, address, self.settings.allowed_users, folder, self.redactor)

    def set_up(self, job: Job[OpenClawSettings]) -> Values:
        command, address = self.command_to_save(), ask_address(job)
        allowed = ask_allowed(job, OpenClaw.person_in(address))
        return {"target": str(address), **command, "allowed_users": allowed}

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield attempt("replies", self.channel().probe)
