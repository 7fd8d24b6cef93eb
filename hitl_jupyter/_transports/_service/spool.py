"""Shares what one process hears with this user's others, since a service may tell just one."""

import time
from dataclasses import dataclass
from pathlib import Path

from ..._channels.chat.message import Message
from ..._util import files, records
from .. import spools


@dataclass(frozen=True)
class _Entry:
    heard: float
    message: Message


class Spool:
    """Any thread may add to it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._next_pruning = folder, 0.0
        self._seen: set[str] = set()

    def add(self, message: Message) -> None:
        path = self._folder / files.digest(f"{message.target} {message.id} {message.edit}")
        if not files.exists(path):
            records.write(path, _Entry(time.time(), message))

    def read(self) -> list[Message]:
        """Those that this process has not read, oldest first, and each one's edits in order."""
        if time.monotonic() >= self._next_pruning:
            self.prepare()
        names = files.names(self._folder)
        fresh = (records.read(self._folder / n, _Entry) for n in names if n not in self._seen)
        entries = sorted(filter(None, fresh), key=lambda each: each.heard)
        self._seen = set(names)
        places = {each.message.id: each.heard for each in reversed(entries)}
        return sorted((each.message for each in entries), key=lambda m: (places[m.id], m.edit))

    def rewind(self) -> None:
        self._seen = set()

    def prepare(self) -> None:
        spools.prepare(self._folder)
        self._next_pruning = time.monotonic() + 60.0
