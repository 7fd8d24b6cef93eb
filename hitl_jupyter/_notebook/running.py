"""The cells that this thread is in the middle of. A magic such as `%%capture` runs one in another.

They are read off the stack, since we may be imported after their events have fired.
"""

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple


class RunningCell(NamedTuple):
    frame: FrameType
    result: Any  # IPython's ExecutionResult
    line: int  # where its present top-level statement begins, in the Python that IPython made of it

    def fail(self, error: BaseException) -> None:
        """It ends with this error after its present statement."""
        self.result.error_in_exec = error
        self.frame.f_locals.get("to_run", []).clear()


def frames(until: FrameType | None = None) -> Iterator[FrameType]:
    """Innermost first."""
    frame = sys._getframe().f_back
    while frame is not None and frame is not until:
        yield frame
        frame = frame.f_back


def cells() -> list[RunningCell]:
    """Innermost first."""
    return [
        RunningCell(frame, result, getattr(frame.f_locals.get("node"), "lineno", 1))
        for frame in frames()
        if frame.f_code.co_name == "run_ast_nodes" and (result := frame.f_locals.get("result"))
    ]


def number_of_next() -> int | None:
    """In `pre_run_cell`, where the shell's own count is one ahead in some releases."""
    starting = (frame for frame in frames() if frame.f_code.co_name == "run_cell_async")
    return next(
        (getattr(f.f_locals.get("result"), "execution_count", None) for f in starting), None
    )
