"""One HTTP exchange with the service, with every failure as a ServiceError."""

from __future__ import annotations

import json
import logging
import random
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from ..._core.model import Json
from .errors import ServiceError, refusal

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
TIMEOUT = 10.0
# Together they outlast the one-second window in which messages are counted.
_BUSY_PAUSES = (0.05, 0.15, 0.4, 0.7)
_NETWORK = "Check the network, any proxy and the address. It will be tried again"

_calling = threading.local()


def _is_not_ours(record: logging.LogRecord) -> bool:
    return not getattr(_calling, "now", False)


def is_local(url: str) -> bool:
    """Whether a proxy, which is on another machine, could never reach it."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def dumps(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def loads(text: object) -> dict[str, Json]:
    """A JSON object, or an empty one for anything else."""
    try:
        value = json.loads(text) if isinstance(text, str | bytes) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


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


class Web:
    """Any thread may use it. No error or log record holds more of an address than its host."""

    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None

    def call(self, method: str, url: str, *, scope: str = "", **request: Any) -> dict[str, Json]:
        """The body of a response whose code is 0. `request` goes to httpx, but for `json`."""
        if "json" in request:  # older httpx escapes Chinese, which doubles its counted size
            request["content"] = dumps(request.pop("json")).encode()
            kind = {"Content-Type": "application/json; charset=utf-8"}
            request["headers"] = {**request.get("headers", {}), **kind}
        response = self._exchange(method, url, request)
        body, status = loads(response.content), response.status_code
        code = body.get("code")
        if code == 0:
            return body
        reset = response.headers.get("x-ogw-ratelimit-reset", "")
        after = min(float(reset), 3600) if reset.isdecimal() else 0.0
        if isinstance(code, int):
            raise refusal(code, str(body.get("msg", "")), status, scope, after)
        message = f"{_host(url)} gave HTTP {status} and no result. {_NETWORK}"
        raise ServiceError("later" if status in (429, 503) else "lost", message, after=after)

    def close(self) -> None:
        with self._lock:
            client, self._client = self._client, None
        if client is not None:
            client.close()

    def _exchange(self, method: str, url: str, request: dict[str, Any]) -> httpx.Response:
        import httpx

        _calling.now = True
        try:
            return self._open(url).request(method, url, **request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"cannot connect to {_host(url)} ({error or 'timed out'})"
            raise ServiceError("later", f"{cause}. {_NETWORK}") from None
        except httpx.TimeoutException:
            cause = f"undelivered: {_host(url)} did not respond in {self._timeout:g} s"
            raise ServiceError("lost", f"{cause}. {_NETWORK}") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            message = "an address or a token has a character that cannot be sent. Run: hitl doctor"
            raise ServiceError("fatal", message) from None
        except httpx.HTTPError as error:
            cause = f"the connection to {_host(url)} broke ({type(error).__name__})"
            raise ServiceError("lost", f"{cause}. {_NETWORK}") from None
        finally:
            _calling.now = False

    def _open(self, url: str) -> httpx.Client:
        import httpx

        with self._lock:
            if self._client is None:
                # httpx logs each address at INFO, and a webhook's address is its password.
                logging.getLogger("httpx").addFilter(_is_not_ours)
                try:
                    self._client = httpx.Client(timeout=self._timeout, trust_env=not is_local(url))
                except (ImportError, ValueError, OSError):
                    raise ServiceError(
                        "fatal",
                        "the proxy or certificate settings cannot be used. Check HTTPS_PROXY, "
                        "ALL_PROXY and SSL_CERT_FILE; a SOCKS proxy needs: pip install socksio",
                    ) from None
            return self._client


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
