"""A blocker's evidence: the commands that were tried, and what they printed."""

import dataclasses
import os
import re
import shlex
from collections.abc import Mapping

from .._asking.context.excerpt import Excerpt, as_fields, traceback_of
from .._core.errors import UsageError
from .._core.model import Json
from .._core.redaction import Redactor
from .._core.values import jsonable
from .._util import programs
from .fields import as_list, shorten

_OUTPUT, _EVIDENCE = 8000, 200_000  # characters
_COLOURS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_REDRAWN = re.compile(r"(?m)^[^\n]*\r(?=[^\n])")  # the earlier frames of a progress bar


@dataclasses.dataclass(frozen=True)
class Captured:
    """A command that was run. It is true if the command succeeded."""

    cmd: str
    exit_code: int
    output: str

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.ok


def capture(
    command: object, limit: float, cwd: str | os.PathLike[str] | None, redact: Redactor
) -> Captured:
    words = command.strip() if isinstance(command, str) else list(map(str, as_list(command)))
    if not words:
        raise UsageError("capture() needs a command, as in capture('nvidia-smi -L').")
    try:
        finished = programs.run(words, limit, merge=True, cwd=cwd)
    except OSError as error:
        status, output = 127 if isinstance(error, FileNotFoundError) else 126, str(error)
    else:
        status, output = finished.status or 0, finished.output.rstrip()
        if finished.status is None:
            status, output = 124, f"{output}\n[stopped after {limit:g} s]"
    output = _REDRAWN.sub("", _COLOURS.sub("", output)).replace("\r", "")
    shown = words if isinstance(words, str) else shlex.join(words)
    return Captured(redact(shown), status, shorten(redact(output.strip("\n")), _OUTPUT))


def as_json(evidence: object, redact: Redactor) -> dict[str, Json]:
    """A caller's evidence, in the layout of needs_human.json."""
    found: dict[str, Json] = {}
    excerpt = Excerpt(redact)
    for item in as_list(as_fields(evidence) if isinstance(evidence, tuple) else evidence):
        if isinstance(item, Captured):
            item = {"tested_commands": [item]}
        elif isinstance(item, BaseException):
            item = {"error_output": traceback_of(item)}
        elif not isinstance(item := as_fields(item), Mapping):
            item = {"freeform": str(excerpt.copy(item, _EVIDENCE))}
        for name, value in jsonable(excerpt.copy(item, _EVIDENCE)).items():
            found[name] = [*as_list(found[name]), *as_list(value)] if name in found else value
    return found
