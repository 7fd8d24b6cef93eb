"""Picks the channels that leave this machine, from the settings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from ._config import Settings
from ._config.settings import SPECS
from ._core.model import Notice, State
from ._core.protocols import Channel, ChannelError, Sink
from ._core.redaction import Redactor
from ._log import layout

if TYPE_CHECKING:
    from ._channels.feishu.api import Credentials


def chosen(settings: Settings) -> str:
    """The transport's name: the one that is set, else the one that has credentials."""
    if settings.transport:
        return settings.harness if settings.transport == "harness" else settings.transport
    if settings.feishu_app_id or settings.feishu_app_secret or settings.feishu_token:
        return "feishu"
    return "webhook" if settings.feishu_webhook_url else "none"


def identity(settings: Settings) -> object:
    """Changes exactly when the channels must be built again."""
    names = [name for name, spec in SPECS.items() if spec.trust != "project"]
    return chosen(settings), settings.target_type, [getattr(settings, name) for name in names]


def build(settings: Settings, warn: Callable[[str], None]) -> list[Channel]:
    """Does no I/O, and never raises: with a broken transport the dialog still works."""
    name = chosen(settings)
    if name == "none":
        return []
    try:
        if name not in _BUILDERS:
            raise ChannelError(f"this release has no {name} transport. Run: hitl setup")
        return _BUILDERS[name](settings)
    except ChannelError as error:
        warn(f"Questions will not reach your phone: {error}")
        return [_Unusable(name, str(error))]


def problem(settings: Settings) -> str | None:
    """Why the chosen transport cannot work, as far as the settings show."""
    channels = build(settings, lambda warning: None)
    return next((each.problem for each in channels if isinstance(each, _Unusable)), None)


def audience(settings: Settings) -> tuple[str | None, tuple[str, ...]]:
    """The chosen transport's target and allowlist."""
    if chosen(settings) in ("none", "webhook"):
        return None, ()
    return settings.target, settings.allowed_users


def feishu_credentials(settings: Settings) -> "Credentials":
    from ._channels.feishu.api import Credentials

    return Credentials(
        settings.feishu_domain,
        settings.feishu_app_id,
        settings.feishu_app_secret,
        settings.feishu_token,
    )


def _feishu(settings: Settings) -> list[Channel]:
    standby = [_custom_bot(settings, "standby")] if settings.feishu_webhook_url else []
    try:
        return [_app(settings), *standby]
    except ChannelError as error:
        if not standby:
            raise
        return [_Unusable("feishu", str(error)), *standby]


def _app(settings: Settings) -> Channel:
    from ._channels.feishu.audience import Audience
    from ._channels.feishu.channel import Feishu

    credentials = feishu_credentials(settings)
    if not (credentials.has_secret or credentials.token):
        raise ChannelError("set FEISHU_APP_ID and FEISHU_APP_SECRET, or run: hitl setup")
    target = settings.target or ""
    id_type = {"ou_": "open_id", "oc_": "chat_id"}.get(target[:3], settings.target_type)
    if not target or id_type not in ("open_id", "chat_id"):
        raise ChannelError(
            "set FEISHU_TARGET to a person (ou_…) or a group (oc_…), or run: hitl setup"
        )
    audience = Audience(target, id_type, settings.allowed_users)
    folder = layout.user_folder() / "feishu"
    return Feishu(credentials, audience, folder, Redactor(settings.secrets))


def _custom_bot(settings: Settings, role: Literal["remote", "standby"]) -> Channel:
    from ._channels.feishu.webhook import Webhook

    url, redact = settings.feishu_webhook_url or "", Redactor(settings.secrets)
    return Webhook(url, settings.feishu_webhook_secret, role, redact)


def _webhook(settings: Settings) -> list[Channel]:
    if not (settings.feishu_webhook_url or "").startswith(("https://", "http://")):
        raise ChannelError("set FEISHU_WEBHOOK_URL to the custom bot's address, or run: hitl setup")
    return [_custom_bot(settings, "remote")]


# Each raises ChannelError, naming the fix, when a setting that it needs is missing.
_BUILDERS: dict[str, Callable[[Settings], list[Channel]]] = {"feishu": _feishu, "webhook": _webhook}


class _Unusable:
    """Stands in for a transport that cannot work, so that the dialog and the log say so."""

    role: Literal["remote"] = "remote"

    def __init__(self, name: str, problem: str) -> None:
        self.name, self.problem = name, problem

    def start(self, sink: Sink) -> None:
        """There is nothing to start."""

    def show(self, state: State) -> None:
        raise ChannelError(self.problem)

    def notify(self, notice: Notice) -> None:
        raise ChannelError(self.problem)

    def poll(self, final: bool) -> None:
        return None

    def close(self) -> None:
        """There is nothing to close."""
