"""Each takes a value as a person wrote it, and the name they wrote it under."""

import os
import re
import shlex
from collections.abc import Callable

from .._core.errors import UsageError, one_of
from . import paths

Parser = Callable[[object, str], object]

_CURLY, _INVISIBLE = "“”„‘’「」＂＇", "\u200b\u200e\ufeff"
_QUOTES = f"\"'{_CURLY}"
_STRAIGHT = str.maketrans("“”", '""')
_BRACKETS = {"[": "]", "(": ")", "{": "}", "【": "】", "［": "］", "（": "）"}


def unquoted(value: str) -> str:
    """Without the quotes that no parser took off: curly ones, or any in a variable's value."""
    value = value.strip().strip(_INVISIBLE)
    inner = value[1:-1]
    if len(value) < 2 or not {value[0], value[-1]} <= set(_QUOTES) or set(inner) & set(_QUOTES):
        return value
    # Straight ones around a space may make one word of a command.
    return value if value[0] in "\"'" and value[0] == value[-1] and " " in inner else inner.strip()


def text(value: object, name: str) -> str:
    if isinstance(value, str | int | os.PathLike) and not isinstance(value, bool):
        return unquoted(str(value))
    raise UsageError(f"{name} must be one piece of text, not a {type(value).__name__}.")


def secret(value: object, name: str) -> str:
    word = text(value, name)
    if {word[:1], word[-1:]} & set(_CURLY):
        raise UsageError(f"{name} has a curly quote at one end. Remove it.")
    return word


def names(value: object, name: str) -> tuple[str, ...]:
    """One, a list, or several with commas between, with or without brackets and quotes."""
    found = []
    for item in value if isinstance(value, list | tuple | set) else [value]:
        written = text(item, name)
        if closer := _BRACKETS.get(written[:1]):
            if not written.endswith(closer):
                raise UsageError(f"{name} has a {written[0]} that is not closed on its line.")
            written = written[1:-1]
        found += re.split(rf"[,，;；、\s{_QUOTES}{_INVISIBLE}]+", written.replace("−", "-"))
    return tuple(dict.fromkeys(filter(None, found)))


def one_name(value: object, name: str) -> str:
    """It may be written as a list of one, like the settings beside it."""
    if not isinstance(value, list | tuple) and text(value, name)[:1] not in _BRACKETS:
        return text(value, name).replace("−", "-")
    if len(found := names(value, name)) > 1:
        raise UsageError(f"{name} takes one id, not {len(found)}.")
    return "".join(found)


def words(value: object, name: str) -> tuple[str, ...]:
    """A program and its arguments."""
    if not isinstance(value, list | tuple):
        try:
            value = shlex.split(text(value, name).translate(_STRAIGHT))
        except ValueError:
            raise UsageError(f"{name} has a quote that is not closed.") from None
    return paths.in_command(tuple(text(word, name) for word in value), name)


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
