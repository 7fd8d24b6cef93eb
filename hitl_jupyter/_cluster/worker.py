"""A worker's side: it hands its question to the notebook that started the work, and waits."""

from __future__ import annotations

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
from typing import TYPE_CHECKING, Protocol

from .. import _context
from .._core.errors import HitlError, UsageError
from .._core.model import Decision, Json, Question, State
from .._desk.ticket import Ticket
from .._log.layout import RunFolder
from .._request import Request
from . import wire
from .host import ADDRESS

if TYPE_CHECKING:
    from .._wiring import Runtime

# Gets each message from the notebook, and None if the notebook has gone.
Listener = Callable[[Json], None]


class Line(Protocol):
    def open(self, listener: Listener) -> None: ...
    def send(self, message: Json) -> None: ...
    def close(self) -> None: ...


# Set by the Dask plugin, in a worker that a notebook has attached.
dask_line: Callable[[], Line] | None = None


def line_to_notebook() -> Line | None:
    if dask_line is not None:
        return dask_line()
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
    return _SocketLine(connection)


class _SocketLine:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def open(self, listener: Listener) -> None:
        threading.Thread(target=self._read, args=[listener], name="hitl-line", daemon=True).start()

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


class Delegation:
    """Stands where an `Asking` would."""

    is_repeat = False
    counts = False  # the notebook keeps the streaks

    def __init__(self, runtime: Runtime, request: Request, context: object, line: Line) -> None:
        redact = runtime.redactor()
        question = request.question(Question("", "", "", "", time.time()), redact)
        names = (name for option in request.options for name in (option.label, option.value))
        self._message = wire.asking(
            replace(question, context=_context.snapshot(context, redact, names)), request
        )
        self._line, self._request = line, request
        self.ticket = Ticket(State(question, None), [], lambda: None)
        self.folder = RunFolder(Path())
        self.cell_run: object = None

    def open(self) -> None:
        # The line stays open for corrections, for as long as the caller holds the question.
        held, line = weakref.ref(self), self._line
        weakref.finalize(self, line.close)
        line.open(lambda message: None if (me := held()) is None else me._received(message))
        line.send(self._message)
        self._message = None
        self.ticket.posted.result()

    def cancel(self, reason: str) -> None:
        self._line.send({"cancel": reason})

    def use_default(self) -> None:
        self._line.send({"used": True})

    def acted(self, backup: str | None, not_run: str | None) -> None:
        self._line.send({"acted": [backup, not_run]})

    def flush(self, timeout: float) -> None:
        """The notebook does the showing."""

    def _received(self, message: Json) -> None:
        ticket = self.ticket
        if message is None or "error" in message:
            problem = (
                message["error"] if message else "The notebook that started this work has gone."
            )
            kind = UsageError if message and message["kind"] == "UsageError" else HitlError
            if not ticket.posted.done():
                ticket.posted.set_exception(kind(problem))
            ticket.conclude(Decision("cancelled", time.time(), reasoning=problem))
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
            self._line.send({"read": text, "value": self._request.parse(text)})
        except ValueError as why:
            self._line.send({"read": text, "refused": str(why)})
