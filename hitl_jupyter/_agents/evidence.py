"""What was tried, and what it printed."""

import dataclasses
import os
import re
import shlex
import traceback
from collections.abc import Mapping, Sequence

from .. import _wiring
from .._api import Duration, checks_keywords
from .._context.excerpt import Excerpt, as_fields
from .._core import times
from .._core.errors import UsageError
from .._core.model import Json
from .._core.values import jsonable
from . import programs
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


@checks_keywords
def capture(
    command: str | Sequence[str | os.PathLike[str]],
    *,
    timeout: Duration = 60,
    cwd: str | os.PathLike[str] | None = None,
) -> Captured:
    """Run a command, and keep it, its exit code and its output as evidence for `needs_human`.

        check = hitl.capture("nvidia-smi -L")
        if not check.ok:
            hitl.needs_human("No GPU on this node", evidence=check)

    A string goes through the shell, and a list does not. A failure is a result, not an error:
    as in a shell, a missing program gives 127 and a timeout 124.
    """
    limit = times.seconds(timeout)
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
    redact = _wiring.current().redactor()
    output = _REDRAWN.sub("", _COLOURS.sub("", output)).replace("\r", "")
    shown = words if isinstance(words, str) else shlex.join(words)
    return Captured(redact(shown), status, shorten(redact(output.strip("\n")), _OUTPUT))


def as_json(evidence: object) -> dict[str, Json]:
    """A caller's evidence, in the layout of needs_human.json."""
    found: dict[str, Json] = {}
    excerpt = Excerpt(_wiring.current().redactor())
    for item in as_list(as_fields(evidence) if isinstance(evidence, tuple) else evidence):
        if isinstance(item, Captured):
            item = {"tested_commands": [item]}
        elif isinstance(item, BaseException):
            item = {"error_output": "".join(traceback.format_exception(item, limit=-8)).rstrip()}
        elif not isinstance(item := as_fields(item), Mapping):
            item = {"freeform": str(excerpt.copy(item, _EVIDENCE))}
        for name, value in jsonable(excerpt.copy(item, _EVIDENCE)).items():
            found[name] = [*as_list(found[name]), *as_list(value)] if name in found else value
    return found
