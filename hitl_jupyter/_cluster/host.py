"""The notebook's side: it asks its workers' questions with its own dialog, log and phone."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from concurrent.futures import TimeoutError as FutureTimeout
from pathlib import Path
from typing import TYPE_CHECKING

from .._core.errors import HitlError

if TYPE_CHECKING:
    from .._core.model import Json
    from .._pending import Pending

ADDRESS = "HITL_NOTEBOOK_SOCKET"
_READING = 1.5  # the desk waits meanwhile, and a chat service wants its response within 3 s


@functools.cache
def _post_office() -> Executor:
    """One thread, so that messages keep their order."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "hitl-workers")


class Guest:
    """One worker's question."""

    def __init__(self, send: Callable[[Json], None]) -> None:
        self._deliver = send
        self._pending: Pending | None = None
        self._readings: dict[str, Future[Json]] = {}
        self._receiver = threading.current_thread()

    def _send(self, message: Json) -> None:
        # Not on the desk's thread, which a stopped worker would then hold up.
        def deliver() -> None:
            with contextlib.suppress(Exception):  # a worker that has gone needs no answer
                self._deliver(message)

        with contextlib.suppress(RuntimeError):  # at exit, the closing line tells the worker
            _post_office().submit(deliver)

    def _read(self, text: str) -> Json:
        # An earlier run's correction is read on the thread that would bring the response.
        if threading.current_thread() is self._receiver:
            return text
        # One that was too slow is kept, so that the same text can pass when it is sent again.
        if text not in self._readings:
            self._readings[text] = Future()
            self._send({"read": text})
        try:
            result = self._readings[text].result(_READING)
        except FutureTimeout:
            raise ValueError("the worker is still checking it. Send it again") from None
        del self._readings[text]
        if "refused" in result:
            raise ValueError(result["refused"])
        return result["value"]

    def received(self, message: Json) -> None:
        from .._pending import Pending
        from . import wire

        if "ask" in message:
            try:
                self._pending = Pending(*wire.request_in(message, self._read))
            except HitlError as error:
                self._send({"error": str(error), "kind": type(error).__name__})
                return
            self._pending._observe(lambda state, folder: self._send(wire.news(state, folder)))
        elif "read" in message:
            if reading := self._readings.get(message["read"]):
                reading.set_result(message)
        elif "used" in message and self._pending is not None:
            self._pending._asking.use_default()
        elif "acted" in message and self._pending is not None:
            self._pending._asking.acted(*message["acted"])
        elif self._pending is not None:
            self._pending._cancel(str(message["cancel"]))


class Door:
    """A socket that child processes find through their environment. Only this user can open it."""

    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="hitl-")
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(address := str(Path(self._folder, "door")))
        self._listener.listen(128)
        self._connections: set[socket.socket] = set()
        os.environ[ADDRESS] = address
        os.register_at_fork(after_in_child=self._let_go)
        threading.Thread(target=self._accept, name="hitl-door", daemon=True).start()

    def close(self) -> None:
        os.environ.pop(ADDRESS, None)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _let_go(self) -> None:
        """Were a child to hold these, no worker would notice the notebook's death."""
        for each in [self._listener, *self._connections]:
            if (descriptor := each.detach()) >= 0:
                os.close(descriptor)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        def send(message: Json) -> None:
            connection.sendall(json.dumps(message).encode() + b"\n")

        guest = Guest(send)
        with (
            connection,
            contextlib.suppress(OSError, ValueError),
            connection.makefile("rb") as lines,
        ):
            for line in lines:
                guest.received(json.loads(line))
        self._connections.discard(connection)
        guest.received({"cancel": "The worker that asked has ended."})
