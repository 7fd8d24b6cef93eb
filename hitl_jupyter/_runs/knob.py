"""A value that a person may change while the run goes on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, NoReturn, Protocol, TypeVar

from .._core.bounds import Bounds
from .._core.errors import UsageError
from .meter import Meter

T = TypeVar("T")


class Steering(Protocol):
    meter: Meter

    def land(self) -> None: ...

    def set_by_code(self, knob: Knob[Any], value: object) -> None: ...


class Knob(Generic[T]):
    """What `hitl.knob` returns. Read `value` at each step."""

    __module__ = "hitl_jupyter"
    __slots__ = ("_meter", "_steering", "bounds", "current", "first", "name", "on_change")

    def __init__(
        self,
        name: str,
        value: T,
        bounds: Bounds,
        on_change: Callable[[T], object] | None = None,
        steering: Steering | None = None,
    ) -> None:
        self.name, self.bounds, self.on_change = name, bounds, on_change
        self.first = self.current = value
        self._steering, self._meter = steering, steering.meter if steering else Meter()

    @property
    def value(self) -> T:
        """It changes only inside `progress()`, or here if the code has never called that."""
        meter = self._meter
        if not meter.has_progress:
            meter.repeat += 1
            if meter.is_due and self._steering is not None:
                self._steering.land()
        return self.current

    def set(self, value: T) -> None:
        """Change it from the code, at once. The change is logged, and `on_change` is called.

        Raises:
            UsageError: the value is of another type, or outside the knob's limits.
        """
        try:
            checked = self.bounds.check(value)
        except ValueError as why:
            raise UsageError(f"The knob {self.name!r} cannot be set: {why}.") from None
        if self._steering is None:
            self.current = checked
        else:
            self._steering.set_by_code(self, checked)

    def __bool__(self) -> NoReturn:
        # Or `if use_amp:` would be true whatever it is set to.
        raise UsageError(f"The knob {self.name!r} is neither true nor false. Use .value.")

    def __copy__(self) -> Knob[T]:
        return self  # there is one knob, however many names it has

    def __deepcopy__(self, memo: object) -> Knob[T]:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved copy keeps the value, and is tied to no run."""
        return Knob, (self.name, self.current, self.bounds)

    def __repr__(self) -> str:
        return f"<Knob {self.name}: {self.bounds.describe()}>"
