"""Expands `~` and variables in the paths of settings, as a shell would."""

import os
import re
from pathlib import Path

from .._core.errors import UsageError
from .._core.redaction import Redactor, is_secret_name

_VARIABLE = (
    r"\$\$|\$(?P<bare>[A-Za-z_]\w*)|\$\{(?P<braced>\w+)(?::?-(?P<default>[^${}]*))?\}"
    r"|%(?P<windows>[A-Z_]{3,})%|(?P<unknown>\$[({][^/]*)"
)
# Variables that name a place, a person or a job.
_PUBLIC = (
    r"(?:\w*_)?(?:USER|(?:USER|LOG|HOST)?NAME|(?:JOB)?ID|DIR|PROJECT|EXP(?:ERIMENT)?|RUN|GROUP)"
)


def expand(path: str, name: str, *, trusted: bool = True) -> str:
    """`name` is for errors. A file that may have come with a clone is not `trusted`."""

    def fill(found: re.Match[str]) -> str:
        if found[0] == "$$":
            return "$"
        if found["unknown"]:
            raise UsageError(
                f"{name} cannot use {found[0]}. It takes $NAME and ${{NAME:-default}}."
            )
        variable = found["bare"] or found["braced"] or found["windows"]
        if not (value := os.environ.get(variable)):
            if found["default"] is not None:
                return found["default"]
            raise UsageError(f"{name} uses ${variable}, which is not set. For a plain $, write $$.")
        # A folder's name is public: other users can list it, git can add it, and cards show it.
        if is_secret_name(variable) or Redactor()(value) != value:
            raise UsageError(f"{name} cannot use ${variable}, which looks like a secret.")
        if not (trusted or Path(value).is_absolute() or re.fullmatch(_PUBLIC, variable)):
            raise UsageError(
                f"{name} cannot use ${variable}: a project's file may have come with a clone, so "
                "it gets only variables that hold a full path or name a user, project or job."
            )
        return value

    filled = re.sub(_VARIABLE, fill, path, flags=re.ASCII)
    try:
        return str(Path(filled).expanduser()) if filled.startswith("~") else filled
    except RuntimeError:
        raise UsageError(f"{name}: {Path(filled).parts[0]} is nobody's home folder.") from None


def in_command(words: tuple[str, ...], name: str) -> tuple[str, ...]:
    """Expands the program and the arguments that are plainly paths, and leaves the others."""
    return tuple(
        expand(word, name) if not place or re.match(r"(?:~|\$\w+|\$\{[^}]+\})/", word) else word
        for place, word in enumerate(words)
    )
