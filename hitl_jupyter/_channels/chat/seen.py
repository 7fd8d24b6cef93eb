"""Remembers what has been acted on: each version of a message once, and for one purpose."""

import contextlib
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from ..._util import files
from .message import EDITED, RECALLED, Message

_REMEMBERED = 5000


@dataclass
class _Version:
    edit: int
    content: object
    at: float  # when the first version was written, which a later one may not tell
    is_taken: bool = False
    was_ever_taken: bool = False


class Seen:
    """Any thread may use it. `folder` is shared by this user's processes, if there is one."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._versions: dict[str, _Version] = {}
        self._claimed: dict[str, None] = {}

    def unread(self, message: Message, *, take: bool = False) -> Message | None:
        """The message with its edit's number and its first time, if this version is news.

        With `take`, it is no longer news to this process afterwards.
        """
        with self._lock:
            first = _Version(message.edit, message.content, message.at)
            last = self._versions.setdefault(message.id, first)
            if len(self._versions) > _REMEMBERED:
                del self._versions[next(iter(self._versions))]
            if message.edit == RECALLED or last.edit == RECALLED:
                last.edit = RECALLED
                return None
            # A service also reports edits that change no word, and may report an old one late.
            if message.content != last.content:
                edit = last.edit + 1 if message.edit == EDITED else message.edit
                if edit < last.edit:
                    return None
                last.edit, last.content, last.is_taken = edit, message.content, False
            if last.is_taken or (message.has_response and not last.was_ever_taken):
                return None
            if take:
                last.is_taken = last.was_ever_taken = True
            return replace(message, edit=last.edit, at=last.at)

    def claim(self, key: str) -> bool:
        """True only the first time that any of this user's processes asks for this key."""
        with self._lock:
            if key in self._claimed:
                return False
            self._claimed[key] = None
            if len(self._claimed) > _REMEMBERED:
                del self._claimed[next(iter(self._claimed))]
        try:
            if path := self._path(key, "seen"):
                path.touch(files.PRIVATE, exist_ok=False)
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True

    def may_serve(self, message_id: str, purpose: str) -> bool:
        """False if the message has had an effect on something else, such as another question."""
        path = self._path(message_id, "served")
        return path is None or files.read(path) in (None, purpose)

    def mark_served(self, message_id: str, purpose: str) -> None:
        if path := self._path(message_id, "served"):
            with contextlib.suppress(OSError):
                files.write_json(path, purpose, sync=False)

    def _path(self, key: str, suffix: str) -> Path | None:
        return self._folder and self._folder / f"{files.digest(key)}.{suffix}"
