"""Workers on other machines, reached through Dask's own plugin and messaging: no shared disk."""

import contextlib
import functools
import queue
import threading
import time
import uuid
from typing import Any

from .._core.errors import UsageError
from .._core.model import Json
from . import worker
from .host import Guest

_LOOK = 2.0
# How long a worker waits for the notebook's first word, and then between signs of life.
_PATIENCE = 120.0

_topics: set[str] = set()  # in the notebook
_lines: dict[str, "_DaskLine"] = {}  # in a worker


def attach(client: Any) -> None:
    """Bring the questions of a Dask cluster's workers to this process, those that join later too.

        hitl.attach(Client("tcp://scheduler:8786"))

    The workers need hitl-jupyter installed, and no log folder or credentials.
    """
    try:
        import distributed
    except ImportError:
        raise UsageError('attach() needs Dask: pip install "dask[distributed]"') from None
    if not isinstance(client, distributed.Client) or client.asynchronous:
        raise UsageError(f"attach() takes a synchronous distributed.Client, not {client!r}.")

    class Plugin(distributed.WorkerPlugin):  # type: ignore[misc]
        def __init__(self, topic: str) -> None:
            self.topic = topic

        def setup(self, worker: Any) -> None:
            _install(worker, self.topic)

    topic, events = f"hitl-{uuid.uuid4().hex}", queue.SimpleQueue[Json]()
    _topics.add(topic)
    client.subscribe_topic(topic, lambda event: events.put(event[1]))
    client.register_plugin(Plugin(topic), name="hitl")
    threading.Thread(target=_serve, args=[client, events], name="hitl-dask", daemon=True).start()


def _serve(client: Any, events: queue.SimpleQueue[Json]) -> None:
    """In the notebook. Not on the client's own loop, where `client.run` would wait for itself."""
    guests: dict[str, tuple[Guest, str]] = {}
    checked = time.monotonic()
    while client.status != "closed":
        with contextlib.suppress(queue.Empty):
            event = events.get(timeout=_LOOK)
            name, message = event["line"], event["message"]
            if "ask" in message:
                send = functools.partial(_to_worker, client, event["address"], name)
                guests[name] = Guest(send), event["address"]
            if name in guests:
                (guests.pop(name) if event["last"] else guests[name])[0].received(message)
        if guests and time.monotonic() > checked + _LOOK:
            checked = time.monotonic()
            for name in _orphans(client, guests):
                guests.pop(name)[0].received({"cancel": "The worker that asked has ended."})
    for guest, _ in guests.values():
        guest.received({"cancel": "The Dask client was closed."})


def _orphans(client: Any, guests: dict[str, tuple[Guest, str]]) -> list[str]:
    """The lines whose workers have gone. Asking is also this side's sign of life."""
    try:
        addresses = {address for _, address in guests.values()} & set(client.nthreads())
        if addresses:
            client.run(_still_here, workers=list(addresses), on_error="ignore")
    except Exception:  # the scheduler may come back
        return []
    return [name for name, (_, address) in guests.items() if address not in addresses]


def _to_worker(client: Any, address: str, name: str, message: Json) -> None:
    client.run(_arrived, name, message, workers=[address])


def _install(dask_worker: Any, topic: str) -> None:
    # A worker inside the notebook's own process asks as any thread of it does.
    if topic not in _topics:
        worker.dask_line = functools.partial(_DaskLine, dask_worker, topic)


def _arrived(name: str, message: Json) -> None:
    if line := _lines.get(name):
        line.heard_at = time.monotonic()
        line.listener(message)


def _still_here() -> None:
    for line in list(_lines.values()):
        line.heard_at = time.monotonic()


class _DaskLine:
    def __init__(self, dask_worker: Any, topic: str) -> None:
        self._worker, self._topic, self._name = dask_worker, topic, uuid.uuid4().hex
        self._closed = threading.Event()
        self.heard_at = time.monotonic()

    def open(self, listener: worker.Listener) -> None:
        self.listener, _lines[self._name] = listener, self
        threading.Thread(target=self._mind, name="hitl-line", daemon=True).start()

    def send(self, message: Json, last: bool = False) -> None:
        event = {"line": self._name, "address": self._worker.address, "last": last}
        self._worker.log_event(self._topic, {**event, "message": message})

    def close(self) -> None:
        if _lines.pop(self._name, None):
            self._closed.set()
            with contextlib.suppress(Exception):  # the worker may be shutting down
                self.send({"cancel": "The task that asked has ended."}, last=True)

    def _mind(self) -> None:
        while not self._closed.wait(_LOOK):
            if time.monotonic() > self.heard_at + _PATIENCE:
                self.listener(None)
                self.close()
