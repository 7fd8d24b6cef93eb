"""What every call goes through: the log, faults, the token, scopes and limits."""

import asyncio
from collections.abc import Awaitable, Callable

from ..errors import ApiError
from ..model import App, Call, Fault, Json
from ..service import Handler, Service
from ..wire import dumps, json_object

ENDPOINTS: list[str] = []


def endpoint(name: str) -> Callable[[Callable[..., Json]], Callable[..., Awaitable[None]]]:
    """Serves a method that returns its answer. `name` is what the log and faults know it by."""
    ENDPOINTS.append(name)

    def decorate(method: Callable[..., Json]) -> Callable[..., Awaitable[None]]:
        return lambda self, *path: self.serve(name, lambda: method(self, *path))

    return decorate


def success(data: Json) -> Json:
    return {"code": 0, "msg": "success", "data": data}


class Endpoint(Handler):
    def initialize(self, service: Service) -> None:
        super().initialize(service)
        self._released = asyncio.Event()
        self._is_metered = False

    def caller(self) -> App:
        return self.tenant.tokens.owner(self.request.headers.get("Authorization", ""))

    def admit(self, scope: str) -> App:
        """The caller of a call that needs a scope, and counts toward the limits."""
        app = self.caller()
        if scope not in app.scopes:
            raise ApiError(99991672, f"one of [{scope}]")
        self.tenant.limits.check_quota()
        self.tenant.limits.admit_call(app.app_id, self._call.endpoint)
        self._is_metered = True
        return app

    def json_body(self, error_code: int = 9499) -> Json:
        body = json_object(self.request.body)
        # Content-Type is not checked: the official SDK asks for its token without one.
        if body is None:
            raise ApiError(error_code, "the body must be a JSON object")
        return body

    def query(self, name: str, default: str = "") -> str:
        return self.get_query_argument(name, default)

    async def serve(self, endpoint: str, act: Callable[[], Json]) -> None:
        """Answers with what `act` returns or raises, unless a fault has been ordered."""
        request, now = self.request, self.tenant.clock()
        query = {name: self.query(name) for name in request.query_arguments}
        sent = json_object(request.body) or {}
        call = self._call = Call(endpoint, request.method or "", request.path, query, sent, now)
        with self.tenant.changing():
            self.tenant.calls.append(call)
            fault = self.tenant.take_fault(endpoint)
            body = self._outcome(fault, act)
            if self._is_metered and body and body["code"] == 0:
                call.counted = True
                self.tenant.limits.spend()
        if fault.hang:
            self.service.held.add(self._released)
            try:
                await self._released.wait()
            finally:
                self.service.held.discard(self._released)
        with self.tenant.changing():
            call.status = self.get_status()
            if body:
                call.code, call.msg = body.get("code"), body.get("msg") or body.get("error") or ""
        if body is None:
            self.finish(f"<html><body><h1>{self.get_status()}</h1></body></html>")
        else:
            self.set_header("Content-Type", "application/json; charset=utf-8")
            self.finish(dumps(body))

    def on_connection_close(self) -> None:
        self._released.set()

    def compute_etag(self) -> None:
        return None

    def _outcome(self, fault: Fault, act: Callable[[], Json]) -> Json | None:
        if fault.gateway_status or fault.hang == "before":
            self.set_status(fault.gateway_status or 504)
            return None
        try:
            error = fault.error
            if error is None:
                return act()
        except ApiError as raised:
            error = raised
        self.set_status(error.status)
        for name, value in error.headers.items():
            self.set_header(name, value)
        return {"code": error.code, "msg": error.msg}


class Unknown(Endpoint):
    """Logged too, so that a call to a wrong path shows in `calls`."""

    async def prepare(self) -> None:
        self.set_status(404)
        await self.serve("unknown", lambda: {"code": 404, "msg": "404 page not found"})
