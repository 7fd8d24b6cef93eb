"""The guard's settings as they apply here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._asking.environment import Environment
from .._config import Settings, places
from .._config.guard_settings import MODES
from .._core.errors import suggest
from .._core.model import RISKS
from .._core.redaction import Redactor
from .._risk.model import Finding, Rule

if TYPE_CHECKING:
    from .._risk.rulebook import Rulebook

_NAMES = ("autoguard", "guard_strict", "production", "guard_rules", "guard_silence")


@dataclass(frozen=True)
class Policy:
    mode: str = "off"
    strict: bool = False
    production: bool = False
    extra: tuple[Rule, ...] = ()
    silenced: frozenset[str] = frozenset()
    language: str = "en"
    folder: Path = field(default_factory=Path)  # the project's, where rules can be always allowed
    redactor: Callable[[], Redactor] = Redactor

    @property
    def rules(self) -> Rulebook:
        from .._risk.rulebook import rulebook

        return rulebook(self.extra, self.silenced)

    def raised(self, risk: str | None) -> str | None:
        if not self.production:
            return risk
        return RISKS[min(RISKS.index(risk or "medium") + 1, len(RISKS) - 1)]

    def risk_of(self, finding: Finding) -> str:
        return self.raised(finding.rule.risk) or finding.rule.risk

    def blocks(self, finding: Finding) -> bool:
        return not finding.site.guarded and (self.strict or self.risk_of(finding) != "medium")


def of(env: Environment) -> Policy:
    """A project's file may have come with a clone, so it adds to the user's caution only."""
    settings, warn = env.settings(), env.warn
    values = {name: getattr(settings, name) for name in _NAMES}
    sources = {name: settings.sources[name] for name in _NAMES if name in settings.sources}
    if sources and (project := places.find_project_config(env.folder)):
        prefix = f"{project[0]}:"
        from_project = {name: place for name, place in sources.items() if place.startswith(prefix)}
        if from_project:
            values |= _tightened(values, from_project, _users_own(settings), warn)
    mode, strict, production, rules, silenced = (values[name] for name in _NAMES)
    policy = Policy(mode, strict, production, rules, frozenset(silenced), settings.language)
    policy = replace(policy, folder=env.folder, redactor=env.redactor)
    for name in policy.silenced - {*policy.rules.ids} if policy.silenced else ():
        warn(f"guard.silence: there is no rule {name!r}. {suggest(name, policy.rules.ids)}")
    return policy


def _tightened(
    values: dict[str, Any],
    sources: dict[str, str],
    own: dict[str, Any],
    warn: Callable[[str], None],
) -> dict[str, Any]:
    from .._risk import catalog

    result: dict[str, Any] = {}
    for name, place in sources.items():
        given, mine = values[name], own.get(name, getattr(Settings, name))
        if name == "guard_rules":
            result[name] = (*given, *mine)
            continue
        if name == "guard_silence":
            serious = {r.id for r in catalog.RULES if r.risk != "medium"}
            serious |= {rule.id for rule in own.get("guard_rules", ())}
            serious |= {*given} if own.get("guard_strict") or own.get("production") else set()
            result[name] = (*mine, *(each for each in given if each not in serious))
            loosens = not {*given} <= {*result[name]}
        else:
            result[name] = max(given, mine, key=MODES.index if name == "autoguard" else int)
            loosens = result[name] != given
        if loosens:
            warn(
                f"{place}: a project's file may have come with a clone, so it cannot weaken the "
                f"guard. To do that, set it in {places.user_config()}."
            )
    return result


def _users_own(settings: Settings) -> dict[str, Any]:
    from .._config import yaml_file

    path = places.find_user_config()
    values = yaml_file.read(path, settings.table, lambda warning: None) if path else {}
    return {name: value for name, (value, _) in values.items()}
