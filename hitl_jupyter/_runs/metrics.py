"""The numbers that a run reports: checked at the call, and kept in bounded memory."""

import math
import numbers
import time
from collections import deque
from typing import Any

from .._core.curve import POINTS, Curve
from .._core.errors import UsageError
from .._core.runs import Curves, Progress
from .._core.text import clip
from .._core.values import jsonable
from .meter import NO_STEP, Meter

MOST_METRICS, _MOST_CURVES, _LONGEST_NAME = 200, 8, 100
# Once a curve is full, calls are mostly skipped if there are ten or more in this many seconds.
_FULL_EVERY = 0.05
_MOST_SKIPPED = 255
_FETCH_EVERY = 1.0  # seconds between waits for a device
_PACE_MARKS = 120  # the time left is judged by this many marks, a second or more apart


class Metrics:
    """`take` and `fetch` are for the thread that reports. Any thread may read."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._latest: dict[str, float] = {}
        self._curves: dict[str, Curve] = {}
        self._on_device: dict[str, tuple[float, Any]] = {}
        self._pace: deque[tuple[float, float]] = deque(maxlen=_PACE_MARKS)
        self._taken_at = self._fetched_at = -math.inf
        self._skipped = self._calls = self._lap = 0

    def take(self, total: object, given: dict[str, Any]) -> None:
        """Raises UsageError."""
        meter, now = self._meter, time.monotonic()
        before = self._calls
        self._calls += 1 + max(0, self._skipped - meter.skip)
        if NO_STEP < meter.step < 0:  # as a first step, it has passed for one above the last
            first, meter.step = meter.step, NO_STEP
            _count("step", first)
        if total is not None:
            meter.total = _count("total", total)
        step = self._calls if meter.step == NO_STEP else meter.step
        given, meter.fresh = meter.fresh | given, {}
        for name, value in given.items():
            if name not in self._latest:
                self._add(name, value)
            if type(value) in meter.plain or self._is_at_hand(name, value):
                self._record(name, step, value)
            else:
                self._on_device[name] = step, _detached(value)
        if self._on_device and now - self._fetched_at >= _FETCH_EVERY:
            self.fetch()
        fitting = _FULL_EVERY * (self._calls - before) / max(now - self._taken_at, 1e-9)
        most = min(2 * self._skipped + 1, _MOST_SKIPPED) if self._calls > POINTS else 0
        meter.skip = self._skipped = min(most, int(fitting) if fitting >= 10 else 0)
        self._taken_at = now
        if meter.lap != self._lap:
            self._lap = meter.lap
            self.restart_pace()
        if not self._pace or now - self._pace[-1][0] >= 1:
            self._pace.append((now, step))

    def fetch(self) -> None:
        """Read the latest values that are on a GPU, which waits for it."""
        waiting, self._on_device = self._on_device, {}
        for name, (step, value) in waiting.items():
            self._record(name, step, value)
        self._fetched_at = time.monotonic()

    def restart_pace(self) -> None:
        """After a pause or a question, which says nothing of how fast the steps are."""
        self._pace.clear()

    def progress(self) -> Progress:
        meter = self._meter
        latest = self._latest | meter.fresh
        shown = {name: _logged(value) for name, value in list(latest.items())[:MOST_METRICS]}
        return Progress(None if meter.step == NO_STEP else meter.step, meter.total, shown)

    def curves(self) -> Curves:
        return {name: list(curve.points) for name, curve in list(self._curves.items())}

    def time_left(self) -> float | None:
        meter, marks = self._meter, list(self._pace)
        if not marks or meter.total is None or not marks[0][1] < meter.step <= meter.total:
            return None
        each = (self._taken_at - marks[0][0]) / (meter.step - marks[0][1])
        return float(each * (meter.total - meter.step))

    def _add(self, name: str, value: object) -> None:
        if len(self._latest) >= MOST_METRICS:
            raise UsageError(f"progress() takes at most {MOST_METRICS} metrics in one run.")
        if not (name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
            advice = f"Use one line of at most {_LONGEST_NAME} characters."
            raise UsageError(f"{clip(name, 40)!r} cannot name a metric. {advice}")
        self._is_at_hand(name, value)
        self._latest[name] = math.nan
        self._fetched_at = -math.inf
        if len(self._curves) < _MOST_CURVES:
            self._curves[name] = Curve()

    def _is_at_hand(self, name: str, value: Any) -> bool:
        """False for a number that may still be on its way from a GPU."""
        if isinstance(value, numbers.Real):
            self._meter.plain.add(type(value))
            return True
        _check_scalar(name, value)
        device = getattr(value, "device", None if hasattr(value, "detach") else "cpu")
        return "cpu" in str(device).lower()

    def _record(self, name: str, step: float, value: Any) -> None:
        self._latest[name] = number = value if type(value) is float else _number(name, value)
        self._on_device.pop(name, None)
        if curve := self._curves.get(name):
            curve.add(step, number)


def advance(meter: Meter, given: object) -> None:
    """For any step but a whole number above the last. Raises UsageError."""
    step = meter.step if given is None else _count("step", given)
    meter.lap += step < meter.step
    meter.repeat = meter.repeat + 1 if step == meter.step else 0
    meter.step = step


def _count(name: str, given: Any) -> float:
    if not isinstance(given, numbers.Real):
        _check_scalar(name, given)
    number = _number(name, given)
    if isinstance(given, bool) or not 0 <= number < math.inf:
        raise UsageError(f"progress() takes a number from 0 up as its {name}, not {given!r}.")
    return int(number) if number == int(number) else number


def _check_scalar(name: str, value: Any) -> None:
    shape = getattr(value, "shape", ())
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise _not_a_number(name, "None" if value is None else f"a {type(value).__name__}")
    if any(size != 1 for size in shape):
        raise _not_a_number(name, f"an array of shape {tuple(shape)}. Reduce it, as with .mean()")


def _number(name: str, value: Any) -> float:
    value = _detached(value)
    try:
        number = value.item() if hasattr(value, "item") else value
        return number if type(number) is int and abs(number) < 2**63 else float(number)
    except (TypeError, ValueError, OverflowError):
        raise _not_a_number(name, f"this {type(value).__name__}") from None


def _not_a_number(name: str, what: str) -> UsageError:
    return UsageError(f"progress() takes one number as {name!r}, not {what}.")


def _detached(value: Any) -> Any:
    return value.detach() if hasattr(value, "detach") else value


def _logged(value: Any) -> object:
    return jsonable(value if isinstance(value, int) else float(value))
