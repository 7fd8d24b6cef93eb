"""The counters that `progress`, `should_stop` and a knob touch on every call."""

from __future__ import annotations

from typing import Any

NO_STEP = -(2**29)  # small enough for CPython's quick comparison of integers


class Meter:
    """One for the process. It holds no logic, since a method call would double their cost."""

    __slots__ = (
        "checks_stop",
        "fresh",
        "has_progress",
        "is_due",
        "lap",
        "plain",
        "repeat",
        "should_stop",
        "skip",
        "step",
        "total",
    )

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.step: Any = NO_STEP
        self.total: float | None = None
        self.lap = self.repeat = 0  # see `Change`
        self.fresh: dict[str, Any] = {}  # the metrics given since the last full call
        self.plain: set[type] = {float, int}  # the types of metric that need no closer look
        self.skip = 0  # how many more calls may leave out the full work
        self.has_progress = False  # in this cell or script. Until then, a change lands at a read.
        self.is_due = True  # a read must do the full work
        self.checks_stop = self.should_stop = False

    @property
    def position(self) -> tuple[int, float, int]:
        """Only ever grows, and is the same at the same call of a run that is repeated."""
        return self.lap, self.step, self.repeat

    def call_for_attention(self) -> None:
        self.skip, self.is_due = 0, True
