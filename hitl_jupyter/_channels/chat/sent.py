"""The record of the messages that this user's processes have sent, shared through a folder.

It tells any of them, with no call to the service, which question a reply is for, who may answer
it, and whether it is still open.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ..._core.model import State
from ..._core.policy import CARD_LIFETIME
from ..._core.protocols import ChannelError
from ..._util import files, records

T = TypeVar("T")
# A process that has not renewed its files for this long is taken for dead.
LEASE = 180.0


@dataclass(frozen=True)
class SentQuestion:
    question_id: str
    allowed: tuple[str, ...]
    language: str = "en"
    target: str = ""  # the person or group, where several share the folder
    began: float = 0.0  # when sending began
    sent: float | None = None
    closed: float | None = None
    watched: bool = True  # the process that asked is reading the chat
    # The chat fills in those of the rest that it needs.
    message_id: str | None = None
    chat: str | None = None  # its id, where only sending tells it
    app_id: str = ""  # the bot that sent it
    created: float = 0.0  # on the service's clock
    text: str = ""  # redacted, for redrawing the message after its process has died
    has_menu: bool = False  # the message shows every option with its mark
    told: str | None = None  # a digest of the last outcome that was sent


@dataclass
class ChatQuestion:
    """One of this process's questions. The chat may change `record` and `memo`."""

    state: State
    record: SentQuestion
    memo: Any = None  # for the chat's own use, such as what it last drew
    is_left: bool = False  # the run has stopped listening, so offer nothing that needs it
    is_replaced: bool = False  # its message now shows a later question of its series
    since: float = 0.0  # when it was sent, or settled
    failure: ChannelError | None = None  # of the last try at showing it
    reported: str | None = None  # the trouble that the dialog knows of

    @property
    def is_awaited(self) -> bool:
        return self.state.is_open or self.state.awaits_review or self.state.stands

    @property
    def is_watched(self) -> bool:
        return self.record.watched and self.record.sent is not None


@dataclass(frozen=True)
class SentNotice:
    """Kept under its message's id."""

    key: str
    language: str = "en"
    target: str = ""
    commands: tuple[str, ...] = ()  # those of its buttons


@dataclass(frozen=True)
class NoticePlace:
    """Kept under the key of a run's notice, for the next process that updates it."""

    message_id: str
    level: str


class SentLog:
    """Any thread may read it. With no writable folder, it knows only this process's messages."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._is_pruned = folder, False
        self._own: dict[str, SentQuestion] = {}
        self._unwritten: dict[str, Any] = {}
        self._message_ids: dict[Path, str] = {}  # a cache, since a question's message never changes

    def add(self, record: SentQuestion) -> None:
        if self._own.get(record.question_id) != record:
            self._own[record.question_id] = record
            self._write(f"{record.question_id}.note", record)

    def forget(self, question_id: str) -> None:
        self._own.pop(question_id, None)

    def renew(self) -> None:
        for record in self._own.values():
            if self._folder is not None and record.watched:
                with contextlib.suppress(OSError):
                    os.utime(self._folder / f"{record.question_id}.note")

    def by_question(self, question_id: str) -> SentQuestion | None:
        paths = (path for path in self._paths() if path.stem == question_id)
        return self._own.get(question_id) or next(self._read(paths), None)

    def by_message(self, message_id: str | None) -> SentQuestion | None:
        if not message_id:
            return None
        paths = (p for p in self._paths() if self._message_ids.get(p, message_id) == message_id)
        for source in (list(self._own.values()), self._read(paths)):
            if found := next((each for each in source if each.message_id == message_id), None):
                return found
        return None

    def keep(self, key: str, record: object) -> None:
        """Keep any other record about a message, such as a SentNotice."""
        name = _file_name(key, type(record))
        self._unwritten.pop(name, None)
        if self.kept(key, type(record)) != record and not self._write(name, record):
            self._unwritten[name] = record

    def kept(self, key: str | None, kind: type[T]) -> T | None:
        name = _file_name(key or "", kind)
        if key and self._folder and name not in self._unwritten:
            return records.read(self._folder / name, kind)
        return self._unwritten.get(name)

    def drop(self, key: str, kind: type) -> None:
        name = _file_name(key, kind)
        self._unwritten.pop(name, None)
        if self._folder:
            files.remove(self._folder / name)

    def to(self, target: str) -> list[SentQuestion]:
        found = {record.question_id: record for record in self._read(self._paths())} | self._own
        return [record for record in found.values() if record.target == target]

    def chat_with(self, target: str) -> str | None:
        return next((record.chat for record in self.to(target) if record.chat), None)

    def open_at(self, target: str, moment: float) -> dict[str, bool]:
        """The questions that had not closed by then, and whether each is still open."""
        found = (each for each in self.to(target) if each.closed is None or each.closed > moment)
        return dict(sorted((each.question_id, each.closed is None) for each in found))

    def _write(self, name: str, record: object) -> bool:
        if self._folder is None:
            return False
        if not self._is_pruned:
            self._is_pruned = True
            files.prune(self._folder, CARD_LIFETIME)
        try:
            records.write(self._folder / name, record)
        except OSError:
            return False
        return True

    def _paths(self) -> Iterator[Path]:
        """The questions' files, which alone have a dash in their names."""
        if self._folder is not None:
            yield from (self._folder / name for name in files.names(self._folder) if "-" in name)

    def _read(self, paths: Iterator[Path]) -> Iterator[SentQuestion]:
        for path in paths:
            if (record := records.read(path, SentQuestion)) is None:
                continue
            try:
                renewed = path.stat().st_mtime
            except OSError:
                continue
            if path.suffix != ".note":  # Feishu's, from before these files had a version
                chat = (files.read(path) or {}).get("chat_id")
                record = replace(record, chat=chat, sent=record.created)
            if renewed + LEASE < time.time():
                record = replace(record, closed=record.closed or renewed, watched=False)
            if record.message_id:
                self._message_ids[path] = record.message_id
            yield record


def _file_name(key: str, kind: type) -> str:
    return f"{files.digest(key)}.{kind.__name__.lower()}"
