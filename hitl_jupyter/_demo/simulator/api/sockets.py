"""The long connection: finding it, opening it and keeping it alive."""

from contextlib import suppress

from tornado.websocket import WebSocketClosedError, WebSocketHandler

from ...._transports.feishu.frames import DATA, Frame, decode, encode
from ..errors import ApiError
from ..hub import MAX_CONNECTIONS, SERVICE_ID
from ..model import App, Json
from ..service import Handler
from ..wire import dumps
from .base import Endpoint, endpoint, success


class Discovery(Endpoint):
    @endpoint("discover")
    def post(self) -> Json:
        body, hub = self.json_body(), self.hub
        if not (body.get("AppID") and body.get("AppSecret")):
            raise ApiError(1000040344)
        app = self.tenant.apps.get(str(body["AppID"]))
        if app is None or app.secret != body["AppSecret"]:
            raise ApiError(1000040345)
        device_id = str(int(self.tenant.new_id("", 15), 16))
        hub.tickets[device_id] = app
        url = f"ws://{self.request.host}/ws/v2?device_id={device_id}&service_id={SERVICE_ID}"
        data = {"URL": url, "ClientConfig": hub.settings.client_config()}
        return {"code": 0, "msg": "", "data": data}


class ConnectionCount(Endpoint):
    @endpoint("connection")
    def get(self) -> Json:
        return success({"online_instance_cnt": len(self.hub.of(self.caller().app_id))})


class Socket(Handler, WebSocketHandler):
    app: App
    device_id: str

    def prepare(self) -> None:
        self.device_id = self.get_query_argument("device_id", "")
        # An address works once, so a client must discover again to reconnect.
        app = self.hub.tickets.pop(self.device_id, None)
        if self.hub.refusal == "proxy":
            self.send_error(502)
        elif app is None or self.hub.refusal == "forbidden":
            self._refuse(403, "forbidden")
        elif self.hub.refusal == "limit" or len(self.hub.of(app.app_id)) >= MAX_CONNECTIONS:
            self.set_header("handshake-autherrcode", "1000040350")
            self._refuse(514, "too many connections")
        else:
            self.app = app

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        with self.tenant.changing():
            self.hub.connections.append(self)

    def on_message(self, message: str | bytes) -> None:
        if isinstance(message, str):
            self.close(1003, "frames are binary")
            return
        try:
            frame = decode(message)
        except ValueError as error:
            self.close(1002, str(error)[:100])
            return
        if frame.service != SERVICE_ID:
            self.close(1002, "service must be the address's service_id")
        elif frame.method == DATA:
            self.hub.acknowledge(self, frame)
        elif frame.header("type") == "ping":
            config = dumps(self.hub.settings.client_config()).encode()
            self.send(Frame(service=SERVICE_ID, headers=(("type", "pong"),), payload=config))

    def on_close(self) -> None:
        with self.tenant.changing():
            self.hub.remove(self)

    def send(self, frame: Frame) -> None:
        # A frame to a dying connection is lost, and shows as a missing ack.
        with suppress(WebSocketClosedError):
            sent = self.write_message(encode(frame), binary=True)
            sent.add_done_callback(lambda done: done.cancelled() or done.exception())

    def drop(self) -> None:
        """Cuts the connection with no closing handshake, as a network does."""
        if self.ws_connection and self.ws_connection.stream:
            self.ws_connection.stream.close()
        self.on_close()

    def _refuse(self, status: int, reason: str) -> None:
        self.set_status(status, reason)
        self.set_header("handshake-status", str(status))
        self.set_header("handshake-msg", reason)
        self.finish()
