"""Which proxy an address goes through.

httpx and websockets each read the variables in their own way, and each fails on forms that curl
takes. So they are read here, and both libraries are told the result.
"""

import contextlib
import fnmatch
import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, unquote, urlsplit

from .._core.protocols import ChannelError

# For each scheme of an address, the variables to try, without their "_proxy".
_VARIABLES = {
    "http": ("http", "all"),
    "https": ("https", "all"),
    "ws": ("ws", "https", "http", "all", "socks"),
    "wss": ("wss", "https", "all", "socks"),
}
_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443, "socks5h": 1080}
_NETWORK = "Check the network, any proxy and the address"


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)  # it may hold a password
    source: str  # the variable that names it


def is_local(url: str) -> bool:
    """Whether a proxy, which is on another machine, could never reach it."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def proxy_for(url: str) -> Proxy | None:
    """Raises ChannelError, naming the variable, for a proxy that cannot be used."""
    from urllib.request import getproxies, proxy_bypass

    if is_local(url):
        return None
    address, known = urlsplit(url), getproxies()
    kind = next((k for k in _VARIABLES.get(address.scheme, ()) if known.get(k, "").strip()), None)
    exempt = re.findall(r"[^\s,;\"']+", known.get("no", "").lower())
    if kind is None or any(_covers(entry, address) for entry in exempt):
        return None
    # With no variable set, macOS and Windows give the system's proxy, which has its own exceptions.
    names = (f"{kind}_proxy", f"{kind}_proxy".upper())
    source = next((name for name in names if os.environ.get(name)), None)
    if source is None and proxy_bypass(address.hostname or ""):
        return None
    return _parse(known[kind], kind == "socks", source or "the system's proxy settings")


def advice(url: str) -> str:
    """What to check when an address cannot be reached."""
    proxy = proxy_for(url)
    if proxy is None:
        return _NETWORK
    return f"Check the proxy in {proxy.source}, or add {urlsplit(url).hostname} to NO_PROXY"


def _parse(text: str, is_socks: bool, source: str) -> Proxy:
    scheme, _, rest = text.strip(" \t\r\n\"'").rpartition("://")
    scheme = scheme.lower() or "http"
    # The proxy looks the name up, since a network that needs one may have no outside DNS.
    if scheme in ("socks", "socks5") or (is_socks and scheme == "http"):
        scheme = "socks5h"
    # Split by hand, since people do not escape a password's / or #.
    login, _, place = rest.rpartition("@")
    user, _, password = (quote(unquote(part), safe="") for part in login.partition(":"))
    with contextlib.suppress(ValueError):
        address = urlsplit(f"//{place}")
        name = address.hostname or ""
        if scheme in ("http", "https", "socks5h") and re.fullmatch(r"[\w.:-]+", name):
            login = f"{user}:{password}@" if login else ""
            name = f"[{name}]" if ":" in name else name
            return Proxy(f"{scheme}://{login}{name}:{address.port or _PORTS[scheme]}", source)
    forms = "http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT"
    raise ChannelError(f"the proxy in {source} cannot be used. Give it as {forms}")


def _covers(entry: str, address: SplitResult) -> bool:
    """Whether one entry of NO_PROXY exempts an address. One that is no host exempts nothing."""
    host, name = address.hostname or "", entry.rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", name):
        name = with_port[1]
        if int(with_port[2]) != (address.port or _PORTS[address.scheme]):
            return False
    name = re.sub(r"[\[\]]", "", name).removeprefix("*.").strip(".")
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    return fnmatch.fnmatchcase(host, name) or fnmatch.fnmatchcase(host, f"*.{name}")
