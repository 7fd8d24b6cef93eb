"""The questions that this user's processes have put in one chat.

Each process reads the whole chat. The board tells it whether a bare reply could be for another's
question, and lets just one of them act on a message.
"""

import contextlib
import json
import os
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .. import files

# A process that has not renewed its notes for this long is taken for dead.
LEASE = 180.0


@dataclass(frozen=True)
class Note:
    question_id: str
    allowed: tuple[str, ...]
    language: str
    began: float  # when sending began
    sent: float | None = None
    message_id: str | None = None
    chat: str | None = None
    told: str | None = None  # the outcome that the chat has had
    closed: float | None = None
    watched: bool = True  # its owner is reading the chat
    has_menu: bool = False  # its message shows every option with its mark


class Board:
    """With no folder, or one that cannot be written, it knows this process's questions."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.own: dict[str, Note] = {}

    def put(self, note: Note) -> None:
        if self._folder is not None:
            if not self.own:
                files.prune(self._folder)
            with contextlib.suppress(OSError):
                files.write(self._folder / f"{note.question_id}.note", asdict(note))
        self.own[note.question_id] = note

    def renew(self) -> None:
        for note in self.own.values():
            if self._folder is not None and note.watched:
                with contextlib.suppress(OSError):
                    os.utime(self._folder / f"{note.question_id}.note")

    def notes(self) -> dict[str, Note]:
        found = {}
        for path in self._folder.glob("*.note") if self._folder else ():
            with contextlib.suppress(OSError, KeyError, TypeError, ValueError):
                data, renewed = json.loads(path.read_text()), path.stat().st_mtime
                note = Note(**{**data, "allowed": tuple(data["allowed"])})
                if renewed + LEASE < time.time():
                    note = replace(note, closed=note.closed or renewed, watched=False)
                found[note.question_id] = note
        return found | self.own

    def is_first(self, key: str) -> bool:
        """True for the first process to ask about this key."""
        try:
            if self._folder is not None:
                (self._folder / f"{files.digest(key)}.seen").touch(0o600, exist_ok=False)
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True
