"""The notebook's side: it asks its workers' questions with its own dialog, log and phone."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent import futures
from pathlib import Path
from typing import TYPE_CHECKING

from ..._core.errors import HitlError

if TYPE_CHECKING:
    from ..._core.model import Json
    from ..asked import AskedQuestion
    from ..request import Request

Submit = Callable[["Request", object], "AskedQuestion"]
ADDRESS = "HITL_NOTEBOOK_SOCKET"
_READING = 1.5  # the desk waits meanwhile, and a chat service wants its response within 3 s


@functools.cache
def _sender() -> futures.Executor:
    """One thread, so that messages keep their order."""
    return futures.ThreadPoolExecutor(1, "hitl-workers")


class WorkerProxy:
    """Asks one question for a worker, and sends back what comes of it."""

    def __init__(self, submit: Submit, send: Callable[[Json], None]) -> None:
        self._submit, self._deliver = submit, send
        self._question: AskedQuestion | None = None
        self._readings: dict[str, futures.Future[Json]] = {}
        self._receiver = threading.current_thread()

    def _send(self, message: Json) -> None:
        # Not on the desk's thread, which a stopped worker would then hold up.
        def deliver() -> None:
            with contextlib.suppress(Exception):  # a worker that has gone needs no answer
                self._deliver(message)

        with contextlib.suppress(RuntimeError):  # at exit, the worker sees its connection close
            _sender().submit(deliver)

    def _read(self, text: str) -> Json:
        """Have the worker parse typed text with the caller's own type."""
        # This thread brings the worker's response, so it cannot wait for one. It gets here only
        # with the text of an earlier run's correction.
        if threading.current_thread() is self._receiver:
            return text
        # One that was too slow is kept, so that the same text can pass when it is sent again.
        if text not in self._readings:
            self._readings[text] = futures.Future()
            self._send({"read": text})
        try:
            result = self._readings[text].result(_READING)
        except futures.TimeoutError:
            raise ValueError("the worker is still checking it. Send it again") from None
        del self._readings[text]
        if "refused" in result:
            raise ValueError(result["refused"])
        return result["value"]

    def received(self, message: Json) -> None:
        from . import wire

        if "ask" in message:
            try:
                asked = self._question = self._submit(*wire.request_in(message, self._read))
            except HitlError as error:
                self._send({"error": str(error), "kind": type(error).__name__})
                return
            folder = str(asked.folder.path)
            asked.observe(lambda state: self._send(wire.news(state, folder)))
        elif "read" in message:
            if reading := self._readings.get(message["read"]):
                reading.set_result(message)
        elif self._question is None:
            return
        elif "used" in message:
            self._question.record_default_used()
        elif "acted" in message:
            self._question.record_action(*message["acted"])
        else:
            self._question.cancel(str(message["cancel"]))


def _local_socket() -> socket.socket:
    if (family := getattr(socket, "AF_UNIX", None)) is None:
        raise OSError("Windows has no such sockets")
    return socket.socket(family)


class WorkerSocket:
    """A socket that child processes find through their environment. Only this user can open it."""

    def __init__(self, submit: Submit) -> None:
        """Raises OSError where there can be none, and then leaves nothing behind."""
        self._submit, self._listener = submit, _local_socket()
        self._folder = tempfile.mkdtemp(prefix="hitl-")
        try:
            self._listener.bind(address := str(Path(self._folder, "sock")))
        except OSError:  # such as a path that is too long
            self._listener.close()
            self.close()
            raise
        self._listener.listen(128)
        self._connections: set[socket.socket] = set()
        os.environ[ADDRESS] = address
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._close_in_child)
        threading.Thread(target=self._accept, name="hitl-socket", daemon=True).start()

    def close(self) -> None:
        os.environ.pop(ADDRESS, None)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _close_in_child(self) -> None:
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

        proxy = WorkerProxy(self._submit, send)
        lines = connection.makefile("rb")
        with connection, lines, contextlib.suppress(OSError, ValueError):
            for line in lines:
                proxy.received(json.loads(line))
        self._connections.discard(connection)
        proxy.received({"cancel": "The worker that asked has ended."})
