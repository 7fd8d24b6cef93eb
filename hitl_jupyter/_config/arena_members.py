"""Parses `arena.panel`. It is imported only when that is set."""

import re
from pathlib import PurePath
from typing import NamedTuple

from .._core.errors import UsageError, suggest
from . import parsers

_FIELDS = ("url", "model", "command", "name", "key_env")
_MAX_MEMBERS = 9
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "csh", "tcsh", "cmd", "powershell", "pwsh")
# These agents run tools by default, and we know no sure way to switch them all off.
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


def _program(command: tuple[str, ...]) -> str:
    return PurePath(command[0]).stem.lower()


def _command(value: object, name: str) -> tuple[str, ...]:
    command = parsers.words(value, name)
    if not command or not command[0]:
        raise UsageError(f"{name} names no program.")
    if _program(command) in _SHELLS or parsers.SHELL_OPERATORS & set(command):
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
        advice = advice if is_key else suggest(field, _FIELDS)
        raise UsageError(f"{name} has no {field!r}. {advice}")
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
    url = parsers.model_url(value["url"], f"{name}: url")
    return Member(label or model, model, url, (), key_env or None)


def panel(value: object, name: str) -> tuple[Member, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > _MAX_MEMBERS:
        raise UsageError(f"{name} has {len(items)} members, and the limit is {_MAX_MEMBERS}.")
    return tuple(_member(item, f"{name} entry {number}") for number, item in enumerate(items, 1))
