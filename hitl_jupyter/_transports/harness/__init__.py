"""Whichever agent harness `transport.harness` names."""

from ..._config import parsers
from ..._config.spec import setting
from ..entry import Entry
from ..feishu import TargetSettings

_HARNESSES = ("openclaw", "hermes")


class HarnessSettings(TargetSettings):
    """harness: Which agent harness the transport 'harness' means."""

    harness: str = setting(
        "openclaw",
        parsers.choice(*_HARNESSES, "auto-detect", auto_detect="auto-detect", auto="auto-detect"),
        "transport.harness",
    )


def _meant(settings: HarnessSettings) -> str:
    if settings.harness != "auto-detect":
        return settings.harness
    from ..command import program

    names = sorted(_HARNESSES, key=lambda name: name != settings.target_type)
    return next((name for name in names if program(settings, f"{name}_command").path), "harness")


ENTRY = Entry(("Harness", "Harness"), HarnessSettings, order=35, stands_for=_meant)
