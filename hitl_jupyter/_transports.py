"""Picks the channels that leave this machine, from the settings."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from ._config import Settings
from ._config.settings import SPECS
from ._core.model import Notice, State
from ._core.protocols import Channel, ChannelError, Sink
from ._core.redaction import Redactor
from ._log import layout

if TYPE_CHECKING:
    from ._channels.chat.program import Program
    from ._channels.feishu.api import Credentials
    from ._channels.feishu.audience import Audience


def chosen(settings: Settings) -> str:
    """The transport's name: the one that is set, else the one that has credentials."""
    if settings.transport:
        return _harness(settings) if settings.transport == "harness" else settings.transport
    if settings.feishu_app_id or settings.feishu_app_secret or settings.feishu_token:
        return "feishu"
    if settings.telegram_token and settings.telegram_chat_id:  # a token alone may be another tool's
        return "telegram"
    return "webhook" if settings.feishu_webhook_url else "none"


def behind_relay(settings: Settings) -> Settings:
    """For the login node, which may share the compute nodes' settings."""
    return replace(settings, transport=None) if settings.transport == "relay" else settings


def identity(settings: Settings) -> object:
    """Changes exactly when the channels must be built again."""
    names = [name for name, spec in SPECS.items() if spec.trust != "project"]
    return chosen(settings), settings.target_type, [getattr(settings, name) for name in names]


def build(settings: Settings, warn: Callable[[str], None]) -> list[Channel]:
    """Reaches no network, and never raises: with a broken transport the dialog still works."""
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
    if chosen(settings) in ("none", "webhook", "stdio", "relay"):
        return None, ()
    if chosen(settings) == "telegram":
        return settings.telegram_chat_id, settings.telegram_allowed_users
    return settings.target, settings.allowed_users


def feishu_credentials(settings: Settings) -> "Credentials":
    from ._channels.feishu.api import Credentials

    return Credentials(
        settings.feishu_domain,
        settings.feishu_app_id,
        settings.feishu_app_secret,
        settings.feishu_token,
    )


def program(settings: Settings, transport: str) -> "Program":
    """The command behind openclaw, hermes or larksuite."""
    from ._channels.chat.program import Program

    name = f"{'lark_cli' if transport == 'larksuite' else transport}_command"
    return Program(getattr(settings, name), str(SPECS[name].env))


def _harness(settings: Settings) -> str:
    if settings.harness != "auto-detect":
        return settings.harness
    names = ("hermes", "openclaw") if settings.target_type == "hermes" else ("openclaw", "hermes")
    return next((name for name in names if program(settings, name).path), "harness")


def _feishu(settings: Settings) -> list[Channel]:
    standby = [_custom_bot(settings, "standby")] if settings.feishu_webhook_url else []
    try:
        return [_app(settings), *standby]
    except ChannelError as error:
        if not standby:
            raise
        return [_Unusable("feishu", str(error)), *standby]


def _app(settings: Settings) -> Channel:
    from ._channels.feishu.channel import Feishu

    credentials = feishu_credentials(settings)
    if not (credentials.has_secret or credentials.token):
        raise ChannelError("set FEISHU_APP_ID and FEISHU_APP_SECRET, or run: hitl setup")
    folder = layout.user_folder() / "feishu"
    return Feishu(credentials, _feishu_audience(settings), folder, Redactor(settings.secrets))


def _feishu_audience(settings: Settings) -> "Audience":
    from ._channels.feishu.audience import Audience

    target = settings.target or ""
    id_type = {"ou_": "open_id", "oc_": "chat_id"}.get(target[:3], settings.target_type)
    if not target or id_type not in ("open_id", "chat_id"):
        raise ChannelError(
            "set FEISHU_TARGET to a person (ou_…) or a group (oc_…), or run: hitl setup"
        )
    return Audience(target, id_type, settings.allowed_users)


def _custom_bot(settings: Settings, role: Literal["remote", "standby"]) -> Channel:
    from ._channels.feishu.webhook import Webhook

    url, redact = settings.feishu_webhook_url or "", Redactor(settings.secrets)
    return Webhook(url, settings.feishu_webhook_secret, role, redact)


def _webhook(settings: Settings) -> list[Channel]:
    if not (settings.feishu_webhook_url or "").startswith(("https://", "http://")):
        raise ChannelError("set FEISHU_WEBHOOK_URL to the custom bot's address, or run: hitl setup")
    return [_custom_bot(settings, "remote")]


def _telegram(settings: Settings) -> list[Channel]:
    from ._channels.telegram.api import Bot
    from ._channels.telegram.channel import Telegram
    from ._channels.telegram.incoming import Place

    token, chat = settings.telegram_token, settings.telegram_chat_id
    if not (token and chat):
        raise ChannelError("set TELEGRAM_BOT_TOKEN and TELEGRAM_CHAT_ID, or run: hitl setup")
    place, allowed = Place.parse(chat), settings.telegram_allowed_users
    if place is None or not all(re.fullmatch(r"-?[0-9]+", name) for name in allowed):
        raise ChannelError(
            "TELEGRAM_CHAT_ID and TELEGRAM_ALLOWED_USERS take numbers, not names. "
            "To find them, run: hitl setup telegram"
        )
    bot, root = Bot(settings.telegram_api_url, token), layout.user_folder() / "telegram"
    return [Telegram(bot, place, allowed, root, Redactor(settings.secrets))]


def _through_program(settings: Settings) -> list[Channel]:
    from ._channels.chat.harness import Address
    from ._channels.files import digest
    from ._channels.hermes import Hermes
    from ._channels.lark_cli import LarkCli
    from ._channels.openclaw import OpenClaw

    name, redact = chosen(settings), Redactor(settings.secrets)
    if name == "harness":
        raise ChannelError("neither openclaw nor hermes was found. Install one, or run: hitl setup")
    command = program(settings, name)
    command.require()
    if name == "larksuite":
        people = _feishu_audience(settings)
        return [
            LarkCli(command, people, layout.user_folder() / name / digest(people.target), redact)
        ]
    address = Address.parse(settings.target)
    folder = layout.user_folder() / name / digest(str(address))
    if name == "hermes":
        return [Hermes(command, address, folder, redact)]
    return [OpenClaw(command, address, settings.allowed_users, folder, redact)]


def _stdio(settings: Settings) -> list[Channel]:
    from ._channels import stdio

    stdio.check_streams()
    return [stdio.Stdio(Redactor(settings.secrets))]


def _relay(settings: Settings) -> list[Channel]:
    from ._cluster.outpost import Outpost
    from ._cluster.spool import Spool

    return [Outpost(Spool(settings.run_dir))]


# Each raises ChannelError, naming the fix, when a setting that it needs is missing.
_BUILDERS: dict[str, Callable[[Settings], list[Channel]]] = {
    "feishu": _feishu,
    "webhook": _webhook,
    "telegram": _telegram,
    "stdio": _stdio,
    "relay": _relay,
    **dict.fromkeys(("harness", "openclaw", "hermes", "larksuite"), _through_program),
}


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
