"""Picks the channels that leave this machine, from the settings."""

from collections.abc import Callable
from typing import Literal

from ._config import Settings
from ._config.settings import SPECS
from ._core.model import Notice, State
from ._core.protocols import Channel, ChannelError, Sink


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


# Each raises ChannelError, naming the fix, when a setting that it needs is missing.
_BUILDERS: dict[str, Callable[[Settings], list[Channel]]] = {}


class _Unusable:
    """Stands in for a transport that cannot work, so that the dialog and the log say so."""

    role: Literal["remote"] = "remote"

    def __init__(self, name: str, problem: str) -> None:
        self.name, self._problem = name, problem

    def start(self, sink: Sink) -> None:
        """There is nothing to start."""

    def show(self, state: State) -> None:
        raise ChannelError(self._problem)

    def notify(self, notice: Notice) -> None:
        raise ChannelError(self._problem)

    def poll(self, final: bool) -> None:
        return None

    def close(self) -> None:
        """There is nothing to close."""
