"""Tells the files that one run of a cell has made from those that were there before it."""

import contextlib
import ctypes
import functools
import math
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from .._risk.targets import lies_within

_AT_FDCWD, _NO_FOLLOW, _BTIME, _BTIME_OFFSET, _STATX_SIZE = -100, 0x100, 0x800, 80, 256
_COARSE_CLOCK = 5  # Linux dates files by it, and it lags by up to a few milliseconds


class Made:
    """Python tells of what it creates. For native code and child processes, birth times do."""

    def __init__(self) -> None:
        self._spans = [(_next_tick(), math.inf)]  # when the cell ran, and was not waiting
        self._created: dict[str, float] = {}  # with when
        self._moved: dict[str, float] = {}  # where the cell has put files of others, and when
        self._sources: dict[str, str] = {}  # and where those came from
        self._listings: dict[str, set[str]] = {}  # of folders whose files have no birth times

    def has(self, path: str, status: os.stat_result) -> bool:
        if path in self._created:
            return True
        if (born := birth_time(path, status)) is not None:
            return self._was_running(born)
        folder, name = os.path.split(path)
        is_new = lies_within(folder, self._created) or name not in self._listings.get(
            folder, {name}
        )
        return is_new and self._was_running(status.st_mtime)

    def was_moved(self, path: str, status: os.stat_result) -> bool:
        """Such a file is not the cell's, though it is a new copy or in a temporary folder."""
        if not self._moved:
            return False
        # A folder may have been moved in since the cell had a file of its own at this path.
        since = max(status.st_mtime, self._created.get(path, -math.inf))
        places = (PurePath(path), *PurePath(path).parents)
        return any(since <= self._moved.get(str(each), -math.inf) for each in places)

    def names_of(self, path: str) -> Iterator[str]:
        """The path, and then those that its file had before the cell moved it."""
        before = math.inf
        while True:
            yield path
            places = map(str, (PurePath(path), *PurePath(path).parents)) if self._moved else ()
            earlier = [each for each in places if self._moved.get(each, before) < before]
            if not earlier:
                return
            place = max(earlier, key=self._moved.__getitem__)
            before, path = self._moved[place], self._sources[place] + path[len(place) :]

    def add(self, path: str) -> None:
        self._created[path] = time.time()

    def move(self, source: str, path: str, *, is_own: bool) -> None:
        self._created.pop(source, None)
        if is_own:
            self.add(path)
            if not Path(path).is_dir():  # or the move may fail, and leave what is there
                self._moved.pop(path, None)
        else:
            self._created.pop(path, None)
            self._sources[path], self._moved[path] = source, time.time()

    def look_at(self, folder: str) -> None:
        """Where there are no birth times, as on NFS, what is new in it can be told from now on."""
        with contextlib.suppress(OSError):
            if folder not in self._listings and birth_time(folder, os.lstat(folder)) is None:
                self._listings[folder] = set(os.listdir(folder))  # noqa: PTH208

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """What appears while a question is open is some other program's."""
        self._spans[-1] = self._spans[-1][0], time.time()
        try:
            yield
        finally:
            self._spans.append((_next_tick(), math.inf))

    def _was_running(self, moment: float) -> bool:
        return any(start <= moment <= end for start, end in self._spans)


def birth_time(path: str, status: os.stat_result) -> float | None:
    if (statx := _statx()) is None:
        born = getattr(status, "st_birthtime", status.st_ctime if os.name == "nt" else 0)
        return born if born > 0 else None
    facts = ctypes.create_string_buffer(_STATX_SIZE)
    failed = statx(_AT_FDCWD, os.fsencode(path), _NO_FOLLOW, _BTIME, facts)
    if failed or not struct.unpack_from("I", facts)[0] & _BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", facts, _BTIME_OFFSET)
    return seconds + nanoseconds / 1e9 or None


@functools.cache
def _statx() -> Callable[..., int] | None:
    """On Linux, `os.stat` gives no birth time."""
    return getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None


def _next_tick() -> float:
    """A moment after every file's date so far, and before any to come."""
    now = time.time()
    while sys.platform == "linux" and 0 < now - time.clock_gettime(_COARSE_CLOCK) < 0.05:
        time.sleep(0.0002)
    return now
