"""The cards that this user's processes have sent from this host.

A typed reply reaches one process at random. This tells it, with no API call, which question a
quote names and whose answers that question's owner allows.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from ..._core.model import Json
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
    has_menu: bool = False  # the card shows every option with its mark
    language: str = "en"

    @property
    def is_in_group(self) -> bool:
        return self.target == self.chat_id

    def as_message(self) -> Message:
        return Message(
            self.message_id, self.chat_id, self.app_id, False, self.created, self.created
        )


class Register:
    """Any thread may read it. If its folder cannot be written, it knows this process's cards."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._own: dict[str, Posted] = {}
        self._unwritten: dict[str, Json] = {}

    def add(self, posted: Posted) -> None:
        first, self._own[posted.question_id] = not self._own, posted
        with contextlib.suppress(OSError):
            files.write(self.folder / f"{posted.question_id}.{posted.message_id}", asdict(posted))
        if first:
            files.prune(self.folder)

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

    def keep_draft(self, question_id: str, form: Json) -> None:
        """What a card's form held at a tap, for its owner to fill in again at the next redraw."""
        try:
            files.write(self._draft(question_id), form)
        except OSError:
            self._unwritten[question_id] = form

    def draft(self, question_id: str) -> Json:
        return self._unwritten.get(question_id) or files.read(self._draft(question_id))

    def drop_draft(self, question_id: str) -> None:
        self._unwritten.pop(question_id, None)
        with contextlib.suppress(OSError):
            self._draft(question_id).unlink()

    def _draft(self, question_id: str) -> Path:
        return self.folder / f"{files.digest(question_id)}.form"

    def _paths(self) -> Iterator[Path]:
        with contextlib.suppress(OSError):
            yield from self.folder.iterdir()


def _read(paths: Iterator[Path]) -> Iterator[Posted]:
    for path in paths:
        try:
            data = files.read(path)
            posted = Posted(**{**data, "allowed": tuple(data["allowed"])})
        except (KeyError, TypeError):
            continue
        yield posted
