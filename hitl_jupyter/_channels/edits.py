"""People edit their messages. Each version is read once, and one message serves one question."""

import contextlib
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from .._core.model import Outcome
from . import files

RECALLED = sys.maxsize  # an edit that no other can follow
_REMEMBERED = 5000
# After any other outcome nothing has happened, so an edit may mend the message's id as well.
_EFFECTS = ("accepted", "reviewed", "extended", "armed", "forwarded")


class Version(NamedTuple):
    edit: int  # 0 as it was sent, and higher for each later version
    text: str
    at: float = 0.0  # when the message was first written, where a later version does not tell


class Edits:
    """Any thread may use it. `folder` is shared by this user's processes, if there is one."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._read: dict[str, Version] = {}

    def last(self, message_id: str) -> Version | None:
        return self._read.get(message_id)

    def is_news(self, message_id: str, version: Version) -> bool:
        """A service also reports edits that change no word, and may report an old one late."""
        last = self.last(message_id)
        return last is None or (version.edit >= last.edit and version.text != last.text)

    def read(self, message_id: str, version: Version) -> bool:
        """Note that this process has read it, and say whether it was news."""
        with self._lock:
            if (is_news := self.is_news(message_id, version)) or version.edit == RECALLED:
                self._read[message_id] = version
            if len(self._read) > _REMEMBERED:
                del self._read[next(iter(self._read))]
            return is_news

    def forget(self) -> None:
        """For reading the chat again. What the messages have served stays known."""
        with self._lock:
            self._read.clear()

    def may_serve(self, message_id: str, question_id: str) -> bool:
        path = self._path(message_id)
        return path is None or files.read(path) in (None, question_id)

    def served(self, message_id: str, question_id: str, outcome: Outcome | None) -> None:
        """With no outcome in time, it may have taken effect."""
        if (path := self._path(message_id)) and (outcome is None or outcome.kind in _EFFECTS):
            with contextlib.suppress(OSError):
                files.write(path, question_id)

    def _path(self, message_id: str) -> Path | None:
        return self._folder and self._folder / f"{files.digest(message_id)}.served"
