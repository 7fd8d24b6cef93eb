"""Waits that an interrupt ends.

An endless one sleeps through a Ctrl-C that another thread caught, and through any on Windows,
where a kernel is interrupted with no signal at all.
"""

import contextlib
from concurrent import futures
from typing import TypeVar

T = TypeVar("T")
PIECE = 0.5  # seconds


def result(future: "futures.Future[T]") -> T:
    while not future.done():
        with contextlib.suppress(futures.TimeoutError):
            future.result(PIECE)
    return future.result()
