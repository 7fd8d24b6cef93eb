"""Answers chat commands on a thread of their own, so that no handler can delay a deadline."""

import logging
import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future

from .._core.model import Command, Outcome
from .._core.protocols import Channel
from .._core.words import say

Handler = Callable[[Command], Outcome]

_log = logging.getLogger("hitl_jupyter")


class Commands:
    """Any thread may call it. Handlers run one at a time, in the order that commands came."""

    def __init__(self) -> None:
        self._handlers: dict[Channel, dict[str, Handler]] = {}
        self._queue: queue.SimpleQueue[tuple[Handler, Command, Future[Outcome]] | None]
        self._queue = queue.SimpleQueue()
        self.since: float | None = None  # see `Sink.commands_since`
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def add(self, names: Iterable[str], handler: Handler, channels: Iterable[Channel]) -> None:
        handlers = dict.fromkeys(names, handler)
        with self._lock:
            for channel in channels:
                self._handlers[channel] = self._handlers.get(channel, {}) | handlers
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="hitl-commands", daemon=True)
                self._thread.start()

    def remove(self, channels: Iterable[Channel]) -> None:
        with self._lock:
            for channel in channels:
                self._handlers.pop(channel, None)

    def names(self, channel: Channel) -> frozenset[str]:
        return frozenset(self._handlers.get(channel, ()))

    def submit(self, channel: Channel, command: Command) -> Future[Outcome]:
        response: Future[Outcome] = Future()
        with self._lock:
            if handler := self._handlers.get(channel, {}).get(command.name):
                self._queue.put((handler, command, response))
            else:
                message = say("en", "command_unknown", name=command.name)
                response.set_result(Outcome("unknown", message))
        return response

    def close(self) -> None:
        with self._lock:
            self._handlers.clear()
            self._queue.put(None)

    def _run(self) -> None:
        for handler, command, response in iter(self._queue.get, None):
            if not response.set_running_or_notify_cancel():
                continue
            try:
                outcome = handler(command)
            except BaseException as error:  # even sys.exit() must not end this thread
                # Only the type goes to the chat, since the message may hold the user's data.
                kind = type(error).__name__
                message = say("en", "command_failed", name=command.name, error=kind)
                outcome = Outcome("invalid", message)
                _log.warning("hitl: %s", message)
            response.set_result(outcome)
