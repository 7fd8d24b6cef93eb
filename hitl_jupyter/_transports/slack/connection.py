"""The Socket Mode connection, over which Slack pushes taps and messages."""

import contextlib
import json
import random
import socket
import threading
from collections.abc import Callable
from typing import Any

from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.builtin import internals

from ...channels import ChannelError
from .api import MUTE, Api, http_proxy

_GREETING_WITHIN = 10.0

# The SDK masks each frame with numbers from `random`, which would change a seeded experiment.
vars(internals)["random"] = random.SystemRandom()


class _Wire:
    """A socket whose end is an error. The SDK would spin on it, and hear nothing, for 20 s."""

    def __init__(self, wire: socket.socket) -> None:
        self._wire = wire

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wire, name)

    def recv(self, size: int) -> bytes:
        if not (data := self._wire.recv(size)):
            raise ConnectionResetError
        return data


class Connection(SocketModeClient):
    """Connects on creation. It follows Slack's requests to move, but is not mended once broken."""

    def __init__(self, api: Api, take: Callable[[dict[str, Any]], None]) -> None:
        self._api, self._take = api, take
        url = api.socket_url()
        proxy = http_proxy(url)
        super().__init__("", MUTE, auto_reconnect_enabled=False, concurrency=1)
        self.wss_uri, self.proxy = url, proxy
        # These are called in order, which the SDK's pooled listeners are not.
        self.on_message_listeners.append(self._receive)
        # Until Slack has said hello, what people send may not come this way.
        self._is_greeted, self._is_settled = False, threading.Event()
        self.on_close_listeners.append(lambda *reason: self._is_settled.set())
        self.on_error_listeners.append(lambda error: self._is_settled.set())
        self.connect()
        if self.is_connected():
            self._is_settled.wait(_GREETING_WITHIN)
        if not self._is_greeted:
            self.close()
            advice = "A proxy may block WebSockets, or the app may have ten connections already"
            raise ChannelError(f"the connection to Slack failed. {advice}", retry=True)

    def connect(self) -> None:
        super().connect()
        session: Any = self.current_session
        session.sock = session.sock and _Wire(session.sock)

    def issue_new_wss_url(self) -> str:
        return self._api.socket_url()  # the SDK's own sleeps for as long as it is throttled

    def close(self) -> None:
        """Wakes the SDK's threads first, or closing would wait four seconds for them."""
        self.closed = self.current_session_state.terminated = True
        self.message_queue.put(None)
        if wire := self.current_session and self.current_session.sock:
            with contextlib.suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)
        super().close()

    def _receive(self, raw: str) -> None:
        envelope = json.loads(raw) if raw.startswith("{") else {}
        if envelope.get("type") == "hello":
            self._is_greeted = True
            self._is_settled.set()
        elif name := envelope.get("envelope_id"):
            # Taken first, so that Slack sends again what could not be stored. What is not
            # understood is dropped, since an exception would end the connection.
            with contextlib.suppress(LookupError, TypeError, ValueError):
                self._take(envelope)
            self.send_socket_mode_response({"envelope_id": name})
