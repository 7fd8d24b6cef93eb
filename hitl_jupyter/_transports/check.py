"""One finding of `hitl doctor`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .._core.protocols import ChannelError

Status = Literal["ok", "warn", "fail"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str
    fix: str | None = None


def trouble(name: str, message: object, status: Status = "fail", fix: str = "") -> Check:
    """Splits one of our errors, which give the cause first and then the fix."""
    text = re.sub(r"\. (?:It will be tried again|Run: hitl doctor)", "", str(message))
    cause, _, rest = text.partition(". ")
    if not rest and text.startswith("set "):
        cause, rest = "a setting is missing", f"S{text[1:]}"
    return Check(name, status, cause, rest or fix or "Try again, or run: hitl setup --redo")


def attempt(name: str, action: Callable[[], str]) -> Check:
    """`action` returns what it found, or raises ChannelError."""
    try:
        return Check(name, "ok", action())
    except ChannelError as error:
        return trouble(name, error)
