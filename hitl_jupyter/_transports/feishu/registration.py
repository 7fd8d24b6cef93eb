"""Makes a Feishu app from one scan: a device-code flow on the accounts host."""

import base64
import contextlib
import gzip
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

from ..._channels.http import Http
from ..._core.errors import Denied, Unanswered
from ..._core.model import Json
from ..._core.protocols import ChannelError
from .socket import CARD_CALLBACK, MESSAGE_EVENT, RECALL_EVENT

_ACCOUNTS = {"feishu": "https://accounts.feishu.cn", "lark": "https://accounts.larksuite.com"}
_BY_HAND = "Make the app in the developer console, then run: hitl setup app"


@dataclass(frozen=True)
class App:
    id: str
    secret: str = field(repr=False)
    domain: str
    user: str | None  # who scanned, if the service says


def register(
    domain: str,
    scopes: Sequence[str],
    show: Callable[[str], None],
    wait: float,
    sleep: Callable[[float], None] = time.sleep,
) -> App:
    """`show` gets the link. A scan starts on Feishu's host, even for an account on Lark."""
    brand = "feishu" if domain in _ACCOUNTS else domain
    with contextlib.closing(Http()) as http:

        def call(action: str, **form: str) -> dict[str, Json]:
            url = f"{_ACCOUNTS.get(brand, brand)}/oauth/v1/app/registration"
            return http.post(url, data={"action": action, **form})[1]

        begun = _begin(call)
        show(_link(begun["verification_uri_complete"], scopes))
        interval = float(begun.get("interval") or 5)
        end = time.monotonic() + min(wait, float(begun.get("expires_in") or 600))
        while (left := end - time.monotonic()) > 0:
            sleep(min(interval, left))
            try:
                body = call("poll", device_code=begun["device_code"])
            except ChannelError:  # the scan may have happened, so a lost poll is no reason to stop
                continue
            user, error = body.get("user_info") or {}, body.get("error")
            if user.get("tenant_brand") == "lark" and brand == "feishu":
                brand = "lark"
            if body.get("client_id") and body.get("client_secret"):
                return App(body["client_id"], body["client_secret"], brand, user.get("open_id"))
            if error == "access_denied":
                raise Denied("The scan was declined, so no app was made.")
            if error == "expired_token":
                break
            if error == "slow_down":
                interval += 5
            elif error not in (None, "authorization_pending"):
                raise ChannelError(f"the service ended the scan with {error}. {_BY_HAND}")
    raise Unanswered("The code was not scanned in time. For a new one, run: hitl setup")


def _begin(call: Callable[..., dict[str, Json]]) -> dict[str, Json]:
    if "client_secret" in call("init").get("supported_auth_methods", ()):
        kind = {"archetype": "PersonalAgent", "auth_method": "client_secret"}
        begun = call("begin", **kind, request_user_info="open_id")
        if begun.get("device_code") and begun.get("verification_uri_complete"):
            return begun
    raise ChannelError(f"the service does not offer set-up by scan just now. {_BY_HAND}")


def _link(page: str, scopes: Sequence[str]) -> str:
    # The preset would also let the app read and write the user's documents.
    addons = {
        "preset": False,
        "scopes": {"tenant": list(scopes)},
        "events": {"items": {"tenant": [MESSAGE_EVENT, RECALL_EVENT]}},
        "callbacks": {"items": [CARD_CALLBACK]},
    }
    packed = gzip.compress(json.dumps(addons, separators=(",", ":")).encode(), mtime=0)
    query = {
        "from": "sdk",
        "tp": "sdk",
        "source": "hitl-jupyter",
        "name": "hitl",
        # An app that another program listens on would lose taps to it.
        "createOnly": "true",
        "addons": base64.urlsafe_b64encode(packed).decode().rstrip("="),
    }
    return f"{page}{'&' if '?' in page else '?'}{urlencode(query)}"
