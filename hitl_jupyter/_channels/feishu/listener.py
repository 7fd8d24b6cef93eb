"""Keeps a long connection up, on a thread of its own, until it is stopped."""

import random
import threading
import time
from collections.abc import Callable

from .api import Api
from .errors import ServiceError
from .socket import Handler, Socket

# The service suggests up to 30 s before reconnecting, but a tap made meanwhile is never repeated.
_FIRST_PAUSE = 0.25
_STEADY = 60.0  # a connection that lasted this long was not flapping


class Listener:
    """Starts at once. `changed` is called when a connection is made, or cannot be."""

    def __init__(self, api: Api, handle: Handler, changed: Callable[[], None]) -> None:
        self.problem: str | None = None  # why the last try failed, until one succeeds
        self.connections = 0  # how many it has made
        self.tried = threading.Event()
        self._api, self._handle, self._changed = api, handle, changed
        self._stopping = threading.Event()
        self._socket: Socket | None = None
        self._thread = threading.Thread(target=self._run, name="hitl-feishu-socket", daemon=True)
        self._thread.start()

    @property
    def gave_up(self) -> bool:
        return not self._thread.is_alive()

    def stop(self, patience: float) -> None:
        self._stopping.set()
        if (socket := self._socket) is not None:
            socket.close(patience)
            self._thread.join(patience)

    def _run(self) -> None:
        pause, longest = _FIRST_PAUSE, 120.0
        while not self._stopping.is_set():
            try:
                socket = self._socket = Socket(self._api)
                if self._use(socket) >= _STEADY:
                    pause = _FIRST_PAUSE
                longest = max(1, socket.config.get("ReconnectInterval") or longest)
            except ServiceError as error:
                self._note(str(error))
                if not error.retry:
                    return
                pause = max(pause, error.after)
            except Exception as error:  # a response of a shape that we do not know
                self._note(f"the long connection failed ({type(error).__name__}). Run: hitl doctor")
            # Not the shared generator: drawing from it would change a seeded experiment.
            self._stopping.wait(pause * random.SystemRandom().uniform(0.5, 1.0))
            pause = min(2 * pause, longest)

    def _use(self, socket: Socket) -> float:
        """Serve it to its end, and return how long that took."""
        began = time.monotonic()
        try:
            if not self._stopping.is_set():
                self.connections += 1
                self._note(None)
                socket.serve(self._handle)
        finally:
            self._socket = None
            socket.close(0)
        return time.monotonic() - began

    def _note(self, problem: str | None) -> None:
        self.problem = problem
        self._changed()
        self.tried.set()
