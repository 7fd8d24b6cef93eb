"""One HTTP exchange with a chat service, with every failure in words that name its fix."""

from __future__ import annotations

import json
import logging
import os
import sys
import threading
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .._core.model import Json
from .._core.protocols import ChannelError
from .proxies import advice, is_local, proxy_for

if TYPE_CHECKING:
    import httpx

TIMEOUT = 10.0
_UNSENDABLE = "an address or a token has a character that cannot be sent. Run: hitl doctor"

_calling = threading.local()

# httpx would import its optional command line, and with it rich, which draws from `random` as it
# loads. That would change the course of a seeded experiment.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


class NoResponse(ChannelError):
    def __init__(self, message: str, *, retry: bool = False, in_doubt: bool = False) -> None:
        super().__init__(message, retry=retry)
        self.in_doubt = in_doubt  # the call may have taken effect


def _is_not_ours(record: logging.LogRecord) -> bool:
    return not getattr(_calling, "now", False)


def client_for(url: str, timeout: float) -> httpx.Client:
    """Raises ChannelError, naming the variable, if the proxy or the certificates cannot be used."""
    import httpx

    proxy = proxy_for(url)
    try:
        # Given a transport, the client leaves the proxy variables alone. It always has a SOCKS
        # proxy look the name up, but only newer releases know the scheme that says so.
        through = proxy.url.replace("socks5h://", "socks5://") if proxy else None
        transport = httpx.HTTPTransport(proxy=through, trust_env=not is_local(url))
    except OSError as error:
        names = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")
        culprits = " and ".join(filter(os.environ.get, names)) or "the package certifi"
        raise ChannelError(f"TLS cannot be set up ({error.strerror}). Check {culprits}") from None
    return httpx.Client(timeout=timeout, transport=transport)


def network_advice(url: str) -> str:
    return f"{advice(url)}. It will be tried again"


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
        self._clients: dict[object, httpx.Client] = {}

    def post(self, url: str, **request: Any) -> tuple[int, dict[str, Json]]:
        """The status and the JSON body, whatever they say. `request` goes to httpx."""
        response = self.exchange("POST", url, request)
        return response.status_code, loads(response.content)

    def close(self) -> None:
        with self._lock:
            clients, self._clients = self._clients, {}
        for client in clients.values():
            client.close()

    def exchange(self, method: str, url: str, request: dict[str, Any]) -> httpx.Response:
        import httpx

        client, in_doubt = self._open(url), True
        unsendable = httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError
        _calling.now = True
        try:
            response = client.request(method, url, **request)
            if response.status_code == 407:
                raise httpx.ProxyError("407 Proxy Authentication Required")
            return response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause, in_doubt = f"cannot connect to {host(url)} ({str(error) or 'timed out'})", False
        except httpx.TimeoutException:
            cause = f"undelivered: {host(url)} did not respond in {self._timeout:g} s"
        except (*unsendable, UnicodeError):
            raise NoResponse(_UNSENDABLE) from None
        except Exception as error:  # httpx lets a SOCKS library's own errors through
            cause = f"the connection to {host(url)} broke ({type(error).__name__})"
        finally:
            _calling.now = False
        raise NoResponse(f"{cause}. {network_advice(url)}", retry=True, in_doubt=in_doubt)

    def _open(self, url: str) -> httpx.Client:
        with self._lock:
            try:
                # Read each time, so that a variable mended in a notebook counts at the next try.
                if (route := (is_local(url), proxy_for(url))) not in self._clients:
                    # httpx logs each address at INFO, and a webhook's address is its password.
                    logging.getLogger("httpx").addFilter(_is_not_ours)
                    self._clients[route] = client_for(url, self._timeout)
            except ChannelError as error:
                raise NoResponse(str(error)) from None
            except ValueError:
                raise NoResponse(_UNSENDABLE) from None
            return self._clients[route]


def host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
