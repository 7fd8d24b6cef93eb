"""The calls to the service. Each raises ServiceError, and any thread may make them."""

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._channels.http import TIMEOUT, Http, NoResponse, dumps, host, loads, network_advice
from ..._core.model import Json
from ..._util.backoff import Backoff
from .errors import Kind, ServiceError, refusal

SEND = "im:message:send_as_bot"
READ = "im:message:readonly"
READ_GROUPS = "im:message.group_msg"
GROUP_MENTIONS = "im:message.group_at_msg:readonly"
IMAGES = "im:resource"
BUZZ = "im:message.urgent"

_HOSTS = {"feishu": "https://open.feishu.cn", "lark": "https://open.larksuite.com"}
_RENEW_EARLY = 300
# Together they outlast the one-second window in which messages are counted.
_BUSY = Backoff((0.05, 0.15, 0.4, 0.7), jitter=(0.8, 1.2))
_QUICK = 1.5  # the timeout of a call that holds up a reply, whose deadline may be near
_READING = f"{READ} (for a group, also {READ_GROUPS})"


class Web(Http):
    """Makes calls in the envelope that apps and custom bots share."""

    def call(self, method: str, url: str, *, scope: str = "", **request: Any) -> dict[str, Json]:
        """The body of a response whose code is 0. `request` holds httpx's arguments."""
        if "json" in request:  # older httpx escapes Chinese, which doubles its counted size
            request["content"] = dumps(request.pop("json")).encode()
            kind = {"Content-Type": "application/json; charset=utf-8"}
            request["headers"] = {**request.get("headers", {}), **kind}
        # A refusal that passes in a moment is waited out, since it is not worth showing.
        for failures in range(1, len(_BUSY.pauses) + 1):
            try:
                return self._try(method, url, scope, request)
            except ServiceError as error:
                if error.kind != "busy":
                    raise
            time.sleep(_BUSY.pause(failures))
        return self._try(method, url, scope, request)

    def _try(self, method: str, url: str, scope: str, request: dict[str, Any]) -> dict[str, Json]:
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


@dataclass(frozen=True)
class Credentials:
    """An app's id and secret, or a token that someone else keeps fresh."""

    domain: str = "feishu"  # or "lark", or a base URL
    app_id: str | None = None
    secret: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)

    @property
    def base_url(self) -> str:
        return _HOSTS.get(self.domain, self.domain)

    @property
    def has_secret(self) -> bool:
        return bool(self.app_id and self.secret)


class Api:
    def __init__(
        self,
        credentials: Credentials,
        now: Callable[[], float] = time.time,
        timeout: float = TIMEOUT,
    ) -> None:
        self.credentials = credentials
        self._now, self._web = now, Web(timeout)
        self._token_lock = threading.Lock()
        self._token, self._expires = "", 0.0
        self._bot: str | None = None
        self.skew = 0.0  # how far the service's clock is ahead of ours, as the last card showed

    def token(self, refused: str | None = None) -> str:
        """A tenant access token, other than the `refused` one if the service has another."""
        app = self.credentials
        if not app.has_secret:
            return app.token or ""
        with self._token_lock:
            if self._token == refused or self._now() >= self._expires:
                url = f"{app.base_url}/open-apis/auth/v3/tenant_access_token/internal"
                body = {"app_id": app.app_id, "app_secret": app.secret}
                granted = self._web.call("POST", url, json=body)
                self._token = granted["tenant_access_token"]
                self._expires = self._now() + granted["expire"] - _RENEW_EARLY
            return self._token

    def send_card(self, target: str, is_group: bool, once: str, card: Json) -> dict[str, Json]:
        """Returns the message. For an hour, calls with the same `once` make only one."""
        body = {"receive_id": target, **_message("interactive", card, once)}
        query = {"receive_id_type": "chat_id" if is_group else "open_id"}
        sent = self._im("POST", "messages", SEND, params=query, json=body)
        if not sent.get("message_id"):
            message = "the service did not confirm the card. It will be tried again"
            raise ServiceError("lost", message)
        if sent.get("create_time"):
            self.skew = int(sent["create_time"]) / 1000 - self._now()
        return sent

    def reply(self, message_id: str, text: str, once: str) -> dict[str, Json]:
        """Feishu interprets markup in the text, so the caller must have disarmed it."""
        body = _message("text", {"text": text}, once)
        return self._im("POST", f"messages/{message_id}/reply", SEND, json=body)

    def patch_card(self, message_id: str, card: Json) -> None:
        self._im("PATCH", f"messages/{message_id}", SEND, json={"content": dumps(card)})

    def buzz(self, message_id: str, users: Sequence[str]) -> None:
        path, body = f"messages/{message_id}/urgent_app", {"user_id_list": list(users)}
        self._im("PATCH", path, BUZZ, params={"user_id_type": "open_id"}, json=body)

    def upload_image(self, data: bytes, mime: str) -> str:
        form, files = {"image_type": "message"}, {"image": ("figure", data, mime)}
        return str(self._im("POST", "images", IMAGES, data=form, files=files)["image_key"])

    def list_messages(
        self, kind: str, container: str, start: float | None = None, page: str | None = None
    ) -> tuple[list[Json], str | None]:
        """One page of a "chat" or a "thread", newest first, and the token of the next."""
        query: dict[str, object] = {"container_id_type": kind, "container_id": container}
        query |= {"sort_type": "ByCreateTimeDesc", "page_size": 50}
        if start is not None:
            query["start_time"] = max(0, int(start))
        if page:
            query["page_token"] = page
        data = self._im("GET", "messages", _READING, params=query)
        return data.get("items") or [], data.get("page_token") if data.get("has_more") else None

    def get_message(self, message_id: str) -> dict[str, Json]:
        data = self._im("GET", f"messages/{message_id}", _READING, timeout=_QUICK)
        # A bundle of forwarded messages comes with all that is in it.
        for item in data.get("items") or ():
            if item.get("message_id") == message_id:
                return dict(item)
        raise ServiceError("later", "the service does not list that message yet")

    def bot_ids(self) -> set[str]:
        """The ids that a mention of this app's bot can carry."""
        if self._bot is None:
            self._bot = (self._call("GET", "bot/v3/info", "").get("bot") or {}).get("open_id")
        return set(filter(None, [self._bot, self.credentials.app_id]))

    def discover(self) -> tuple[str, dict[str, Json]]:
        """The address for one long connection, and the service's settings for it."""
        app = self.credentials
        body = {"AppID": app.app_id, "AppSecret": app.secret}
        data = self._web.call("POST", f"{app.base_url}/callback/ws/endpoint", json=body)["data"]
        return data["URL"], data.get("ClientConfig") or {}

    def close(self) -> None:
        self._web.close()

    def _im(self, method: str, path: str, scope: str, **request: Any) -> dict[str, Json]:
        return self._call(method, f"im/v1/{path}", scope, **request).get("data") or {}

    def _call(self, method: str, path: str, scope: str, **request: Any) -> dict[str, Json]:
        url = f"{self.credentials.base_url}/open-apis/{path}"

        def call(token: str) -> dict[str, Json]:
            headers = {"Authorization": f"Bearer {token}"}
            return self._web.call(method, url, scope=scope, headers=headers, **request)

        token = self.token()
        try:
            return call(token)
        except ServiceError as error:
            if error.kind != "token" or not self.credentials.has_secret:
                raise
        return call(self.token(refused=token))


def _message(kind: str, content: Json, once: str) -> dict[str, str]:
    uuid = hashlib.sha256(once.encode()).hexdigest()[:40]
    return {"msg_type": kind, "content": dumps(content), "uuid": uuid}
