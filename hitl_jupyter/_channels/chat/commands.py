"""Commands that belong to no question, typed or tapped on a notice.

A process that serves some says so in a file. This user's other processes then leave those
messages to it, and pass on any that the service gave to them alone.
"""

import contextlib
import math
import os
import queue
import re
import threading
import time
from collections.abc import Iterator
from concurrent import futures
from dataclasses import dataclass, replace

from ..._core.model import COMMANDS, Command, Outcome
from ..._util import files, records
from . import buttons
from .message import Message, Response
from .seen import Seen
from .sent import LEASE, SentNotice
from .source import Source
from .words import say

CHECK_EVERY = 1.0  # seconds between looks for commands that were passed on
_PATIENCE = 1.8  # a phone waits three seconds for a word on its tap
_PURPOSE = "a command"
_COMMAND = re.compile(r"/([a-z][a-z0-9_-]*)(?:[.。!]|\s+(.*))?", re.IGNORECASE | re.DOTALL)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}


@dataclass(frozen=True)
class _Server:
    id: str
    names: tuple[str, ...]
    allowed: tuple[str, ...]
    target: str
    since: float


@dataclass(frozen=True)
class _PassedOn:
    command: Command
    respond_to: str  # a message's id


class Commands:
    """`poll` and `close` are for the channel's worker. Any thread may call the rest."""

    def __init__(self, chat: Source, seen: Seen) -> None:
        self._chat, self._seen = chat, seen
        self._folder = chat.folder and chat.folder / "commands"
        self._own: _Server | None = None
        self._next_renewal = 0.0
        self._late: queue.SimpleQueue[Response] = queue.SimpleQueue()
        # Held while a notice is being sent, whose buttons can be tapped before that call returns.
        self.sending = threading.RLock()
        self.last_activity = -math.inf  # reads are more frequent for a while after it

    @property
    def serving_since(self) -> float | None:
        return self._own.since if self._own else None

    def is_one(self, message: Message, *, questions_are_open: bool = False) -> bool:
        """A bare /stop or /more is a reply, and no command, while a question is open."""
        if message.button is not None:
            return message.button.startswith("/")  # see `buttons.data_for`
        if (typed := _parse(message.text)) is None or message.relayed:
            return False
        if f"/{typed.name}" in COMMANDS and not typed.arguments:
            is_named = message.question_id or self._chat.sent.by_message(message.quoted)
            if is_named or (questions_are_open and message.is_bare):
                return False
        return self._server(typed.name, message.target) is not None

    def run(self, message: Message) -> Response | None:
        chat, is_tap = self._chat, message.button is not None
        if message.quoted and self.sending.acquire(timeout=1.0):
            self.sending.release()
        notice, key = chat.sent.kept(message.quoted, SentNotice), f"command {message.id}"
        language = notice.language if notice else chat.language

        def refusal(word: str, once: str = key) -> Response | None:
            outcome = Outcome("refused" if word == "refused" else "invalid", say(language, word))
            return Response(message, outcome) if self._seen.claim(once) else None

        if message.quoted and not (notice or message.about or chat.sent.by_message(message.quoted)):
            # It may be about another machine's run, and must not act on one of ours.
            return refusal("other_machine") if is_tap else None
        text, target = message.text, message.target
        if is_tap and notice:
            text, target = buttons.command_in(message.button, notice.commands), notice.target
        typed = _parse(text)
        if typed is None or (server := self._server(typed.name, target)) is None:
            return refusal("not_served")
        is_ours = server is self._own
        if not (is_ours or message.is_pushed) or message.at < server.since:
            return None
        if not chat.is_allowed(message, server.allowed):
            # A stranger who types is told once, so that nobody can make the bot chatter.
            return refusal("refused", key if is_tap else f"{message.sender} commands")
        if message.is_for_others:
            return refusal("for_others", f"{key} for others")
        may_act = self._seen.may_serve(message.id, _PURPOSE) and not chat.is_deleted(message)
        if not (may_act and self._seen.claim(key)):
            return None
        self._seen.mark_served(message.id, _PURPOSE)
        command = replace(
            typed,
            channel=chat.name,
            responder=message.sender,
            anonymous=message.sender is None,
            at=message.written or message.at,
            id=chat.id_prefix + message.id,
            about=notice.key if notice else None,
            is_tap=is_tap,
        )
        passed = _PassedOn(command, message.quoted if is_tap and message.quoted else message.id)
        outcome = self._hand_in(passed) if is_ours else self._pass_on(passed, server, language)
        if is_tap:  # the phone waits for a word on every tap
            outcome = outcome or Outcome("forwarded", say(language, "command_received"))
        return Response(message, outcome) if outcome and (is_tap or outcome.message) else None

    def poll(self) -> Iterator[Response]:
        """Keep saying what is served, take what was passed on, and give the responses now due."""
        chat, sink = self._chat, self._chat.sink
        if not (names := tuple(sorted(sink.commands()))):
            self.close()
        elif self._own is None:
            self._next_renewal, since = 0.0, sink.commands_since() or sink.now()
            self._own = _Server(os.urandom(8).hex(), names, chat.allowed, chat.target, since)
        elif self._own.names != names:
            self._own, self._next_renewal = replace(self._own, names=names), 0.0
        if self._own and self._folder:
            if time.monotonic() >= self._next_renewal:
                self._next_renewal = time.monotonic() + LEASE / 6
                files.prune(self._folder, LEASE)
                with contextlib.suppress(OSError):
                    records.write(self._folder / f"{self._own.id}.server", self._own)
            for path in sorted(self._folder.glob(f"{self._own.id}.*.command")):
                passed = records.read(path, _PassedOn)
                files.remove(path)
                if passed and (outcome := self._hand_in(passed)):
                    self._respond_later(passed, outcome)
        while not self._late.empty():
            yield self._late.get()

    def close(self) -> None:
        if self._own and self._folder:
            files.remove(self._folder / f"{self._own.id}.server")
        self._own = None

    def _server(self, name: str, target: str) -> _Server | None:
        """This process if it serves the command in that chat, else another that does."""
        servers = [self._own]
        for path in self._folder.glob("*.server") if self._folder else ():
            with contextlib.suppress(OSError):
                if path.stat().st_mtime + LEASE > time.time():
                    servers.append(records.read(path, _Server))
        return next((s for s in servers if s and name in s.names and s.target == target), None)

    def _hand_in(self, passed: _PassedOn) -> Outcome | None:
        """None if the handler is slow. Its outcome is then sent when it comes."""
        sink = self._chat.sink
        self.last_activity, future = sink.now(), sink.command(passed.command)
        try:
            return future.result(_PATIENCE)
        except futures.TimeoutError:
            future.add_done_callback(lambda done: self._respond_later(passed, done.result()))
            return None

    def _pass_on(self, passed: _PassedOn, server: _Server, language: str) -> Outcome | None:
        assert self._folder is not None
        try:
            records.write(self._folder / f"{server.id}.{time.time_ns()}.command", passed)
        except OSError:
            return Outcome("invalid", say(language, "not_served"))
        return None

    def _respond_later(self, passed: _PassedOn, outcome: Outcome) -> None:
        if outcome.message:
            command = passed.command
            message = Message(passed.respond_to, "", command.responder, command.at or 0.0)
            self._late.put(Response(message, outcome, command.id or ""))
            self._chat.sink.wake()


def _parse(text: str) -> Command | None:
    if not text.startswith(("/", "／")):
        return None
    found = _COMMAND.fullmatch(text.translate(_FULL_WIDTH).strip())
    return Command(found[1].lower(), found[2] or "") if found else None
