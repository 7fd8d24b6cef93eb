"""Parsers of settings. Each takes a value as a person wrote it, and its name for errors."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from urllib.parse import urlsplit

from .._core.errors import UsageError, one_of

Parser = Callable[[object, str], object]
SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">"}

_CURLY, _INVISIBLE = "“”„‘’「」＂＇", "\u200b\u200e\ufeff"
_QUOTES = f"\"'{_CURLY}"
_STRAIGHT = str.maketrans("“”", '""')
_BRACKETS = {"[": "]", "(": ")", "{": "}", "【": "】", "［": "］", "（": "）"}


def unquoted(value: str) -> str:
    """Strips the quotes that YAML and the shell leave: curly ones, or any inside a variable."""
    value = value.strip().strip(_INVISIBLE)
    inner = value[1:-1]
    if len(value) < 2 or not {value[0], value[-1]} <= set(_QUOTES) or set(inner) & set(_QUOTES):
        return value
    # Straight quotes around a space stay, since they may make one word of a command.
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
    """One id, which may be written as a list of one."""
    if not isinstance(value, list | tuple) and text(value, name)[:1] not in _BRACKETS:
        return text(value, name).replace("−", "-")
    if len(found := names(value, name)) > 1:
        raise UsageError(f"{name} takes one id, not {len(found)}.")
    return "".join(found)


def words(value: object, name: str) -> tuple[str, ...]:
    """A program and its arguments."""
    from . import paths

    if not isinstance(value, list | tuple):
        reader = shlex.shlex(text(value, name).translate(_STRAIGHT), posix=True)
        reader.whitespace_split, reader.commenters = True, ""
        reader.escape = "" if sys.platform == "win32" else "\\"  # there, it is part of a path
        try:
            value = list(reader)
        except ValueError:
            raise UsageError(f"{name} has a quote that is not closed.") from None
    return paths.in_command(tuple(text(word, name) for word in value), name)


def command(value: object, name: str) -> tuple[str, ...]:
    found = words(value, name)
    if not (found and found[0]) or SHELL_OPERATORS & set(found):
        raise UsageError(f"{name} must be one program and its arguments. It gets no shell.")
    return found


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
    """A run's id, which must be usable as a folder's name."""
    word = text(value, name)
    if not re.fullmatch(r"\w[\w.@=+,: -]{0,99}", word):
        raise UsageError(f"{name} {word!r} cannot name a folder. Use letters, digits, - and _.")
    return word


def quiet_hours(value: object, name: str) -> str | None:
    from .._core.daytime import read_quiet_hours

    written = "-".join(map(str, value)) if isinstance(value, list | tuple) else value
    hours = read_quiet_hours(written, name)
    return f"{hours.start:%H:%M}-{hours.end:%H:%M}" if hours else None


def ping_url(value: object, name: str) -> str:
    word = text(value, name)
    if not re.fullmatch(r"https?://[^\s/?#]+\S*", word):  # not quoted, since it is a secret
        raise UsageError(f"{name} must be one address that starts with http:// or https://.")
    return word


def model_url(value: object, name: str) -> str:
    word = text(value, name)
    try:
        parts = urlsplit(word)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or parts.query:  # not quoted, since it may hold a key
        raise UsageError(f"{name} must be a base URL with no key in it, as in http://host:8000/v1.")
    return word.rstrip("/").removesuffix("/chat/completions")
