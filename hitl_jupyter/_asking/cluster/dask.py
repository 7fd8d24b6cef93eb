"""Workers on other machines, reached through Dask's own plugin and messaging: no shared disk."""

from __future__ import annotations

import contextlib
import functools
import queue
import threading
import time
import uuid
from typing import Any

from ..._core.model import Json
from . import worker
from .host import Submit, WorkerProxy

_LOOK = 2.0
# How long a worker waits for the notebook's first word, and then between signs of life.
_PATIENCE = 120.0

# In a worker. Dask runs plain functions there, and this is how they find a question.
_connections: dict[str, DaskConnection] = {}


def serve(client: Any, topic: str, submit: Submit) -> None:
    """In the notebook: ask the questions that workers publish under this topic."""
    events = queue.SimpleQueue[Json]()
    client.subscribe_topic(topic, lambda event: events.put(event[1]))
    arguments = client, events, submit
    threading.Thread(target=_serve, args=arguments, name="hitl-dask", daemon=True).start()


def _serve(client: Any, events: queue.SimpleQueue[Json], submit: Submit) -> None:
    """Not on the client's own loop, where `client.run` would wait for itself."""
    proxies: dict[str, tuple[WorkerProxy, str]] = {}
    checked = time.monotonic()
    while client.status != "closed":
        with contextlib.suppress(queue.Empty):
            event = events.get(timeout=_LOOK)
            name, message = event["line"], event["message"]
            if "ask" in message:
                send = functools.partial(_to_worker, client, event["address"], name)
                proxies[name] = WorkerProxy(submit, send), event["address"]
            if name in proxies:
                (proxies.pop(name) if event["last"] else proxies[name])[0].received(message)
        if proxies and time.monotonic() > checked + _LOOK:
            checked = time.monotonic()
            for name in _orphans(client, proxies):
                proxies.pop(name)[0].received({"cancel": "The worker that asked has ended."})
    for proxy, _ in proxies.values():
        proxy.received({"cancel": "The Dask client was closed."})


def _orphans(client: Any, proxies: dict[str, tuple[WorkerProxy, str]]) -> list[str]:
    """The connections whose workers have gone. It also tells the others that we are alive."""
    try:
        addresses = {address for _, address in proxies.values()} & set(client.nthreads())
        if addresses:
            client.run(_still_here, workers=list(addresses), on_error="ignore")
    except Exception:  # the scheduler may come back
        return []
    return [name for name, (_, address) in proxies.items() if address not in addresses]


def _to_worker(client: Any, address: str, name: str, message: Json) -> None:
    client.run(_arrived, name, message, workers=[address])


def _arrived(name: str, message: Json) -> None:
    if connection := _connections.get(name):
        connection.heard_at = time.monotonic()
        connection.listener(message)


def _still_here() -> None:
    for connection in list(_connections.values()):
        connection.heard_at = time.monotonic()


class DaskConnection:
    def __init__(self, dask_worker: Any, topic: str) -> None:
        self._worker, self._topic, self._name = dask_worker, topic, uuid.uuid4().hex
        self._closed = threading.Event()
        self.heard_at = time.monotonic()

    def open(self, listener: worker.Listener) -> None:
        self.listener, _connections[self._name] = listener, self
        threading.Thread(target=self._watch_notebook, name="hitl-notebook", daemon=True).start()

    def send(self, message: Json, last: bool = False) -> None:
        event = {"line": self._name, "address": self._worker.address, "last": last}
        self._worker.log_event(self._topic, {**event, "message": message})

    def close(self) -> None:
        if _connections.pop(self._name, None):
            self._closed.set()
            with contextlib.suppress(Exception):  # the worker may be shutting down
                self.send({"cancel": "The task that asked has ended."}, last=True)

    def _watch_notebook(self) -> None:
        while not self._closed.wait(_LOOK):
            if time.monotonic() > self.heard_at + _PATIENCE:
                self.listener(None)
                self.close()
