"""Answers the requests that another program writes."""

import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass

import filelock

from ..._asking.asked import AskedQuestion
from ..._asking.asker import Asker
from ..._core.errors import Cancelled, Unanswered, UsageError
from ..._core.model import Json
from . import asking, files, records
from .ledger import Ledger, Record
from .request import USUAL_WAIT, Blocker

_POLL = 0.25  # seconds between reads of the request
_STABLE = 8  # reads for which a broken or changed request must stay so, as it may be half written
_REVIEWS = 5.0  # seconds between checks for reviews


class BrokenRequest(UsageError):
    """The file is not a valid request, perhaps because it is still being written."""


class AskedElsewhere(UsageError):
    """Another process asks this request, usually the one that wrote it."""


@dataclass(frozen=True)
class Server:
    asker: Asker
    file: files.RequestFile
    ledger: Ledger
    timeout: float | str | None = None
    again: bool = False

    def serve(self, *, watching: bool = False) -> Record:
        """Settle the request that is there, and say what came of it."""
        try:
            with self.file.lock("asking").acquire(timeout=0):
                return self._serve(watching)
        except filelock.Timeout:
            raise AskedElsewhere(f"Another process is already asking {self.file.path}.") from None
        except OSError as error:
            raise UsageError(f"{self.file.path} was left in place: {error}") from None

    def watch(self) -> Iterator[Record | UsageError]:
        """What comes of each request, for ever. One that stays in place is tried once."""
        try:
            only_server = self.file.lock("watching")
            only_server.acquire(timeout=0)
        except TimeoutError:
            raise UsageError(f"Another process is already watching {self.file.path}.") from None
        except OSError as error:
            raise UsageError(f"{self.file.path} cannot be watched: {error}") from None
        self.asker.env.warn(f"Watching {self.file.path}. Ctrl-C stops.")
        tried = seen = None
        unchanged, next_reviews = 0, 0.0
        while True:
            version = self.file.version()
            seen, unchanged = version, unchanged + 1 if version == seen else 0
            if version not in (None, tried) and (result := self._try(unchanged >= _STABLE)):
                tried = version
                yield result
            if time.monotonic() >= next_reviews:
                self.take_in_reviews()
                next_reviews = time.monotonic() + _REVIEWS
            time.sleep(_POLL)

    def take_in_reviews(self) -> None:
        try:
            records.take_in_reviews(self.asker.run, self.ledger)
        except UsageError as error:
            self.asker.env.warn(str(error))

    def _try(self, is_stable: bool) -> Record | UsageError | None:
        try:
            return self.serve(watching=True)
        except AskedElsewhere:
            return None
        except UsageError as error:
            return error if is_stable or not isinstance(error, BrokenRequest) else None

    def _serve(self, watching: bool) -> Record:
        version = self.file.version()
        blocker = self._read()
        # `needs_human` leaves its request behind when a person presses Stop. If a watcher asked it
        # again, silence could pick the default.
        if watching and files.is_ours(blocker.data):
            raise AskedElsewhere
        subject = {"stage": blocker.stage, "summary": blocker.summary}
        if not blocker.waits:
            asking.notify(self.asker, blocker)
            self.file.retire(version, asking.history_entry(blocker))
            return {**subject, "status": "notified", "work": "resume"}
        question = asking.BlockerQuestion(self.asker, blocker, self.ledger)
        deferral = question.earlier_deferral(self.again)
        if blocker.default_option and blocker.default is None and not deferral:
            named = blocker.default_option
            self.asker.env.warn(f"default_option {named!r} names no one option, so silence blocks.")
        wait = (blocker.timeout or USUAL_WAIT) if self.timeout is None else self.timeout
        watch = functools.partial(self._withdraw_if_changed, blocker.data) if watching else None
        try:
            settled = deferral or question.ask(question.request(wait), watch)
        except (Unanswered, Cancelled) as error:
            status = "blocked" if isinstance(error, Unanswered) else "cancelled"
            return {**subject, "status": status, "work": "blocked", "reason": str(error)}
        if settled.is_new:
            self.ledger.put(settled.record)
        self.file.retire(version, asking.history_entry(blocker, settled))
        shown = ("status", "work", "chosen_option", "free_text", "decided_by", "responder")
        decision = settled.decision
        return {**subject, **{name: decision[name] for name in shown}, "question_id": decision.id}

    def _withdraw_if_changed(self, data: Json, asked: AskedQuestion) -> None:
        """Withdraw the question once its request has gone or changed, so that the next is asked."""
        changed = 0
        while asked.state.is_open:
            try:
                changed = 0 if self._read().data == data else changed + 1
            except UsageError:
                changed += 1
            if changed > _STABLE:
                asked.cancel("Its request was withdrawn.")
            time.sleep(_POLL)

    def _read(self) -> Blocker:
        redact = self.asker.env.redactor()
        try:
            return Blocker(redact.data(files.load(self.file.read() or b"")))
        except UsageError as error:
            raise BrokenRequest(f"{self.file.path} was left in place. {error}") from None
