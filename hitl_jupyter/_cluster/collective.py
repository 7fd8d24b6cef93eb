"""One question for all ranks of a job, agreed through the log's folder and no collective library.

The first rank to ask leads: it logs the question and sends the card. The others watch for the
claim, and if the leader dies one of them takes its place.
"""

import contextlib
import hashlib
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .._core import lifecycle
from .._core.errors import HitlError, UsageError
from .._core.model import Decision, Json, Question, State
from .._desk.ticket import Ticket
from .._log import claims, codec, files, lease, moves, reader
from .._log.store import Store

_LOOK = 0.1
# By then a leader that is alive and not stalled has settled it.
_OVERDUE = lifecycle.LAST_CALL + 0.5


class Seat:
    """This rank's place at the nth asking of a key."""

    def __init__(self, store: Store, question: Question, occurrence: int) -> None:
        self._store, self._term = store, 0
        digest = hashlib.sha256(f"{occurrence} {question.key}".encode()).hexdigest()[:24]
        attempt = 0
        while True:
            self._stem = store.folder.path / "collective" / f"{digest}-{attempt}"
            self.leads = self._stand(question)
            shared = question if self.leads else codec.load_question(self._leader()["question"])
            if self.leads or not self._failed_before_we_began(shared):
                break
            attempt += 1
        theirs, ours = ([choice.value for choice in each.choices] for each in (shared, question))
        if theirs != ours:
            raise UsageError(
                f"The ranks disagree on the options of {question.key!r}: another gave {theirs}, "
                f"and this one {ours}."
            )
        self.question = replace(shared, context=question.context)

    def follow(self, ticket: Ticket, lead: Callable[[State], None]) -> None:
        """Settle the ticket when the question is, or call `lead` with its state to take it over."""
        if not self._look(ticket, lead):
            arguments = ticket, lead
            threading.Thread(
                target=self._watch, args=arguments, name="hitl-rank", daemon=True
            ).start()

    def cancel(self, decision: Decision) -> None:
        with contextlib.suppress(OSError):
            claims.make(self._store.folder, self.question.id, decision)

    def _watch(self, ticket: Ticket, lead: Callable[[State], None]) -> None:
        try:
            while not self._look(ticket, lead):
                time.sleep(_LOOK)
        except (OSError, HitlError) as error:
            ticket.conclude(Decision("cancelled", time.time(), reasoning=str(error)))

    def _look(self, ticket: Ticket, lead: Callable[[State], None]) -> bool:
        run, name = self._store.folder, self.question.id
        if decision := claims.read(run, name):
            ticket.conclude(decision)
            return True
        while self._path(self._term + 1).exists():
            self._term += 1
        posted = reader.posted(run, name)
        deadline = (posted.state if posted else ticket.state).deadline
        term, now = self._path(self._term), time.time()
        overdue = deadline is not None and now > max(deadline, term.stat().st_mtime) + _OVERDUE
        renewed = max(filter(Path.exists, [term, moves.posting(run, name)]), key=_modified)
        if not overdue and lease.is_held(self._leader()["owner"], renewed):
            return False
        self._term += 1
        if not self._stand(self.question):
            return False
        logged = posted or reader.find(run, name, warn=lambda _: None)
        self.leads = True
        deliveries = logged.state.deliveries if logged else ()
        lead(replace(ticket.state, deadline=deadline, deliveries=deliveries, resumed=True))
        return True

    def _stand(self, question: Question) -> bool:
        content = {"question": codec.dump_question(question), "owner": lease.holder(os.getpid())}
        return files.create_once(self._path(self._term), content)

    def _leader(self) -> Json:
        # Without hard links, its writer may not have finished.
        for _ in range(50):
            if content := files.read(self._path(self._term)):
                return content
            time.sleep(0.01)
        raise HitlError(f"{self._path(self._term)} is damaged.")

    def _path(self, term: int) -> Path:
        return self._stem.with_suffix(f".{term}")

    def _failed_before_we_began(self, question: Question) -> bool:
        """A job that is started again after a block or a Stop means to ask again."""
        import psutil

        decision = claims.read(self._store.folder, question.id)
        began: float = psutil.Process().create_time()
        return decision is not None and decision.answer is None and decision.at < began


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # a posting goes when its question is settled
        return 0.0
