"""Hermes: its command sends, and its MCP server reads the conversation, which names no sender.

Its events are not used: they replay old messages, and miss new ones.
"""

import re
from collections.abc import Callable
from pathlib import Path

from .._core.model import Json
from .._core.protocols import ChannelError
from .chat import harness
from .chat.board import Note
from .chat.channel import Chat
from .chat.mcp_client import Client
from .chat.message import Message
from .chat.program import Program

_QUOTE = re.compile(r'\[Replying to[^:\]]*: "(.*)"\]\n\n', re.DOTALL)
# Our question's first line has its id in brackets, and its outcome starts with it.
_OURS = re.compile(r"(?:[^\n()]{1,30}\()?([a-z0-9]{5}-\d+)\\?[):]")


class Hermes(Chat):
    name = "hermes"
    knows_sender = False
    has_other_talk = True

    def __init__(
        self, program: Program, address: harness.Address, folder: Path, redact: Callable[[str], str]
    ) -> None:
        super().__init__(folder, (), redact)
        self._program, self._address = program, address
        self._server = Client(program, ("mcp", "serve"), "Install hermes-agent[mcp], and run that")
        self._session: str | None = None
        self._newest = 0

    def probe(self) -> str:
        try:
            self._read()
        finally:
            self._rest()
        return f"Hermes has a direct conversation with {self._address}"

    def _send(self, words: str) -> str | None:
        sent = self._program.run(
            *("send", "--to", str(self._address), "--file", "-", "--json"),
            stdin=harness.disarm(words),
            advice="Check the target against: hermes send --list",
        )
        return str(sent["message_id"]) if sent.get("message_id") else None

    def _read(self) -> list[Message]:
        session, self._session = self._session or self._find_session(), None
        rows = self._server.call("messages_read", session_key=session, limit=50)["messages"]
        self._session = session
        fresh = [row for row in rows if int(row["id"]) > self._newest]
        self._newest = max([self._newest, *(int(row["id"]) for row in fresh)])
        return [_message(row) for row in fresh if row.get("role") == "user"]

    def _rewind(self, note: Note) -> None:
        self._newest = 0

    def _rest(self) -> None:
        self._server.close()

    def _find_session(self) -> str:
        listed = self._server.call("conversations_list", platform=self._address.platform, limit=200)
        for row in listed.get("conversations") or ():
            found = self._server.call("conversation_get", session_key=row["session_key"])
            chat = ":".join(str(found[key]) for key in ("chat_id", "thread_id") if found.get(key))
            if chat != self._address.chat:
                continue
            if found.get("chat_type") != "dm":
                raise ChannelError(
                    "a group takes no answers, since Hermes does not tell who wrote them. "
                    "Set target.id to a direct chat"
                )
            return str(row["session_key"])
        raise ChannelError(
            f"Hermes has no conversation with {self._address} yet. Send its bot a message there"
        )


def _message(row: dict[str, Json]) -> Message:
    text, about, quoted = str(row["content"]), None, None
    if quote := _QUOTE.match(text):
        ours = _OURS.match(quote[1])
        # A quote of anything else answers that, and is no bare reply.
        text, about, quoted = text[quote.end() :], ours[1] if ours else None, "other"
    written = row.get("timestamp")
    at = float(written) if isinstance(written, int | float) else 0.0
    # An edit is a new row with the first one's time, so the time tells which message it is.
    name, edit = (str(at), int(row["id"])) if at else (str(row["id"]), 0)
    return harness.examined(Message(name, text.strip(), None, at, quoted, about, edit=edit))
