"""Hands each tap and event to one of an app's connections, and waits for the ack."""

import asyncio
import base64
import random
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Protocol

from ..._transports.feishu.frames import DATA, Frame
from .model import App, Json, Push
from .tenant import Tenant
from .wire import dumps, json_object

MAX_CONNECTIONS = 50
SERVICE_ID = 7
EVENT_RETRY_DELAYS = (15, 5 * 60, 3600, 6 * 3600)

Refusal = Literal["proxy", "forbidden", "limit"]


class Connection(Protocol):
    app: App
    device_id: str

    def send(self, frame: Frame) -> None: ...
    def drop(self) -> None: ...


@dataclass
class SocketSettings:
    """The first four go to clients, as ClientConfig. All times are seconds."""

    ping_interval: int = 120
    reconnect_count: int = -1
    reconnect_interval: int = 120
    reconnect_nonce: int = 30
    ack_timeout: float = 3
    parts: int = 1  # split each push over this many frames
    tap_frame_type: str = "event"  # the SDKs also know "card"

    def client_config(self) -> Json:
        return {
            "PingInterval": self.ping_interval,
            "ReconnectCount": self.reconnect_count,
            "ReconnectInterval": self.reconnect_interval,
            "ReconnectNonce": self.reconnect_nonce,
        }


class Hub:
    """Used only on the server's thread."""

    def __init__(self, tenant: Tenant, seed: int) -> None:
        self.settings = SocketSettings()
        self.refusal: Refusal | None = None
        self.tickets: dict[str, App] = {}  # by device id, from discovery until the handshake
        self.connections: list[Connection] = []
        self._tenant = tenant
        self._random = random.Random(seed)
        self._awaited: dict[tuple[str, str], asyncio.Future[bytes]] = {}
        self._retries: list[tuple[float, Push, int]] = []  # when, what, attempts so far

    def of(self, app_id: str) -> list[Connection]:
        return [each for each in self.connections if each.app.app_id == app_id]

    def remove(self, connection: Connection) -> None:
        """Forgets a closed connection, and fails the pushes that it had yet to acknowledge."""
        if connection in self.connections:
            self.connections.remove(connection)
        for (device_id, _), ack in self._awaited.items():
            if device_id == connection.device_id and not ack.done():
                ack.set_result(b"")

    async def drop_all(self) -> None:
        for connection in list(self.connections):
            connection.drop()

    def acknowledge(self, connection: Connection, frame: Frame) -> None:
        ack = self._awaited.get((connection.device_id, frame.header("message_id")))
        if ack and not ack.done():
            ack.set_result(frame.payload or b"")

    async def deliver(self, push: Push, frame_type: str = "event") -> Json:
        """Returns the app's response. On failure that is empty, and `push.error` says why."""
        candidates = self.of(push.app_id)
        if not candidates:
            push.error = 200671
            return {}
        connection = self._random.choice(candidates)
        push.connection = connection.device_id
        frames = self._frames(push, frame_type)
        key = (connection.device_id, frames[0].header("message_id"))
        ack = self._awaited[key] = asyncio.get_running_loop().create_future()
        try:
            for frame in frames:
                connection.send(frame)
            return _response(push, await asyncio.wait_for(ack, self.settings.ack_timeout))
        except asyncio.TimeoutError:
            push.error = 200341
            return {}
        finally:
            del self._awaited[key]

    async def deliver_event(self, push: Push, attempts: int = 0) -> Push:
        """Unlike a tap, an event that fails is tried again later."""
        await self.deliver(push)
        with self._tenant.changing():
            self._tenant.pushes.append(push)
            if push.error and attempts < len(EVENT_RETRY_DELAYS):
                due = self._tenant.clock() + EVENT_RETRY_DELAYS[attempts]
                self._retries.append((due, push, attempts + 1))
        return push

    async def retry_events(self) -> None:
        """Runs for as long as the server. It polls because the clock may be a test's, and jump."""
        while True:
            await asyncio.sleep(0.1)
            now = self._tenant.clock()
            for retry in [retry for retry in self._retries if retry[0] <= now]:
                self._retries.remove(retry)
                _, push, attempts = retry
                await self.deliver_event(Push(push.app_id, push.message_id, push.payload), attempts)

    def _frames(self, push: Push, frame_type: str) -> list[Frame]:
        data, parts = dumps(push.payload).encode(), self.settings.parts
        with self._tenant.changing():
            ids = {"message_id": self._tenant.new_id(""), "trace_id": self._tenant.new_id("")}
        log_id, frames = int(ids["trace_id"][:16], 16), []
        for seq in range(parts):
            headers = {"type": frame_type, **ids, "sum": str(parts), "seq": str(seq)}
            part = data[len(data) * seq // parts : len(data) * (seq + 1) // parts]
            frames.append(Frame(seq, log_id, SERVICE_ID, DATA, (*headers.items(),), payload=part))
        # Last part first: a client must join by `seq`, not by arrival.
        return frames[::-1]


def _response(push: Push, payload: bytes) -> Json:
    ack = json_object(payload)
    if ack is None or ack.get("code") != 200:
        push.error = 200671
        return {}
    if not ack.get("data"):
        return {}
    with suppress(ValueError, TypeError):
        response = json_object(base64.b64decode(ack["data"], validate=True))
        if response is not None:
            return response
    push.error = 200672
    return {}
