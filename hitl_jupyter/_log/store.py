"""One process's hand in the log: its journal, its open questions and its claims."""

import contextlib
import itertools
import os
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from .._core.errors import HitlError
from .._core.model import Decision, Json, Question
from .._core.times import to_iso
from . import claims, codec, files, layout, lease, moves, reader
from .journal import Data, Journal
from .layout import RunFolder

T = TypeVar("T")
# No vowels, so no words; nothing that reads as something else.
_ALPHABET = "bcdfghjkmnpqrstvwxz23456789"


class Store:
    """Writes under `root`. If that fails it moves to `spare` and calls `warn`."""

    def __init__(
        self, root: Path, run: str | None, spare: Path | None, warn: Callable[[str], None]
    ) -> None:
        self._spare, self._warn = spare, warn
        self._lock = threading.RLock()
        self._serials = itertools.count(1)
        self._posted: dict[str, tuple[Question, Json]] = {}
        self._fixed_run = run
        self.root, self.roots = root, [root]
        self.writer = self.run = ""
        self._safely(self._reserve)

    @property
    def folder(self) -> RunFolder:
        return RunFolder(layout.within(self.root, self.run))

    def new_id(self) -> str:
        return f"{self.writer}-{next(self._serials)}"

    def post(self, question: Question) -> None:
        """Log a question and let other processes see that it is open."""
        data = codec.dump_question(question)
        try:
            self._safely(lambda: self._post(question, data))
        except HitlError:
            self._unpost(question.id)
            raise
        self._posted[question.id] = question, data

    def record(self, question_id: str, event: str, data: Data, at: float) -> None:
        try:
            self._safely(lambda: self._append(question_id, event, data, at))
        finally:
            if event == "decided":  # without the line, readers still have the claim
                self._unpost(question_id)
        if question_id in self._posted and event in ("extended", "delivery"):
            # The posting is all that `hitl pending` reads, so it is kept current.
            assert isinstance(data, dict)
            question, posted = self._posted[question_id]
            if event == "extended":
                posted["deadline"] = data["deadline"]
            else:
                posted.setdefault("deliveries", []).append({"at": to_iso(at), **data})
            self._safely(lambda: self._publish(question, posted))

    def claim(self, question_id: str, decision: Decision) -> Decision:
        """The decision that won: this very object if it did."""
        try:
            return self._safely(lambda: claims.make(self.folder, question_id, decision))
        except HitlError:
            # An answer can be given again. Otherwise the caller gives up on the question, and
            # nobody may be told afterwards that their answer was taken.
            if decision.status != "answered" and (won := claims.withdraw(self.folder, question_id)):
                return won
            raise

    def claimed(self, question_id: str) -> Decision | None:
        try:
            return claims.final(self.folder, question_id)
        except OSError:  # it is in the old folder, and cannot be carried over yet
            return None

    def open_ids(self) -> list[str]:
        """The open questions of this run, whichever process asked them."""
        return [entry.state.question.id for entry in reader.pending([self.folder.path])]

    def use_once(self, name: str) -> bool:
        """True for the first process of this run to ask."""
        return files.create_once(self.folder.claim(name), {})

    def renew(self) -> None:
        """Extend the lease on each open question."""
        for question, data in list(self._posted.values()):
            try:
                os.utime(self.folder.posting(question.id))
            except OSError:  # a clean-up may have taken the folder
                with contextlib.suppress(OSError):
                    self._post(question, data)

    def close(self) -> None:
        files.remove(layout.index_entry(self.writer))

    def _reserve(self) -> None:
        while not self.writer:
            name = secrets.choice(_ALPHABET[:19]) + "".join(
                secrets.choice(_ALPHABET) for _ in "1234"
            )
            run = self._fixed_run or f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"
            taken = layout.index_entry(name).exists() or moves.has_moved(name)
            if not taken and files.create_once(layout.reservation(self.root, name), {"run": run}):
                self.writer, self.run = name, run
        self._prepare()

    def _prepare(self) -> None:
        self.folder.claims.mkdir(parents=True, exist_ok=True)  # a full disk may refuse it later
        if not (reserved := layout.reservation(self.root, self.writer)).exists():
            files.create_once(reserved, {"run": self.run})
        # One for each folder of ours, since the root may be a folder of the user's.
        for folder, rules in ((self.folder.path, layout.GITIGNORE), (reserved.parent, "*\n")):
            ignore = folder / ".gitignore"
            if not (ignore.exists() and ignore.stat().st_size):  # a full disk leaves it empty
                ignore.write_text(rules)
        with contextlib.suppress(OSError):  # the index is a convenience
            files.replace(layout.index_entry(self.writer), {"folder": str(self.folder.path)})

    def _post(self, question: Question, data: Json) -> None:
        if not self.folder.claims.exists():
            self._prepare()
        if question.context and not question.private:
            files.replace(self.folder.context(question.id), list(map(asdict, question.context)))
        # Posted first, so that no reader finds a live question without its lease.
        self._publish(question, data)
        self._append(question.id, "asked", {"question": data}, question.asked_at)

    def _publish(self, question: Question, data: Json) -> None:
        posting = {"question": data, "owner": lease.holder(os.getpid())}
        files.replace(self.folder.posting(question.id), posting)

    def _append(self, question_id: str, event: str, data: Data, at: float) -> None:
        Journal(self.writer).append(self.folder, question_id, event, data, at)

    def _unpost(self, question_id: str) -> None:
        self._posted.pop(question_id, None)
        for root in self.roots:
            files.remove(RunFolder(root / self.run).posting(question_id))

    def _safely(self, write: Callable[[], T]) -> T:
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
        """Noted first, so that nobody claims there before all can know. It is never undone."""
        if self.writer:
            try:
                moves.note(self.writer, self.folder, RunFolder(spare / self.run))
            except OSError:
                if not moves.has_moved(self.writer):
                    raise
        self.root = spare
        self.roots.append(spare)
        self._reserve()
        self._warn(f"{problem}, so the log goes to {spare}.")
        for question, data in list(self._posted.values()):
            self._post(question, data)


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
