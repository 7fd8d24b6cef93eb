"""The table of settings. `%config Hitl`, the environment and the YAML files all follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from .._core.policy import FALLBACKS
from .._core.times import seconds
from .._core.words import LANGUAGES
from . import parsers
from .arena_settings import ArenaSettings
from .guard_settings import GuardSettings
from .spec import Spec, setting
from .transport_settings import TransportSettings


def _wait(severity: str, default: float, env: str | None = None) -> Any:
    description = f"How long a {severity} question waits."
    return setting(default, Spec(description, seconds, f"timing.{severity}_wait_sec", env))


def _fallback(severity: str, default: str, key: str) -> Any:
    description = f"What silence does to a {severity} question that has a default."
    return setting(default, Spec(description, parsers.choice(*FALLBACKS), f"fallback.{key}"))


# Generating methods for so many fields would be a tenth of what `%load_ext` adds.
@dataclass(init=False, repr=False, eq=False)
class Settings(TransportSettings, GuardSettings, ArenaSettings):
    """The values in force. To change one, use `dataclasses.replace`."""

    run_dir: Path = setting(
        ".hitl", Spec("The log's folder.", yaml="run_dir", env="HITL_RUN_DIR", is_path=True)
    )
    run: str | None = setting(
        None, Spec("The run's id. Unset, each process is a run.", parsers.run_id, env="HITL_RUN")
    )
    language: str = setting(
        "en",
        Spec(
            "The language of dialogs and cards.",
            parsers.choice(*LANGUAGES, english="en", chinese="zh", zh_cn="zh", 中文="zh"),
            "language",
            "HITL_LANGUAGE",
        ),
    )
    idle_after: float = setting(
        120.0,
        Spec("No input for this long means away.", seconds, "timing.idle_after", "HITL_IDLE_AFTER"),
    )
    low_wait: float = _wait("low", 900.0)
    normal_wait: float = _wait("normal", 900.0, "EXPERIMENT_GRILL_NORMAL_WAIT")
    critical_wait: float = _wait("critical", 300.0, "EXPERIMENT_GRILL_CRITICAL_WAIT")
    check_interval: float = setting(
        0.5,
        Spec(
            "How often the inbox file is read.",
            seconds,
            "timing.check_interval_sec",
            "EXPERIMENT_GRILL_CHECK_INTERVAL",
        ),
    )
    low_fallback: str = _fallback("low", "proceed", "low_risk")
    normal_fallback: str = _fallback("normal", "provisional", "normal")
    critical_fallback: str = _fallback("critical", "arena", "critical")
    irreversible_fallback: str = setting(
        "block",
        Spec("Irreversible work always blocks.", parsers.choice("block"), "fallback.irreversible"),
    )
    max_provisional: int | None = setting(
        None,
        Spec(
            "After this many provisional choices in a row for a key prefix, a person must answer.",
            parsers.count,
            "fallback.max_provisional",
        ),
    )
    notify: bool = setting(
        True,
        Spec(
            "While you are away, tell your phone when a cell fails or a long run ends.",
            parsers.switch,
            "notify",
            "HITL_NOTIFY",
        ),
    )
    long_run: float = setting(
        300.0, Spec("A run this long is worth a notice when it ends.", seconds, "timing.long_run")
    )
    replay: str | None = setting(
        None,
        Spec("Take answers from this log, run or exported file.", env="HITL_REPLAY", is_path=True),
    )

    # Where each value that is not a built-in default came from.
    sources: Mapping[str, str] = field(default_factory=dict)

    def __init__(self, **values: Any) -> None:
        vars(self).update({"sources": {}, **values})  # the class holds the other defaults

    @property
    def waits(self) -> dict[str, float]:
        return {"low": self.low_wait, "normal": self.normal_wait, "critical": self.critical_wait}

    @property
    def fallbacks(self) -> dict[str, str]:
        return {
            "low": self.low_fallback,
            "normal": self.normal_fallback,
            "critical": self.critical_fallback,
        }

    @property
    def secrets(self) -> list[str]:
        values = (getattr(self, name) for name, spec in SPECS.items() if spec.trust == "secret")
        return list(filter(None, values))


SPECS: dict[str, Spec] = {f.name: f.metadata["spec"] for f in fields(Settings) if f.metadata}
