"""The long connection, over which the service pushes taps and messages."""

from __future__ import annotations

import base64
import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

from ..._channels.http import dumps, loads
from ..._channels.proxies import proxy_for
from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util.backoff import Backoff
from . import frames
from .api import Api
from .errors import ServiceError
from .frames import Frame

# The kinds of event that it brings.
MESSAGE_EVENT = "im.message.receive_v1"
RECALL_EVENT = "im.message.recalled_v1"
CARD_CALLBACK = "card.action.trigger"
# Takes an event, and a function to call with the response, or None, within three seconds.
Handler = Callable[[dict[str, Json], Callable[[Json], None]], None]

_log = logging.getLogger("hitl_jupyter")
# Outside the logging tree: at DEBUG, websockets prints the address's ticket and all that is typed.
_MUTE = logging.Logger("hitl_jupyter.socket", logging.CRITICAL + 1)
# The service suggests up to 30 s before reconnecting, but a tap made meanwhile is never repeated.
_FIRST_PAUSE = 0.25
_STEADY = 60.0  # a connection that lasted this long was not flapping


class Socket:
    """Connects on creation, or raises ServiceError. Each push gets a thread of its own."""

    def __init__(self, api: Api) -> None:
        from websockets.exceptions import InvalidStatus, WebSocketException
        from websockets.sync.client import ClientConnection, connect

        class Wire(ClientConnection):
            def ping(self, data: Any = None, *more: Any, **options: Any) -> threading.Event:
                # Left to websockets, each keepalive would draw from the experiment's `random`.
                return super().ping(data or os.urandom(4), *more, **options)

        if not api.credentials.has_secret:
            message = "buttons need FEISHU_APP_ID and FEISHU_APP_SECRET, and a token is not enough"
            raise ServiceError("fatal", f"{message}. Set both, or type replies in the chat")
        url, self.config = api.discover()
        self._service = int(parse_qs(urlsplit(url).query).get("service_id", ["0"])[0])
        self._handling: list[threading.Thread] = []
        try:
            proxy = proxy_for(url)
        except ChannelError as error:
            raise ServiceError("fatal", str(error)) from None
        blocker = f"The proxy in {proxy.source}" if proxy else "A proxy or firewall"
        advice = f"{blocker} may block WebSockets: allow them, or type replies in the chat"
        try:
            through = proxy.url if proxy else None
            opening = connect(
                url,
                proxy=through,
                close_timeout=0.5,
                max_size=2**24,
                logger=_MUTE,
                create_connection=Wire,
            )
            # Newer releases of websockets warn unless it is entered. `close` ends it.
            self._wire = opening.__enter__()
        except InvalidStatus as error:
            headers = {k.lower(): v for k, v in error.response.headers.raw_items()}
            raise _refusal(error.response.status_code, headers, advice) from None
        except (WebSocketException, OSError, EOFError) as error:
            message = f"the long connection failed ({type(error).__name__}). {advice}"
            raise ServiceError("later", message) from None

    def serve(self, handle: Handler) -> None:
        """Returns when the connection has ended and all that it brought has been handled."""
        from websockets.exceptions import ConnectionClosed

        joiner, pinged = frames.Joiner(), -float("inf")
        while True:
            interval = max(1, self.config.get("PingInterval") or 120)
            if time.monotonic() >= pinged + interval:
                pinged = time.monotonic()
                self._send(Frame(service=self._service, headers=(("type", "ping"),)))
            try:
                data = self._wire.recv(pinged + interval - time.monotonic(), decode=False)
                frame = frames.decode(data)
                if frame.method == frames.CONTROL:
                    self.config.update(loads(frame.payload))
                elif whole := joiner.add(frame, time.monotonic()):
                    self._dispatch(whole, handle)
            except (TimeoutError, ValueError):  # time to ping, or a frame that is none of ours
                continue
            except ConnectionClosed:
                self._finish(3.0)
                return

    def close(self, patience: float = 3.0) -> None:
        """Lets pushes under way be acknowledged first. Any thread may call it."""
        self._finish(patience)
        self._wire.close()

    def _finish(self, patience: float) -> None:
        end = time.monotonic() + patience
        for thread in self._handling:
            thread.join(max(0.0, end - time.monotonic()))

    def _dispatch(self, frame: Frame, handle: Handler) -> None:
        thread = threading.Thread(
            target=self._handle, args=(frame, handle), name="hitl-feishu-push", daemon=True
        )
        try:
            thread.start()
        except RuntimeError:  # the interpreter is exiting, and starts no more threads
            self._handle(frame, handle)
        else:
            self._handling = [*filter(threading.Thread.is_alive, self._handling), thread]

    def _handle(self, frame: Frame, handle: Handler) -> None:
        began, acked = time.monotonic(), threading.Event()

        def ack(response: Json, code: int = 200) -> None:
            if acked.is_set():
                return
            acked.set()
            body: dict[str, object] = {"code": code}
            if response is not None:
                body["data"] = base64.b64encode(dumps(response).encode()).decode()
            took = ("biz_rt", str(round((time.monotonic() - began) * 1000)))
            self._send(replace(frame, headers=(*frame.headers, took), payload=dumps(body).encode()))

        try:
            handle(loads(frame.payload), ack)
        except Exception:
            ack(None, 500)
            _log.exception("hitl: a Feishu event could not be handled; please report it")
        ack(None)

    def _send(self, frame: Frame) -> None:
        from websockets.exceptions import ConnectionClosed

        with contextlib.suppress(ConnectionClosed):  # `serve` will hear of it too
            self._wire.send(frames.encode(frame))


class Listener:
    """Keeps a Socket up until it is stopped. `changed` is called when one opens, or cannot."""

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
        failures, longest = 0, 120.0
        while not self._stopping.is_set():
            asked_for = 0.0
            try:
                socket = self._socket = Socket(self._api)
                if self._use(socket) >= _STEADY:
                    failures = 0
                longest = max(1, socket.config.get("ReconnectInterval") or longest)
            except ServiceError as error:
                self._note(str(error))
                if not error.retry:
                    return
                asked_for = error.after
            except Exception as error:  # a response of a shape that we do not know
                self._note(f"the long connection failed ({type(error).__name__}). Run: hitl doctor")
            failures += 1
            backoff = Backoff.doubling(_FIRST_PAUSE, longest, jitter=(0.5, 1.0))
            self._stopping.wait(backoff.pause(failures, asked_for))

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


def _refusal(status: int, headers: dict[str, str], advice: str) -> ServiceError:
    verdict = headers.get("handshake-status")
    if verdict == "514" and headers.get("handshake-autherrcode") == "1000040350":
        message = "the app has 50 long connections already. End some runs, or use a second app"
        return ServiceError("fatal", message, 1000040350)
    if verdict == "403":
        return ServiceError(
            "fatal",
            "the app may not open a long connection. Choose that mode under Events and under "
            "Callbacks in the developer console, then publish a new version",
        )
    return ServiceError("later", f"the long connection was refused (HTTP {status}). {advice}")
