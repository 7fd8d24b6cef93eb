"""One HTTP exchange with a chat service, with every failure in words that name its fix."""

from __future__ import annotations

import json
import logging
import threading
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .._core.model import Json
from .._core.protocols import ChannelError

if TYPE_CHECKING:
    import httpx

TIMEOUT = 10.0
NETWORK = "Check the network, any proxy and the address. It will be tried again"

_calling = threading.local()


class NoResponse(ChannelError):
    def __init__(self, message: str, *, retry: bool = False, in_doubt: bool = False) -> None:
        super().__init__(message, retry=retry)
        self.in_doubt = in_doubt  # the call may have taken effect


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


class Http:
    """Any thread may use it. No error or log record holds more of an address than its host."""

    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None

    def post(self, url: str, **request: Any) -> tuple[int, dict[str, Json]]:
        """The status and the JSON body, whatever they say. `request` goes to httpx."""
        response = self.exchange("POST", url, request)
        return response.status_code, loads(response.content)

    def close(self) -> None:
        with self._lock:
            client, self._client = self._client, None
        if client is not None:
            client.close()

    def exchange(self, method: str, url: str, request: dict[str, Any]) -> httpx.Response:
        import httpx

        _calling.now = True
        try:
            return self._open(url).request(method, url, **request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = f"cannot connect to {host(url)} ({error or 'timed out'})"
            raise NoResponse(f"{cause}. {NETWORK}", retry=True) from None
        except httpx.TimeoutException:
            cause = f"undelivered: {host(url)} did not respond in {self._timeout:g} s"
            raise NoResponse(f"{cause}. {NETWORK}", retry=True, in_doubt=True) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            message = "an address or a token has a character that cannot be sent. Run: hitl doctor"
            raise NoResponse(message) from None
        except httpx.HTTPError as error:
            cause = f"the connection to {host(url)} broke ({type(error).__name__})"
            raise NoResponse(f"{cause}. {NETWORK}", retry=True, in_doubt=True) from None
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
                    raise NoResponse(
                        "the proxy or certificate settings cannot be used. Check HTTPS_PROXY, "
                        "ALL_PROXY and SSL_CERT_FILE; a SOCKS proxy needs: pip install socksio",
                    ) from None
            return self._client


def host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
