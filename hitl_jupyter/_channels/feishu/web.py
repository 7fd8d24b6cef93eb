"""Calls in the service's envelope, with every failure as a ServiceError."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ..._core.model import Json
from ..http import Http, NoResponse, dumps, host, loads, network_advice
from .errors import Kind, ServiceError, refusal

T = TypeVar("T")
# Together they outlast the one-second window in which messages are counted.
_BUSY_PAUSES = (0.05, 0.15, 0.4, 0.7)


def patiently(call: Callable[[], T]) -> T:
    """Wait out a refusal that passes in a moment, since it is not worth showing as a failure."""
    for pause in _BUSY_PAUSES:
        try:
            return call()
        except ServiceError as error:
            if error.kind != "busy":
                raise
        time.sleep(pause * random.SystemRandom().uniform(0.8, 1.2))
    return call()


class Web(Http):
    def call(self, method: str, url: str, *, scope: str = "", **request: Any) -> dict[str, Json]:
        """The body of a response whose code is 0. `request` goes to httpx, but for `json`."""
        if "json" in request:  # older httpx escapes Chinese, which doubles its counted size
            request["content"] = dumps(request.pop("json")).encode()
            kind = {"Content-Type": "application/json; charset=utf-8"}
            request["headers"] = {**request.get("headers", {}), **kind}
        try:
            response = self.exchange(method, url, request)
        except NoResponse as error:
            failure: Kind = "lost" if error.in_doubt else "later" if error.retry else "fatal"
            raise ServiceError(failure, str(error)) from None
        body, status = loads(response.content), response.status_code
        code = body.get("code")
        if code == 0:
            return body
        reset = response.headers.get("x-ogw-ratelimit-reset", "")
        after = min(float(reset), 3600) if reset.isdecimal() else 0.0
        if isinstance(code, int):
            raise refusal(code, str(body.get("msg", "")), status, scope, after)
        message = f"{host(url)} gave HTTP {status} and no result. {network_advice(url)}"
        raise ServiceError("later" if status in (429, 503) else "lost", message, after=after)
