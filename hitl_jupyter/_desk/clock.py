"""A clock for deadlines: it runs through a suspend and ignores changes to the system time."""

import sys
import time


def _elapsed() -> float:
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":  # there, time.monotonic stops during sleep and this does not
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return time.monotonic()


class Clock:
    def __init__(self) -> None:
        self._offset = time.time() - _elapsed()

    def now(self) -> float:
        """Seconds since the epoch."""
        return self._offset + _elapsed()

    def align(self) -> None:
        """Catch up with the system time. Safe only while no deadline is running."""
        # A paused virtual machine leaves it behind. It never goes back, as it orders the log.
        self._offset = max(self._offset, time.time() - _elapsed())
