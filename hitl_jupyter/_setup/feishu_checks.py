"""Checks a Feishu app without sending anything."""

import contextlib
from collections.abc import Callable, Iterator

from .. import _transports
from .._channels.feishu import api
from .._channels.feishu.api import Api
from .._channels.feishu.errors import ServiceError
from .._channels.feishu.socket import Socket
from .._config import Settings
from .check import Check, Status, attempt, trouble

# What the service says before it looks at a call's parameters: IP address, quota, a disabled app.
_OF_THE_APP = (99991401, 99991403, 99991662)
_ADD = "Add it under Permissions in the developer console, then publish a new version"


def probe(settings: Settings) -> Iterator[Check]:
    with contextlib.closing(Api(_transports.feishu_credentials(settings))) as service:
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
    """Each call names nothing that exists, so it fails either way and spends no quota."""
    probes: list[tuple[str, Status, str, Callable[[], object]]] = [
        (api.SEND, "fail", "nothing can be sent", lambda: service.reply("om_0", "-", "doctor")),
        (
            api.READ,
            "fail",
            "bare replies, and taps that reach another host, are lost",
            lambda: service.list_messages("chat", "oc_0"),
        ),
        (
            api.IMAGES,
            "warn",
            "cards have no figures",
            lambda: service.upload_image(b"", "image/png"),
        ),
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
        if error.retry or error.kind == "token" or error.code in (None, *_OF_THE_APP):
            raise
        return error.kind != "scope"
    return True


def _socket(service: Api) -> str:
    Socket(service).close(0)
    return "the long connection opens"
