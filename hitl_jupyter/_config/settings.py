"""The general settings, and the table that joins them with those of the layers above."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from .._core.policy import FALLBACKS
from .._core.times import seconds
from .._core.words import LANGUAGES
from . import parsers
from .arena_settings import ArenaSettings
from .guard_settings import GuardSettings
from .spec import Spec, setting

_S = TypeVar("_S", bound="Settings")
_SEVERITIES = ("low", "normal", "critical")
_language = parsers.choice(*LANGUAGES, english="en", chinese="zh", zh_cn="zh", 中文="zh")
_fallback = parsers.choice(*FALLBACKS)


class Settings(GuardSettings, ArenaSettings):
    """The values in force. A subclass declares further settings, for a `Table` to take in.

    run_dir: The log's folder.
    run: The run's id. Unset, each process is a run.
    language: The language of dialogs and cards.
    idle_after: No input for this long means away.
    low_wait: How long a low question waits.
    normal_wait: How long a normal question waits.
    critical_wait: How long a critical question waits.
    check_interval: How often the inbox file is read.
    low_fallback: What silence does to a low question that has a default.
    normal_fallback: What silence does to a normal question that has a default.
    critical_fallback: What silence does to a critical question that has a default.
    irreversible_fallback: Irreversible work always blocks.
    max_provisional: A person must answer after this many provisional choices in a row for a prefix.
    notify: While you are away, tell your phone when a cell fails or a long run ends.
    long_run: A run this long is worth a notice when it ends.
    quiet_hours: As in 23:00-07:00. Little makes a sound then, and one card sums it up afterwards.
    watch: With a phone set up, watch kernels, and processes with a card open, unasked.
    heartbeat_url: Pinged while a watched run lives, so that a service notices a lost machine.
    replay: Take answers from this log, run or exported file.
    resume: Reuse what people answered in this log, run or export, or in the `last` run.
    """

    table: ClassVar[Table]
    sources: Mapping[str, str]  # where each value that is not a built-in default came from

    transport: str | None = None  # declared by the registry, which knows the choices
    run_dir: Path = setting(".hitl", yaml="run_dir", env="HITL_RUN_DIR", is_path=True)
    run: str | None = setting(None, parsers.run_id, env="HITL_RUN")
    language: str = setting("en", _language, "language", "HITL_LANGUAGE")
    idle_after: float = setting(120.0, seconds, "timing.idle_after", "HITL_IDLE_AFTER")
    low_wait: float = setting(900.0, seconds, "timing.low_wait_sec")
    normal_wait: float = setting(
        900.0, seconds, "timing.normal_wait_sec", "EXPERIMENT_GRILL_NORMAL_WAIT"
    )
    critical_wait: float = setting(
        300.0, seconds, "timing.critical_wait_sec", "EXPERIMENT_GRILL_CRITICAL_WAIT"
    )
    check_interval: float = setting(
        0.5, seconds, "timing.check_interval_sec", "EXPERIMENT_GRILL_CHECK_INTERVAL"
    )
    low_fallback: str = setting("proceed", _fallback, "fallback.low_risk")
    normal_fallback: str = setting("provisional", _fallback, "fallback.normal")
    critical_fallback: str = setting("arena", _fallback, "fallback.critical")
    irreversible_fallback: str = setting("block", parsers.choice("block"), "fallback.irreversible")
    max_provisional: int | None = setting(None, parsers.count, "fallback.max_provisional")
    notify: bool = setting(True, parsers.switch, "notify", "HITL_NOTIFY")
    long_run: float = setting(300.0, seconds, "timing.long_run")
    quiet_hours: str | None = setting(None, parsers.quiet_hours, "quiet_hours", "HITL_QUIET_HOURS")
    watch: bool = setting(True, parsers.switch, "watch", "HITL_WATCH")
    heartbeat_url: str | None = setting(
        None, parsers.ping_url, "heartbeat_url", "HITL_HEARTBEAT_URL", "user"
    )
    replay: str | None = setting(None, env="HITL_REPLAY", is_path=True)
    resume: str | None = setting(None, env="HITL_RESUME")

    def __init__(self, **values: Any) -> None:
        vars(self).update({"sources": {}, **values})

    def replace(self: _S, **changes: Any) -> _S:
        return type(self)(**vars(self) | changes)

    @property
    def waits(self) -> dict[str, float]:
        return {severity: getattr(self, f"{severity}_wait") for severity in _SEVERITIES}

    @property
    def fallbacks(self) -> dict[str, str]:
        return {severity: getattr(self, f"{severity}_fallback") for severity in _SEVERITIES}

    @property
    def secrets(self) -> list[str]:
        names = tuple(name for name, spec in self.table.specs.items() if spec.trust == "secret")
        names = (*names, "heartbeat_url")  # whoever has it can silence the alarm
        values = [value for name in names if (value := getattr(self, name))]
        # One setting may hold several addresses.
        return [*values, *(url for v in values for url in re.split(r"[\s,]+(?=\w+://)", v))]


class Table:
    """Every setting: those of `parts`, which are subclasses of `Settings`.

    `%config Hitl`, the environment and the YAML files all follow from it.
    """

    def __init__(self, *parts: type[Settings]) -> None:
        # Python wants a class listed before its bases.
        bases = sorted(dict.fromkeys(parts), key=lambda part: -len(part.__mro__))
        self.settings: type[Settings] = type("Settings", tuple(bases), {"table": self})
        classes = dict.fromkeys(base for each in parts for base in reversed(each.__mro__))
        members = (member for each in classes for member in vars(each).items())
        docs = "\n".join(part.__doc__ or "" for part in self.settings.__mro__)
        self.help = dict(re.findall(r"(?m)^ *(\w+): (.+)", docs))
        self._index({name: spec for name, spec in members if isinstance(spec, Spec)})

    def add(self, part: type[Settings]) -> None:
        """Take in more settings. Values that were resolved earlier get their defaults."""
        specs = {name: spec for name, spec in vars(part).items() if isinstance(spec, Spec)}
        for name, spec in specs.items():
            if hasattr(self.settings, name) or spec.env in self.by_variable:
                raise ValueError(f"{spec.env} is already a setting")
        for name, spec in specs.items():
            setattr(self.settings, name, spec)
        self._index(self.specs | specs)

    def _index(self, specs: dict[str, Spec]) -> None:
        self.specs = specs
        self.by_variable = {spec.env: name for name, spec in self.specs.items() if spec.env}
        self.by_key = {spec.yaml: name for name, spec in self.specs.items() if spec.yaml}
        self.sections = {key.rpartition(".")[0] for key in self.by_key} - {""}
        added = (env for env, name in self.by_variable.items() if not hasattr(Settings, name))
        # How the variables that `parts` add begin, such as "HITL_".
        self.prefixes = tuple({"".join(env.partition("_")[:2]) for env in added})
