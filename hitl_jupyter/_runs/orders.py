"""What a person tells a run to do. It reaches the process as a file, and so does the response."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from .._core.model import Json, Outcome
from .._log.mail import Letter
from .._util import files, records
from .folders import ProcessFolder


@dataclass(frozen=True)
class Order:
    # The last two are for a wrapper, which passes them on to its program as signals.
    kind: Literal["set", "pause", "resume", "stop", "interrupt", "kill"]
    name: str = ""
    value: Json = None
    by: str | None = None
    channel: str = ""


Respond = Callable[[Outcome], None]


def new_name() -> str:
    """Names sort in the order in which they were made."""
    return f"{time.time_ns()}-{os.urandom(4).hex()}"


def send(folder: ProcessFolder, order: Order) -> Letter:
    """Raises OSError."""
    letter = Letter(folder.orders / new_name())
    records.write(letter.path, order)
    return letter


def collect(folder: ProcessFolder) -> Iterator[tuple[Order, Letter]]:
    for name in files.names(folder.orders):
        order = records.read(folder.orders / name, Order)
        files.remove(folder.orders / name)
        if order is not None:
            yield order, Letter(folder.orders / name)
