"""The settings of the arena."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import urlsplit

from .._core.errors import UsageError, suggest
from .._core.times import seconds
from . import parsers
from .spec import Spec, secret, setting

_FIELDS = ("url", "model", "command", "name", "key_env")
_MAX_MEMBERS = 9
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "csh", "tcsh", "cmd", "powershell", "pwsh")
# Agents that act by default, and for which no way to take every tool away has been checked.
_AGENTS = ("aider", "codex", "cursor-agent", "gemini", "goose", "hermes", "openclaw", "opencode")


class Member(NamedTuple):
    """One model: at an OpenAI-compatible endpoint, or behind a command."""

    name: str
    model: str
    url: str | None = None
    command: tuple[str, ...] = ()
    key_env: str | None = None

    @property
    def is_claude(self) -> bool:
        return bool(self.command) and _program(self.command) == "claude"


def _url(value: object, name: str) -> str:
    word = parsers.text(value, name)
    try:
        parts = urlsplit(word)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or parts.query:  # not quoted, since it may hold a key
        raise UsageError(f"{name} must be a base URL with no key in it, as in http://host:8000/v1.")
    return word.rstrip("/").removesuffix("/chat/completions")


def _program(command: tuple[str, ...]) -> str:
    return PurePath(command[0]).stem.lower()


def _command(value: object, name: str) -> tuple[str, ...]:
    command = parsers.words(value, name)
    if not command or not command[0]:
        raise UsageError(f"{name} names no program.")
    if _program(command) in _SHELLS or {"|", "||", "&&", ";", "<", ">"} & set(command):
        raise UsageError(f"{name} gets no shell. Name one program, which reads standard input.")
    if _program(command) in _AGENTS:
        raise UsageError(f"{name}: {command[0]} would have tools. Use its model's url instead.")
    if _program(command) == "claude" and command[1:] not in ((), ("-p",)):
        raise UsageError(f"{name}: claude takes no flags here, so that it has no tools. Set model.")
    return command


def _member(value: object, name: str) -> Member:
    if not isinstance(value, dict):
        raise UsageError(f"{name} must have a url and a model, or a command.")
    for field in value.keys() - _FIELDS:
        is_key = re.search("key|token|secret", str(field), re.IGNORECASE)
        advice = "Keep the key in a variable, and name that in key_env."
        raise UsageError(
            f"{name} has no {field!r}. {advice if is_key else suggest(field, _FIELDS)}"
        )
    model, label, key_env = (
        parsers.text(value.get(field) or "", f"{name}: {field}")
        for field in ("model", "name", "key_env")
    )
    if key_env and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", key_env):
        raise UsageError(f"{name}: key_env must be a variable's name, as in OPENAI_API_KEY.")
    if value.get("command") and not value.get("url"):
        command = _command(value["command"], f"{name}: command")
        label = label or model or PurePath(command[0]).name
        return Member(label, model, command=command, key_env=key_env or None)
    if value.get("command") or not (value.get("url") and model):
        raise UsageError(f"{name} must have a url and a model, or else a command.")
    return Member(label or model, model, _url(value["url"], f"{name}: url"), (), key_env or None)


def _panel(value: object, name: str) -> tuple[Member, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > _MAX_MEMBERS:
        raise UsageError(f"{name} has {len(items)} members, and the limit is {_MAX_MEMBERS}.")
    return tuple(_member(item, f"{name} entry {number}") for number, item in enumerate(items, 1))


@dataclass(init=False, repr=False, eq=False)
class ArenaSettings:
    """A part of `Settings`."""

    arena_panel: tuple[Member, ...] = setting(
        (),
        Spec(
            "The models that advise on a critical question that nobody answers.",
            _panel,
            "arena.panel",
            trust="user",
            structured=True,
        ),
    )
    arena_url: str | None = setting(
        None,
        Spec(
            "An OpenAI-compatible endpoint, as a short way to a panel.",
            _url,
            "arena.url",
            "HITL_ARENA_URL",
            "user",
        ),
    )
    arena_models: tuple[str, ...] = setting(
        (),
        Spec(
            "The models to ask there.", parsers.names, "arena.models", "HITL_ARENA_MODELS", "user"
        ),
    )
    arena_api_key: str | None = secret("HITL_ARENA_API_KEY")
    arena_mode: str = setting(
        "quick_panel",
        Spec(
            "quick_panel, deliberative_analysis or off.",
            parsers.choice("quick_panel", "deliberative_analysis", "off"),
            "arena.mode",
            "HITL_ARENA_MODE",
        ),
    )
    arena_lead: float = setting(
        120.0,
        Spec(
            "The panel starts this long before the deadline.",
            seconds,
            "arena.lead",
            "HITL_ARENA_LEAD",
        ),
    )
