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
from .settings import Table

Values = dict[str, tuple[Any, str]]  # each value, and where it came from

# How a line starts when it was copied from another shell or from YAML, or typed in Chinese.
_START = r"(?im)^[^\S\n]*(?:(?:export|set|%env) +|\$env:)?([\w-]+)[^\S\n]*[=:＝：]"
# Only variables that begin like ours are checked for typos. The rest belong to other programs.
_LIKE_OURS = ("HIT", "HLT", "HIL", "EXPERIMENT_G")
_SET_BY_US = ("HITL_NOTEBOOK_SOCKET", "HITL_WATCHED_BY")


def from_environment(table: Table, warn: Callable[[str], None]) -> Values:
    starts = (*_LIKE_OURS, *(prefix[:3] for prefix in table.prefixes))
    values: Values = {}
    for variable in [each for each in os.environ if each.upper().startswith(starts)]:
        if name := table.by_variable.get(variable):
            if parsers.unquoted(written := os.environ.get(variable, "")):
                values[name] = table.specs[name].read(written, variable), variable
        elif not variable.startswith(_SET_BY_US):
            meant = _nearest(table, variable, 0.87)
            if meant and meant not in os.environ:
                advice = f"Did you mean {meant}?"
                warn(f"The variable {variable} is no setting, and was ignored. {advice}")
    return values


def from_file(path: Path, table: Table, warn: Callable[[str], None]) -> Values:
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
        if (name := table.by_variable.get(variable)) is None:
            meant = _nearest(table, variable, 0.7)
            advice = f"Did you mean {meant}?" if meant else "Only our own variables are read here."
            warn(f"{place}: this line names no setting, and was ignored. {advice}")
            continue
        spec = table.specs[name]
        written, is_list = entry.value, spec.parse is parsers.names
        if entry.error and is_list and line.strip().count("\n") == 0:  # as in "ou_a", "ou_b"
            written = re.split(r"\s#", line.partition("=")[2])[0] or None
        if written is None or ("\n" in written and ("=" in written or not is_list)):
            raise UsageError(
                f"{place}: write {variable}=value, with any quote closed on that line."
            )
        if name in values:
            warn(f"{place}: {variable} is set twice, and the last value counts.")
        if parsers.unquoted(written):
            values[name] = spec.read(written, f"{place}: {variable}"), f"{variable} in {path}"
    return values


@functools.lru_cache(maxsize=256)
def _nearest(table: Table, variable: str, likeness: float) -> str | None:
    import difflib

    specs = table.specs.values()
    meanings = {name: spec.env for spec in specs for name in (spec.env, spec.mistaken_env) if name}
    near = difflib.get_close_matches(variable.upper(), meanings, 1, likeness)
    return meanings[near[0]] if near else None
