"""The cards that this user's processes have sent from this host.

A typed reply reaches one process at random. This tells it, with no API call, which question a
quote names and whose answers that question's owner allows.
"""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import files
from .messages import Message


@dataclass(frozen=True)
class Posted:
    question_id: str
    message_id: str
    chat_id: str
    target: str
    app_id: str
    created: float  # on the service's clock
    allowed: tuple[str, ...]
    text: str

    def as_message(self) -> Message:
        return Message(
            self.message_id, self.chat_id, self.app_id, False, self.created, self.created
        )


class Register:
    """Any thread may read it. If its folder cannot be written, it knows this process's cards."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own: dict[str, Posted] = {}

    def add(self, posted: Posted) -> None:
        first, self._own[posted.question_id] = not self._own, posted
        with contextlib.suppress(OSError):
            files.write(self._folder / f"{posted.question_id}.{posted.message_id}", asdict(posted))
        if first:
            files.prune(self._folder)

    def is_own(self, question_id: str) -> bool:
        return question_id in self._own

    def by_question(self, question_id: str) -> Posted | None:
        paths = (path for path in self._paths() if path.stem == question_id)
        return self._own.get(question_id) or next(_read(paths), None)

    def by_message(self, message_id: str) -> Posted | None:
        own = (posted for posted in list(self._own.values()) if posted.message_id == message_id)
        paths = (path for path in self._paths() if path.suffix == f".{message_id}")
        return next(own, None) or next(_read(paths), None)

    def chat_with(self, target: str) -> str | None:
        """The chat that earlier cards for this person went to. Only sending tells its id."""
        known = [*self._own.values(), *_read(self._paths())]
        return next((posted.chat_id for posted in known if posted.target == target), None)

    def _paths(self) -> Iterator[Path]:
        with contextlib.suppress(OSError):
            yield from self._folder.iterdir()


def _read(paths: Iterator[Path]) -> Iterator[Posted]:
    for path in paths:
        try:
            data = json.loads(path.read_text())
            posted = Posted(**{**data, "allowed": tuple(data["allowed"])})
        except (OSError, KeyError, TypeError, ValueError):
            continue
        yield posted
