"""Waits that an interrupt ends.

An endless one sleeps through a Ctrl-C that another thread caught, and through any on Windows,
where a kernel is interrupted with no signal at all.
"""

import contextlib
import time
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

T = TypeVar("T")
PIECE = 0.5  # seconds


def result(future: "futures.Future[T]") -> T:
    while not future.done():
        with contextlib.suppress(futures.TimeoutError):
            future.result(PIECE)
    return future.result()


def until(look: Callable[[], T], patience: float) -> T:
    """Its first true value, or its last one once `patience` seconds have passed."""
    end = time.monotonic() + patience
    while not (value := look()) and time.monotonic() < end:
        time.sleep(0.02)
    return value
