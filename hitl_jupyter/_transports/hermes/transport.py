"""Hermes: its command sends, and its MCP server reads the conversation, which names no sender.

Its events are not used: they replay old messages, and miss new ones.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..._channels.chat.buttons import Rows
from ..._channels.chat.harness import Address, disarm, examined
from ..._channels.chat.mcp_client import Client
from ..._channels.chat.message import Message
from ..._channels.chat.program import Program
from ..._channels.chat.sent import SentQuestion
from ..._channels.chat.text_chat import TextChat
from ..._core.errors import UsageError
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util.files import digest
from ..check import Check, attempt
from ..command import CommandTransport, ask_address
from ..job import Job, Values
from . import HermesSettings

_QUOTE = re.compile(r'\[Replying to[^:\]]*: "(.*)"\]\n\n', re.DOTALL)
# Our question's first line has its id in brackets, and its outcome starts with it.
_OURS = re.compile(r"(?:[^\n()]{1,30}\()?([a-z0-9]{5}-\d+)\\?[):]")
_NO_SENDER = "Hermes does not tell who replies, so it cannot settle what must be answered"


class Hermes(TextChat):
    name = "hermes"
    knows_sender = False
    has_other_talk = True

    def __init__(
        self, program: Program, address: Address, folder: Path, redact: Callable[[str], str]
    ) -> None:
        super().__init__(folder, (), redact)
        self._program, self._address = program, address
        self._server = Client(program, ("mcp", "serve"), "Install hermes-agent[mcp], and run that")
        self._session: str | None = None
        self._newest = 0

    def probe(self) -> str:
        try:
            self.read()
        finally:
            self.rest()
        return f"Hermes has a direct conversation with {self._address}"

    def send(self, words: str, rows: Rows) -> str | None:
        arguments = "send", "--to", str(self._address), "--file", "-", "--json"
        advice = "Check the target against: hermes send --list"
        sent = self._program.run(*arguments, stdin=disarm(words), advice=advice)
        return str(sent["message_id"]) if sent.get("message_id") else None

    def read(self) -> list[Message]:
        session, self._session = self._session or self._find_session(), None
        rows = self._server.call("messages_read", session_key=session, limit=50)["messages"]
        self._session = session
        fresh = [row for row in rows if int(row["id"]) > self._newest]
        self._newest = max([self._newest, *(int(row["id"]) for row in fresh)])
        return [_message(row) for row in fresh if row.get("role") == "user"]

    def rewind(self, question: SentQuestion) -> None:
        self._newest = 0

    def rest(self) -> None:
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
        cause = f"Hermes has no conversation with {self._address} yet"
        raise ChannelError(f"{cause}. Send its bot a message there")


def _message(row: dict[str, Json]) -> Message:
    text, about, quoted = str(row["content"]), None, None
    if quote := _QUOTE.match(text):
        ours = _OURS.match(quote[1])
        # A message that quotes anything else is a response to that, and not a bare reply.
        text, about, quoted = text[quote.end() :], ours[1] if ours else None, "other"
    written = row.get("timestamp")
    at = float(written) if isinstance(written, int | float) else 0.0
    # An edit is a new row with the first one's time, so the time tells which message it is.
    name, edit = (str(at), int(row["id"])) if at else (str(row["id"]), 0)
    return examined(Message(name, text.strip(), None, at, quoted, about, edit=edit))


class Transport(CommandTransport[HermesSettings]):
    label = "Hermes"
    command_setting = "hermes_command"

    def channel(self) -> Hermes:
        program, address = self.installed(), Address.parse(self.settings.target)
        return Hermes(program, address, self.folder / digest(str(address)), self.redactor)

    def set_up(self, job: Job[HermesSettings]) -> Values:
        command, address = self.command_to_save(), ask_address(job)
        if job.allowed:
            raise UsageError("Hermes does not tell who replies, so it cannot honour --allow.")
        job.talk.say(f"{_NO_SENDER}.")
        return {"target": str(address), **command}

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield attempt("replies", self.channel().probe)
        fix = "Answer those with hitl answer, or in the notebook"
        yield Check("sender", "warn", _NO_SENDER, fix)
