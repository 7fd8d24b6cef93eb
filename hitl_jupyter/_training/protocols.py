"""What a framework supplies to the monitor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Capture:
    """The state at one moment. Its arrays are not copied until `write` is called."""

    layout: Any  # all but the arrays' contents
    size: int
    write: Callable[[BinaryIO], None]


class State(Protocol):
    """The weights, the optimizers, the schedule and the scaler."""

    unsupported: str | None  # the name of what keeps it from being rolled back
    loads: int  # how often a checkpoint has been loaded into it

    def capture(self) -> Capture: ...

    def fits(self, layout: Any) -> bool:
        """False if weights are being trained now that the capture left out."""

    def restore(self, layout: Any, file: BinaryIO) -> None: ...

    def has_nan(self) -> bool: ...

    def may_have_skipped(self) -> bool:
        """Whether a loss that is not finite would have been kept from the weights in this step."""

    def saved_scale(self) -> float | None:
        """The `lr_scale` that came with a checkpoint."""

    def scale_rates(self, scale: float) -> None:
        """Called at every step."""


class Ranks:
    """One process alone. A subclass joins several, each of which must make the same calls."""

    number, count = 0, 1

    def total(self, values: Sequence[float]) -> Sequence[float]:
        return values

    def gather(self, value: T) -> list[T]:
        return [value]
