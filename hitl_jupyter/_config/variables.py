"""Reads settings from the environment, and from credentials.env."""

import functools
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._core.errors import UsageError
from .._core.text import decode
from . import parsers
from .settings import SPECS

Values = dict[str, tuple[Any, str]]  # each value, and where it came from

_NAMES = {spec.env: name for name, spec in SPECS.items() if spec.env}
# How a line starts when it was copied from another shell or from YAML, or typed in Chinese.
_START = r"(?im)^[^\S\n]*(?:(?:export|set|%env) +|\$env:)?([\w-]+)[^\S\n]*[=:＝：]"
# Other programs' variables are none of our business, and we set the socket's ourselves.
_OURS = re.compile(r"(?i)(?!HITL_NOTEBOOK_SOCKET)(?:h[il]t|hil|fei|tele|experiment_g)")


def from_environment(warn: Callable[[str], None]) -> Values:
    for variable in filter(_OURS.match, os.environ):
        meant = None if variable in _NAMES else _nearest(variable, 0.87)
        if meant and meant not in os.environ:
            warn(f"The variable {variable} is no setting, and was ignored. Did you mean {meant}?")
    return {
        name: (SPECS[name].read(written, variable), variable)
        for variable, name in _NAMES.items()
        if parsers.unquoted(written := os.environ.get(variable, ""))
    }


def from_file(path: Path, warn: Callable[[str], None]) -> Values:
    """No message quotes a line, which may hold a secret."""
    from dotenv.parser import parse_stream

    if os.name == "posix" and path.stat().st_mode & 0o077:
        warn(f"Other users can read {path}. Run: chmod 600 {path}")
    try:
        text = re.sub(_START, r"\1=", decode(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    values: Values = {}
    for entry in parse_stream(io.StringIO(text)):
        if entry.key is None and not entry.error:
            continue
        line = entry.original.string.lstrip()
        number = entry.original.line + entry.original.string.removesuffix(line).count("\n")
        word, place = re.split(r"[=\s]", line)[0], f"{path}:{number}"
        variable = word.upper().replace("-", "_")
        if (name := _NAMES.get(variable)) is None:
            meant = _nearest(variable, 0.7)
            advice = f"Did you mean {meant}?" if meant else "Only our own variables are read here."
            warn(f"{place}: this line names no setting, and was ignored. {advice}")
            continue
        written, is_list = entry.value, SPECS[name].parse is parsers.names
        if entry.error and is_list and line.strip().count("\n") == 0:  # as in "ou_a", "ou_b"
            written = re.split(r"\s#", line.partition("=")[2])[0] or None
        if written is None or ("\n" in written and ("=" in written or not is_list)):
            raise UsageError(
                f"{place}: write {variable}=value, with any quote closed on that line."
            )
        if name in values:
            warn(f"{place}: {variable} is set twice, and the last value counts.")
        if parsers.unquoted(written):
            values[name] = (
                SPECS[name].read(written, f"{place}: {variable}"),
                f"{variable} in {path}",
            )
    return values


@functools.lru_cache(maxsize=256)
def _nearest(variable: str, likeness: float) -> str | None:
    import difflib

    spelt = variable.upper().replace("LARK_APP", "FEISHU_APP")
    return next(iter(difflib.get_close_matches(spelt, _NAMES, 1, likeness)), None)
