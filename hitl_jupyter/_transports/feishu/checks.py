"""Checks a Feishu app without sending anything."""

import contextlib
from collections.abc import Callable, Iterator

from ..check import Check, Status, attempt, trouble
from . import TargetSettings, api
from .api import Api, Credentials
from .errors import ServiceError
from .socket import CARD_CALLBACK, MESSAGE_EVENT, Socket

CLIENT_VERSION = "Cards need version 7.20 or later of Feishu or Lark on the phone"
# Errors that come before the scope is checked: a refused IP address, no quota, a disabled app.
_APP_ERRORS = (99991401, 99991403, 99991662)
_ADD = "Add it under Permissions in the developer console, then publish a new version"
_CALLBACK = (
    f"In the developer console's Callbacks tab (not Events), choose the long connection, add "
    f"{CARD_CALLBACK}, and publish a new version. Stop any other program that listens on this app"
)


def missing_callback(has_typed_reply: bool) -> Check:
    if has_typed_reply:
        return Check("answer", "fail", "a typed reply came, but no tap did", _CALLBACK)
    detail = "the card was sent, but no tap came. If you did tap, the callback is missing"
    no_input = f"If the chat has no input box, also add the event {MESSAGE_EVENT}"
    return Check("answer", "fail", detail, f"{_CALLBACK}. {no_input}. {CLIENT_VERSION}")


def probe(app: Credentials, settings: TargetSettings) -> Iterator[Check]:
    with contextlib.closing(Api(app)) as service:
        credentials = attempt("credentials", lambda: _credentials(service))
        yield credentials
        if credentials.status == "fail":
            return
        target = settings.target or ""
        group = target if target.startswith("oc_") else None
        if group and not settings.allowed_users:
            detail = "the target is a group and nobody is on the allowlist, so it takes no answers"
            yield Check("allowlist", "fail", detail, "Set FEISHU_ALLOWED_USERS")
        try:
            yield from _scopes(service, group)
        except ServiceError as error:
            yield trouble("scopes", error)
        yield attempt("socket", lambda: _socket(service))


def _credentials(service: Api) -> str:
    app = service.credentials
    if not app.has_secret:
        _is_granted(lambda: service.list_messages("chat", "oc_0"))
        return f"{app.base_url} accepts the token, which will expire within two hours"
    service.token()
    return f"{app.base_url} accepts the app {app.app_id}"


def _scopes(service: Api, group: str | None) -> Iterator[Check]:
    """Each call uses an id that does not exist, so it spends no quota, and its error tells."""
    lost_replies = "bare replies, and taps that reach another host, are lost"
    no_figures = "cards have no figures"
    probes: list[tuple[str, Status, str, Callable[[], object]]] = [
        (api.SEND, "fail", "nothing can be sent", lambda: service.reply("om_0", "-", "doctor")),
        (api.READ, "fail", lost_replies, lambda: service.list_messages("chat", "oc_0")),
        (api.IMAGES, "warn", no_figures, lambda: service.upload_image(b"", "image/png")),
    ]
    granted = []
    for scope, status, loss, call in probes:
        if _is_granted(call):
            granted.append(scope)
        else:
            yield Check("scopes", status, f"{scope} is missing, so {loss}", _ADD)
    if group and api.READ in granted:
        if _is_granted(lambda: service.list_messages("chat", group)):
            granted.append(api.READ_GROUPS)
        else:
            detail = f"{api.READ_GROUPS} is missing, so the group cannot be read"
            yield Check("scopes", "fail", detail, _ADD)
    if _is_granted(lambda: service.buzz("om_0", ["ou_0"])):
        granted.append(api.BUZZ)
    if granted:
        yield Check("scopes", "ok", ", ".join(granted))


def _is_granted(call: Callable[[], object]) -> bool:
    try:
        call()
    except ServiceError as error:
        if error.retry or error.kind == "token" or error.code in (None, *_APP_ERRORS):
            raise
        return error.kind != "scope"
    return True


def _socket(service: Api) -> str:
    Socket(service).close(0)
    return "the long connection opens"
