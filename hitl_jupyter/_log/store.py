"""What one process writes in the log: its journal, its open questions and its claims."""

import contextlib
import itertools
import os
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

from .._core.errors import HitlError
from .._core.model import Json, Question, Resolution
from .._core.times import to_iso
from .._util import files
from . import claims, codec, folders, journal, layout, lease, moves, reader
from .journal import Data
from .layout import RunFolder

T = TypeVar("T")
# For ids. There are no vowels, so no id spells a word, and no look-alikes such as 1 and l.
_LETTERS, _DIGITS = "bcdfghjkmnpqrstvwxz", "23456789"
_MOST_SHARED = 200  # files that `keep` remembers; other ranks need only the latest


@dataclass
class _Posted:
    question: Question
    data: Json
    events: list[tuple[str, Data, float]] = field(default_factory=list)


class Store:
    """Writes under `root`. If that fails it moves to `spare` and calls `warn`."""

    def __init__(
        self,
        root: Path,
        run: str | None,
        spare: Path | None,
        warn: Callable[[str], None],
        planned: tuple[str, str] | None = None,
    ) -> None:
        """`planned` is from `new_names`, for a process that has given its names out already."""
        self._planned = planned
        self._spare, self._warn = spare, warn
        self._lock = threading.RLock()
        self._serials = itertools.count(1)
        self._posted: dict[str, _Posted] = {}
        self._shared: dict[Path, Json] = {}
        self._journal_size = 0
        self._fixed_run = run
        self.root, self.roots = root, [root]
        self.writer = self.run = ""
        self._write_or_move(self._reserve)

    @property
    def folder(self) -> RunFolder:
        return RunFolder(layout.within(self.root, self.run))

    def new_id(self) -> str:
        return f"{self.writer}-{next(self._serials)}"

    def post(self, question: Question) -> None:
        """Log a question and let other processes see that it is open."""
        posted = _Posted(question, codec.dump_question(question))
        try:
            self.restore()
            self._write_or_move(lambda: self._post(posted))
        except HitlError:
            self._unpost(question.id)
            raise
        self._posted[question.id] = posted

    def record(self, question: Question, event: str, data: Data, at: float) -> None:
        try:
            self.restore()
            self._write_or_move(lambda: self._append(question, event, data, at))
        finally:
            if event == "decided":  # without the line, readers still have the claim
                self._unpost(question.id)
        if (posted := self._posted.get(question.id)) is None:
            return
        posted.events.append((event, data, at))
        if event in ("extended", "delivery"):
            # The posting is all that `hitl pending` reads, so it is kept current.
            assert isinstance(data, dict)
            if event == "extended":
                posted.data["deadline"] = data["deadline"]
            else:
                posted.data.setdefault("deliveries", []).append({"at": to_iso(at), **data})
            self._write_or_move(lambda: self._publish(posted))

    def keep(self, path: Path, data: Json) -> None:
        """Have `restore` put this file back too, since other ranks read it."""
        with self._lock:
            self._shared[path] = data
            if len(self._shared) > _MOST_SHARED:
                del self._shared[next(iter(self._shared))]

    def restore(self) -> None:
        """Write again what is still needed, if `rm -rf` or git has taken it away."""
        with self._lock, contextlib.suppress(OSError):  # the write that follows will say why
            if not (self._posted or self._shared) or self._is_intact():
                return
            self._prepare()
            for path, data in self._shared.items():
                files.create_once(path, data)
            self._journal_size = 0
            for posted in self._posted.values():
                self._post(posted)
                for event in posted.events:
                    self._append(posted.question, *event)

    def claim(self, question_id: str, decision: Resolution) -> Resolution:
        """The decision that won: this very object if it did."""
        try:
            if not files.exists(self.folder.claims):  # a quick check, as the code is waiting
                self.restore()
            return self._write_or_move(lambda: claims.make(self.folder, question_id, decision))
        except HitlError:
            # An answer can be given again. Otherwise the caller gives up on the question, and
            # nobody may be told afterwards that their answer was taken.
            if decision.status != "answered" and (won := claims.withdraw(self.folder, question_id)):
                return won
            raise

    def claimed(self, question_id: str) -> Resolution | None:
        try:
            return claims.final(self.folder, question_id)
        except OSError:  # it is in the old folder, and cannot be carried over yet
            return None

    def open_ids(self) -> list[str]:
        """The open questions of this run, whichever process asked them."""
        return [entry.id for entry in reader.pending([self.folder.path])]

    def use_once(self, name: str) -> bool:
        """True for the first process of this run to ask."""
        return files.create_once(self.folder.claim(name), {})

    def renew(self) -> None:
        """Extend the lease on each open question."""
        for posted in list(self._posted.values()):
            with contextlib.suppress(OSError):
                try:
                    os.utime(self.folder.posting(posted.question.id))
                except FileNotFoundError:
                    self._publish(posted)

    def close(self) -> None:
        self.restore()
        files.remove(layout.index_entry(self.writer))

    def _is_intact(self) -> bool:
        """Judged by one file of each kind and the journal's size, since it is asked often."""
        postings = (self.folder.posting(name) for name in self._posted)
        samples = [*itertools.islice(postings, 1), *itertools.islice(reversed(self._shared), 1)]
        return all(map(files.exists, samples)) and self._size() >= self._journal_size

    def _size(self) -> int:
        try:
            return self.folder.journal(self.writer).stat().st_size
        except FileNotFoundError:
            return 0

    def _reserve(self) -> None:
        folders.prepare_root(self.root)
        while not self.writer:
            (name, run), self._planned = self._planned or new_names(self._fixed_run), None
            if files.create_once(layout.reservation(self.root, name), {"run": run}):
                self.writer, self.run = name, run
        self._prepare()

    def _prepare(self) -> None:
        folders.prepare_root(self.root)
        folders.prepare_run(self.folder)
        if not (reserved := layout.reservation(self.root, self.writer)).exists():
            files.create_once(reserved, {"run": self.run})
        entry = {"folder": str(self.folder.path)}
        with contextlib.suppress(OSError):  # the index is a convenience
            files.write_json(layout.index_entry(self.writer), entry, sync=False)

    def _post(self, posted: _Posted) -> None:
        question = posted.question
        if not self.folder.claims.exists():
            self._prepare()
        if question.context and not question.private:
            blocks = [asdict(block) for block in question.context]
            files.write_json(self.folder.context(question.id), blocks, sync=False)
        # Posted first, so that no reader finds a live question without its lease.
        self._publish(posted)
        self._append(question, "asked", {"question": posted.data}, question.asked_at)

    def _publish(self, posted: _Posted) -> None:
        posting = {"question": posted.data, "owner": lease.holder(os.getpid())}
        files.write_json(self.folder.posting(posted.question.id), posting, sync=False)

    def _append(self, question: Question, event: str, data: Data, at: float) -> None:
        if not self.folder.claims.exists():  # without its .gitignore, git would add everything
            self._prepare()
        journal.append(self.folder, self.writer, question, event, data, at)
        self._journal_size = self._size()
        if question.collective and event == "decided" and isinstance(data, Resolution):
            self.keep(self.folder.claim(question.id), claims.content(question.id, data))

    def _unpost(self, question_id: str) -> None:
        self._posted.pop(question_id, None)
        for root in self.roots:
            files.remove(RunFolder(root / self.run).posting(question_id))

    def _write_or_move(self, write: Callable[[], T]) -> T:
        with self._lock:
            try:
                return write()
            except OSError as error:
                problem = f"The log folder {self.root} cannot be written ({_cause(error)})"
                if self._spare is None or self._spare == self.root:
                    raise HitlError(f"{problem}. Set HITL_RUN_DIR to one that can.") from None
            try:
                self._move(self._spare, problem)
                return write()
            except OSError as error:
                raise HitlError(
                    f"{problem}, nor can {self._spare} ({_cause(error)}). "
                    "Set HITL_RUN_DIR to one that can."
                ) from None

    def _move(self, spare: Path, problem: str) -> None:
        """Switch to the spare folder for good. Recorded first, so that all claim in one place."""
        if self.writer:
            try:
                moves.note(self.writer, self.folder, RunFolder(spare / self.run))
            except OSError:
                if not moves.has_moved(self.writer):
                    raise
        files.make_folder(spare)
        self.root, self._journal_size = spare, 0
        self.roots.append(spare)
        self._reserve()
        self._warn(f"{problem}, so the log goes to {spare}.")
        for posted in list(self._posted.values()):
            self._post(posted)


def new_names(fixed_run: str | None) -> tuple[str, str]:
    """For a writer and for its run."""
    while True:
        rest = secrets.SystemRandom().choices(_LETTERS + _DIGITS, k=4)
        name = secrets.choice(_LETTERS) + "".join(rest)
        is_taken = files.exists(layout.index_entry(name)) or moves.has_moved(name)
        if not (is_taken or re.fullmatch(r"\D{2,3}\d+", name)):  # or looks like a model's name
            return name, fixed_run or f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
