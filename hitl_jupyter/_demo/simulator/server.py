"""The routes, and the thread that serves them."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RedirectHandler, RequestHandler

from ..._util.shipped import shipped
from . import pages
from .api import auth, base, images, messages, sockets, webhook
from .service import Service

T = TypeVar("T")

HOST = "127.0.0.1"

_API: dict[str, type[RequestHandler]] = {
    r"/oauth/v1/app/registration": auth.Registration,
    r"/open-apis/auth/v3/tenant_access_token/internal/?": auth.Token,
    r"/open-apis/bot/v3/info/?": auth.BotInfo,
    r"/open-apis/im/v1/messages": messages.Messages,
    r"/open-apis/im/v1/messages/([^/]+)": messages.OneMessage,
    r"/open-apis/im/v1/messages/([^/]+)/reply": messages.Reply,
    r"/open-apis/im/v1/messages/([^/]+)/urgent_(app|sms|phone)": messages.Buzz,
    r"/open-apis/im/v1/images": images.Images,
    r"/open-apis/bot/v2/hook/([^/]+)": webhook.CustomBot,
    r"/open-apis/event/v1/connection": sockets.ConnectionCount,
    r"/callback/ws/endpoint": sockets.Discovery,
    r"/ws/v2": sockets.Socket,
}
_PAGES: dict[str, type[RequestHandler]] = {
    r"/phone/state": pages.State,
    r"/phone/(tap|say)": pages.Action,
    r"/phone/images/(\w+)": pages.Image,
    r"/scan": pages.ScanPage,
}


def _application(service: Service) -> Application:
    given, folder = {"service": service}, str(shipped("js/phone"))
    return Application(
        [
            # Under /lark the same service plays Lark's hosts.
            *((f"(?:/lark)?{path}", handler, given) for path, handler in _API.items()),
            *((path, handler, given) for path, handler in _PAGES.items()),
            (r"/phone/(.*)", pages.Files, {"path": folder, "default_filename": "index.html"}),
            (r"/(?:phone)?", RedirectHandler, {"url": "/phone/", "permanent": False}),
        ],
        default_handler_class=base.Unknown,
        default_handler_args=given,
        template_path=folder,
        log_function=lambda handler: None,  # refusals are routine here, and `calls` has them
    )


class Server:
    """Serves from construction until `stop`."""

    def __init__(self, service: Service, port: int) -> None:
        self._service = service
        self._sockets = bind_sockets(port, HOST)
        self.port: int = self._sockets[0].getsockname()[1]
        self._stopping = asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(started)), name="feishu-simulator", daemon=True
        )
        self._thread.start()
        self._loop = started.result(timeout=30)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs `work` on the server's thread, and waits for it."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _serve(self, started: "Future[asyncio.AbstractEventLoop]") -> None:
        hub = self._service.hub
        server = HTTPServer(_application(self._service))
        server.add_sockets(self._sockets)
        retries = asyncio.create_task(hub.retry_events())
        started.set_result(asyncio.get_running_loop())
        await self._stopping.wait()
        server.stop()
        retries.cancel()
        await hub.drop_all()
        await server.close_all_connections()
        # Handlers end once their connection has; cancelling them would log tracebacks.
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()} | {retries}, timeout=5)
