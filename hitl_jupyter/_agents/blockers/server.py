"""Answers the requests that another program writes."""

import contextlib
import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ... import _wiring
from ..._core.errors import Cancelled, Unanswered, UsageError
from ..._core.model import Json
from ..._pending import Pending
from ..._request import Request
from . import asking, files, records, request
from .ledger import Ledger, Record

_LOOK = 0.25  # seconds between looks at the request
_PATIENCE = 8  # looks that a broken request must stay the same for, since it may be half written
_REVIEWS = 5.0  # seconds between looks for reviews


class BrokenRequest(UsageError):
    """The file is no request, or not yet."""


class Taken(UsageError):
    """The request's own writer asks it."""


@dataclass(frozen=True)
class Server:
    file: files.RequestFile
    ledger: Ledger
    timeout: float | None = None
    again: bool = False

    def serve(self, *, watching: bool = False) -> Record:
        """Settle the request that is there, and say what came of it."""
        try:
            with contextlib.ExitStack() as held:
                try:
                    held.enter_context(self.file.lock("asking").acquire(timeout=0))
                except TimeoutError:
                    raise Taken(f"Another process is already asking {self.file.path}.") from None
                return self._serve(watching)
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
        _wiring.current().warn(f"Watching {self.file.path}. Ctrl-C stops.")
        tried = seen = None
        unchanged, next_reviews = 0, 0.0
        while True:
            version = self.file.version()
            seen, unchanged = version, unchanged + 1 if version == seen else 0
            if version not in (None, tried) and (result := self._try(unchanged >= _PATIENCE)):
                tried = version
                yield result
            if time.monotonic() >= next_reviews:
                self.take_in_reviews()
                next_reviews = time.monotonic() + _REVIEWS
            time.sleep(_LOOK)

    def take_in_reviews(self) -> None:
        try:
            records.take_in_reviews(self.ledger)
        except UsageError as error:
            _wiring.current().warn(str(error))

    def _try(self, is_stable: bool) -> Record | UsageError | None:
        try:
            return self.serve(watching=True)
        except Taken:
            return None
        except UsageError as error:
            return error if is_stable or not isinstance(error, BrokenRequest) else None

    def _serve(self, watching: bool) -> Record:
        version = self.file.version()
        data, blocker = self._read()
        if watching and files.is_ours(data):  # or a Stop would give way to the default
            raise Taken
        subject = {"stage": blocker.stage, "summary": blocker.summary}
        if not blocker.waits:
            asking.tell(blocker)
            self.file.retire(version, asking.history_entry(blocker, data, None))
            return {**subject, "status": "notified", "work": "resume"}
        deferral = asking.standing_deferral(blocker, self.ledger, self.again)
        mind = functools.partial(self._mind, data) if watching else None
        try:
            settled = deferral or asking.ask(
                blocker, self._question(blocker), self.ledger, mind=mind
            )
        except (Unanswered, Cancelled) as error:
            status = "blocked" if isinstance(error, Unanswered) else "cancelled"
            return {**subject, "status": status, "work": "blocked", "reason": str(error)}
        if settled.is_new:
            self.ledger.put(settled.record)
        self.file.retire(version, asking.history_entry(blocker, data, settled))
        shown = ("status", "work", "chosen_option", "free_text", "decided_by", "responder")
        decision = settled.decision
        return {**subject, **{name: decision[name] for name in shown}, "question_id": decision.id}

    def _mind(self, data: Json, pending: Pending) -> None:
        """Withdraw the question once its request has gone or changed, so that the next is asked."""
        looks = 0
        while not pending.done():
            try:
                looks = 0 if self._read()[0] == data else looks + 1
            except UsageError:
                looks += 1
            if looks > _PATIENCE:
                pending._cancel("Its request was withdrawn.")
            time.sleep(_LOOK)

    def _read(self) -> tuple[Json, request.Blocker]:
        redact = _wiring.current().redactor()
        try:
            data = redact.data(files.load(self.file.read() or b""))
            return data, request.parse(data)
        except UsageError as error:
            raise BrokenRequest(f"{self.file.path} was left in place. {error}") from None

    def _question(self, blocker: request.Blocker) -> Request:
        if blocker.default_option and blocker.default is None:
            _wiring.current().warn(
                f"default_option {blocker.default_option!r} names no one option, so silence blocks."
            )
        wait = blocker.timeout or request.USUAL_WAIT
        return asking.question_for(blocker, wait if self.timeout is None else self.timeout)
