"""Each takes a value as a person wrote it, and the name they wrote it under."""

import os
import re
from collections.abc import Callable

from .._core.errors import UsageError, one_of

Parser = Callable[[object, str], object]


def text(value: object, name: str) -> str:
    if isinstance(value, str | int | os.PathLike) and not isinstance(value, bool):
        return str(value).strip()
    raise UsageError(f"{name} must be one piece of text, not a {type(value).__name__}.")


def names(value: object, name: str) -> tuple[str, ...]:
    """One, a list, or several with commas between."""
    items = value if isinstance(value, list | tuple | set) else [value]
    parts = (part for item in items for part in re.split(r"[,，;；、\s]+", text(item, name)))
    return tuple(dict.fromkeys(filter(None, parts)))


def switch(value: object, name: str) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        return word in ("true", "yes", "on", "1")
    raise UsageError(f"{name} must be on or off, not {value!r}.")


def count(value: object, name: str) -> int:
    if not str(value).strip().isdecimal():
        raise UsageError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(str(value))


def choice(*known: str, **aliases: str) -> Parser:
    def parse(value: object, name: str) -> str:
        word = str(value).strip().lower().replace("-", "_")
        return aliases.get(word) or one_of(name, value, known)

    return parse


def run_id(value: object, name: str) -> str:
    """It becomes a folder's name."""
    word = text(value, name)
    if not re.fullmatch(r"\w[\w.@=+,: -]{0,99}", word):
        raise UsageError(f"{name} {word!r} cannot name a folder. Use letters, digits, - and _.")
    return word


def domain(value: object, name: str) -> str:
    word = text(value, name)
    if re.match(r"https?://\S+$", word):
        return word.rstrip("/")
    if word.lower() not in ("feishu", "lark"):
        raise UsageError(f"{name} must be feishu, lark or a base URL, not {word!r}.")
    return word.lower()
