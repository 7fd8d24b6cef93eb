"""OpenClaw: its command sends, and its MCP server tells of replies."""

import re
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from .._core.model import Json
from .chat import harness
from .chat.channel import Chat
from .chat.mcp_client import Client
from .chat.message import Message
from .chat.program import Program

_ADVICE = "Check the target, and that the gateway runs: openclaw gateway status"
_GROUP = re.compile(r"-|oc_|(?:chat|channel|group|room):|.*@g\.us$")
_PAGE = 200


class OpenClaw(Chat):
    name = "openclaw"
    has_other_talk = True

    def __init__(
        self,
        program: Program,
        address: harness.Address,
        allowlist: tuple[str, ...],
        folder: Path,
        redact: Callable[[str], str],
    ) -> None:
        super().__init__(folder, allowlist or self.person_in(address), redact)
        self.is_group = not self.person_in(address)
        self._program, self._address, self._cursor = program, address, 0
        self._sent: deque[str] = deque(maxlen=_PAGE)
        self._server = Client(program, ("mcp", "serve", "--claude-channel-mode", "off"), _ADVICE)

    @staticmethod
    def person_in(address: harness.Address) -> tuple[str, ...]:
        """The one person of a direct chat. A group has none."""
        return () if _GROUP.match(address.chat) else (_bare(address.chat),)

    def probe(self) -> str:
        try:
            self._server.call("conversations_list", limit=1)
        finally:
            self._rest()
        return "OpenClaw's gateway responds"

    def _send(self, words: str) -> str | None:
        to = ("--channel", self._address.platform, "--target", self._address.chat)
        body = ("--message", harness.disarm(words), "--json")
        sent = self._program.run("message", "send", *to, *body, advice=_ADVICE)
        if not sent.get("messageId"):
            return None
        self._sent.append(str(sent["messageId"]))
        return self._sent[-1]

    def _read(self) -> list[Message]:
        if not self._server.is_running:
            # Events are live only, and this call returns once the server is subscribed to them.
            self._cursor = 0
            self._server.call("conversations_list", limit=1)
        page = self._server.call("events_poll", after_cursor=self._cursor, limit=_PAGE)
        self._cursor = page.get("next_cursor", self._cursor)
        return list(filter(None, map(self._message, page.get("events") or ())))

    def _rest(self) -> None:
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
            is_for_others=self.is_group and bool(quoted) and not self._is_ours(str(quoted)),
        )
        return harness.examined(message)

    def _is_ours(self, message_id: str) -> bool:
        notes = self._board.notes().values()
        return message_id in self._sent or any(note.message_id == message_id for note in notes)


def _written(milliseconds: object) -> float:
    """The time is the platform's own, and Telegram's is cut to the second."""
    if not isinstance(milliseconds, int | float):
        return time.time()
    return min(time.time(), milliseconds / 1000 + (0 if milliseconds % 1000 else 1))


def _bare(target: object) -> str:
    """OpenClaw writes one chat as 123, user:123 or telegram:123."""
    return re.sub(r"^(?:[a-z]+:)+", "", str(target))
