"""The settings of the guard rails."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .._core.errors import UsageError, one_of, suggest
from . import parsers
from .spec import setting

if TYPE_CHECKING:
    from .._risk.model import Rule

MODES = ("off", "warn", "on")
_FIELDS = ("id", "risk", "message", "calls", "commands")


def _mode(value: object, name: str) -> str:
    word = str(value).strip().lower()
    return {"true": "on", "false": "off"}.get(word) or one_of(name, value, MODES)


def _rules(value: object, name: str) -> tuple[Rule, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, dict) for each in value):
        raise UsageError(f"{name} must be a list of rules, each with {', '.join(_FIELDS)}.")
    return tuple(_rule(each, name) for each in value)


def _rule(fields: dict[str, object], name: str) -> Rule:
    from .._risk import catalog
    from .._risk.model import LEVELS, Rule
    from .._risk.patterns import CallPattern, CommandPattern

    for field in fields.keys() - _FIELDS:
        raise UsageError(f"{name}: a rule has no field {field!r}. {suggest(field, _FIELDS)}")
    id = parsers.text(fields.get("id", ""), f"{name}: id")
    if not re.fullmatch(r"\w[\w-]*", id):
        raise UsageError(f"{name}: each rule needs an id of letters, digits and -, not {id!r}.")
    if any(id == rule.id for rule in catalog.RULES):
        raise UsageError(f"{name}: {id!r} is a built-in rule. Give yours another id.")
    calls, commands = (_patterns(fields.get(key, []), f"{name}: {key}") for key in _FIELDS[3:])
    if not calls and not commands:
        raise UsageError(f"{name}: the rule {id!r} has neither calls nor commands.")
    for patterns, read in ((calls, CallPattern.read), (commands, CommandPattern.read)):
        for pattern in patterns:
            try:
                read(pattern)
            except ValueError as error:
                raise UsageError(f"{name}: in {pattern!r}, {error}.") from None
    message = parsers.text(fields.get("message", ""), f"{name}: message")
    messages = (message, message) if message else (f"matches the rule {id}", f"触发规则 {id}")
    return Rule(id, one_of("risk", fields.get("risk", "high"), LEVELS), messages, calls, commands)


def _patterns(value: object, name: str) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(filter(None, (parsers.text(item, name) for item in items)))


class GuardSettings:
    """A project's file can tighten these but not loosen them: see _guard/policy.py.

    autoguard: Scan every cell: off, warn or on.
    guard_strict: Medium findings ask too.
    production: This is production: approvals get a banner, and one more level of risk.
    guard_rules: Your own rules for the scanner.
    guard_silence: Rules that give no finding.
    """

    autoguard: str = setting("off", _mode, "guard.autoguard", "HITL_AUTOGUARD")
    guard_strict: bool = setting(False, parsers.switch, "guard.strict", "HITL_GUARD_STRICT")
    production: bool = setting(False, parsers.switch, "guard.production", "HITL_PRODUCTION")
    guard_rules: tuple[Rule, ...] = setting((), _rules, "guard.rules", is_nested=True)
    guard_silence: tuple[str, ...] = setting(
        (), parsers.names, "guard.silence", "HITL_GUARD_SILENCE"
    )
