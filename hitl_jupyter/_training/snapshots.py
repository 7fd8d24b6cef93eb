"""Keeps a few copies of the training state: in memory within a budget, and on disk beyond it."""

import contextlib
import io
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from .._core.spikes import SpikeDetector
from .protocols import Capture
from .words import say

_RECENT = 2  # of the latest snapshots, and as many again of every eighth
_STRIDE = 8
_SPARE = 2  # times a snapshot's size is left free on the disk, for the run's own checkpoints


class NoRoom(Exception):
    """Neither memory nor the disk can take a snapshot. The message says so."""


@dataclass(frozen=True)
class Moment:
    """Where the run stood."""

    step: int  # as the person sees it. It goes on rising after a rollback.
    updates: int  # that are in the weights. A rollback takes it back.
    level: float  # of the loss
    detector: SpikeDetector


@dataclass(frozen=True, eq=False)
class Snapshot:
    moment: Moment
    layout: Any
    size: int
    file: BinaryIO

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self.file, io.BytesIO)


class Snapshots:
    def __init__(self, memory: int, folder: Path, language: str, sharers: int = 1) -> None:
        """`sharers` is how many ranks may be writing to the same disk."""
        self._memory, self._folder, self._language = memory, folder, language
        self._sharers = sharers
        self.kept: list[Snapshot] = []  # the oldest first

    def add(self, moment: Moment, capture: Capture, every: int) -> None:
        """The newest that was there outlives any failure."""
        wanted = _worth_keeping([*(each.moment for each in self.kept), moment], every)
        unwanted = [each for each in self.kept if each.moment not in wanted]
        # Writing over an old block is several times as fast as filling a new one.
        spare = next((s for s in unwanted if s.is_in_memory and s.size == capture.size), None)
        self.kept = [each for each in self.kept if each is not spare]
        self._drop(unwanted)
        file = spare.file if spare else self._in_memory(capture.size) or self._on_disk(capture.size)
        try:
            file.seek(0)
            capture.write(file)
            file.flush()
        except BaseException:
            _close(file)
            raise
        self.kept.append(Snapshot(moment, capture.layout, capture.size, file))

    def drop_after(self, updates: int) -> None:
        self._drop([each for each in self.kept if each.moment.updates > updates])

    def clear(self) -> None:
        self._drop(self.kept)

    def __del__(self) -> None:
        self.clear()

    def _drop(self, snapshots: list[Snapshot]) -> None:
        for each in [each for each in snapshots if each in self.kept]:
            self.kept.remove(each)
            _close(each.file)

    def _in_memory(self, size: int) -> BinaryIO | None:
        if size + sum(each.size for each in self.kept if each.is_in_memory) > self._memory:
            return None
        try:
            return io.BytesIO(bytes(size))
        except MemoryError:
            return None

    def _on_disk(self, size: int) -> BinaryIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        while shutil.disk_usage(self._folder).free < size * (self._sharers + _SPARE):
            if not (older := self.kept[:-1]):
                megabytes = f"{size / 1e6:,.1f}"
                raise NoRoom(say(self._language, "no_room", size=megabytes, folder=self._folder))
            # Or the snapshots would stay as they are, and a rollback would lose ever more.
            self._drop(older[:1])
            if file := self._in_memory(size):
                return file
        # It has no name, so it goes with the process, however that ends.
        return cast("BinaryIO", tempfile.TemporaryFile(dir=self._folder))  # Windows wraps it


def _worth_keeping(moments: list[Moment], every: int) -> list[Moment]:
    """Recent ones for a blow-up, older ones for a climb, and the best for a very slow one."""
    older = [each for each in moments if each.updates // every % _STRIDE == 0]
    best = min(reversed(moments), key=lambda each: each.level)
    return [*moments[-_RECENT:], *older[-_RECENT:], best]


def _close(file: BinaryIO) -> None:
    with contextlib.suppress(OSError):  # closing writes what a full disk has already refused
        file.close()
