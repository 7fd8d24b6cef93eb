"""How things stood when a cell began, which tells its own run from an earlier cell's."""

import contextvars
from typing import NamedTuple


class CellStart(NamedTuple):
    at: float
    position: tuple[int, float, int]
    had_progress: bool  # from a thread of an earlier cell
    earlier_threads: set[int | None]
    context: contextvars.Context  # by which ipykernel 7 knows whose output it is
