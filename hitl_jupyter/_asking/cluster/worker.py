"""A worker's side: it hands its question to the notebook that started the work, and waits."""

import contextlib
import json
import os
import socket
import sys
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ..._core.errors import HitlError, UsageError
from ..._core.model import Json, Question, Resolution, State
from ..._desk.ticket import Ticket
from ..._log.layout import RunFolder
from ..._util import waits
from ..asked import AskedQuestion
from ..context import attach
from ..environment import Environment
from ..front import Front
from ..request import Request
from ..run import Run
from . import wire
from .host import ADDRESS

# Gets each message from the notebook, and None if the notebook has gone.
Listener = Callable[[Json], None]


class Connection(Protocol):
    def open(self, listener: Listener) -> None: ...
    def send(self, message: Json) -> None: ...
    def close(self) -> None: ...


def connect_to_notebook() -> Connection | None:
    if sys.platform == "win32":  # which has no such sockets
        return None
    # Any child inherits the address, but a script that a cell starts is a run of its own.
    multiprocessing, address = sys.modules.get("multiprocessing"), os.environ.get(ADDRESS)
    if not (address and multiprocessing and multiprocessing.parent_process()):
        return None
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(address)
    except OSError:  # the notebook has gone, so this process asks for itself
        connection.close()
        return None
    return _SocketConnection(connection)


class _SocketConnection:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def open(self, listener: Listener) -> None:
        threading.Thread(target=self._read, args=[listener], name="hitl-host", daemon=True).start()

    def send(self, message: Json) -> None:
        with contextlib.suppress(OSError):  # the reader tells of it
            self._connection.sendall(json.dumps(message).encode() + b"\n")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _read(self, listener: Listener) -> None:
        lines = self._connection.makefile("rb")
        with self._connection, lines, contextlib.suppress(OSError, ValueError):
            for line in lines:
                listener(json.loads(line))
        listener(None)


class WorkerQuestion(AskedQuestion):
    """The notebook shows it, logs it and counts its streak."""

    def __init__(
        self,
        env: Environment,
        front: Front,
        run: Run,
        request: Request,
        context: object,
        notebook: Connection,
    ) -> None:
        super().__init__(env, front, run, request)
        redact = env.redactor()
        question = request.question(Question("", "", "", "", time.time()), redact)
        self._message = wire.asking(attach(question, request, context, redact), request)
        self._notebook, self.folder = notebook, RunFolder(Path())
        self.ticket = Ticket(State(question, None), [], lambda: None)

    def record_default_used(self) -> None:
        self._notebook.send({"used": True})

    def record_action(self, backup: str | None, not_run: str | None) -> None:
        self._notebook.send({"acted": [backup, not_run]})

    def _send(self) -> None:
        # The connection stays open for corrections, for as long as the caller holds the question.
        held, notebook = weakref.ref(self), self._notebook
        weakref.finalize(self, notebook.close)
        notebook.open(lambda message: None if (me := held()) is None else me._received(message))
        notebook.send(self._message)
        self._message = None
        waits.result(self.ticket.posted)

    def _withdraw(self, reason: str) -> None:
        self._notebook.send({"cancel": reason})

    def _received(self, message: Json) -> None:
        ticket = self.ticket
        if message is None or "error" in message:
            gone = "The notebook that started this work has gone."
            problem = message["error"] if message else gone
            kind = UsageError if message and message["kind"] == "UsageError" else HitlError
            if not ticket.posted.done():
                ticket.posted.set_exception(kind(problem))
            ticket.conclude(Resolution("cancelled", time.time(), reasoning=problem))
            return
        if "read" in message:
            self._read(message["read"])
            return
        state = wire.state_in(message, ticket.state)
        self.folder = RunFolder(Path(message["folder"]))
        ticket.state = replace(state, decision=ticket.state.decision)
        if state.decision is not None:
            ticket.conclude(state.decision)
        ticket.watch(ticket.state)
        if not ticket.posted.done():
            ticket.posted.set_result(None)

    def _read(self, text: str) -> None:
        try:
            self._notebook.send({"read": text, "value": self._values.parse(text)})
        except ValueError as why:
            self._notebook.send({"read": text, "refused": str(why)})
