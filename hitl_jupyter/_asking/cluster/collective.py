"""One question for all ranks of a job, agreed through the log's folder and no collective library.

The first rank to ask leads: it logs the question and sends the card. The others watch for the
claim, and if the leader dies one of them takes its place.
"""

import contextlib
import functools
import hashlib
import itertools
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..._core import lifecycle
from ..._core.errors import HitlError, UsageError
from ..._core.model import Json, Question, Resolution, State
from ..._core.sameness import Asked
from ..._desk.ticket import Ticket
from ..._log import claims, codec, lease, moves, reader
from ..._log.store import Store
from ..._util import files
from .job import Start

_LOOK = 0.1
_RESTORING = 1.5  # by then a leader has put its files back
# By then a leader that is alive and not stalled has settled it.
_OVERDUE = lifecycle.LAST_CALL + 0.5


class SharedQuestion:
    """This rank's part in a collective question. Ranks match by key, and by how often it was asked.

    Its files are `<digest>-<attempt>.<term>`. An attempt is given up when it belongs to an earlier
    start of the job and cannot be reused. A new term begins whenever a rank takes over as leader.
    """

    def __init__(self, store: Store, question: Question, occurrence: int, start: Start) -> None:
        self._store, self._start, self._own = store, start, question
        self._seen: dict[Path, tuple[Json, float]] = {}
        if not store.folder.claims.exists():  # it was removed, perhaps with this question's leader
            time.sleep(_RESTORING)
        digest = hashlib.sha256(f"{occurrence} {question.key}".encode()).hexdigest()[:24]
        for attempt in itertools.count():
            self._stem, self._term = store.folder.path / "collective" / f"{digest}-{attempt}", 0
            self.question = question
            self.leads = self._try_to_lead(lifecycle.deadline_of(question))
            if not self.leads:
                self.question = codec.load_question(self._leader()["question"])
            if self.leads or not self._is_stale():
                break
        if difference := _difference(self.question, question):
            raise UsageError(f"The ranks disagree on {difference}")
        self.question = replace(self.question, context=question.context)

    @property
    def inherited(self) -> Resolution | None:
        """The answer, if it was given to an earlier start of the job."""
        decision = None if self.leads else claims.read(self._store.folder, self.question.id)
        return decision if decision and self._is_another_start(decision.at) else None

    def follow(self, ticket: Ticket, lead: Callable[[State], None]) -> None:
        """Settle the ticket when the question is, or call `lead` with its state to take it over."""
        if not self._look(ticket, lead):
            watch = functools.partial(self._watch, ticket, lead)
            threading.Thread(target=watch, name="hitl-rank", daemon=True).start()

    def cancel(self, decision: Resolution) -> None:
        with contextlib.suppress(OSError):
            claims.make(self._store.folder, self.question.id, decision)

    def _watch(self, ticket: Ticket, lead: Callable[[State], None]) -> None:
        try:
            while not self._look(ticket, lead):
                time.sleep(_LOOK)
        except (OSError, HitlError) as error:
            ticket.conclude(Resolution("cancelled", time.time(), reasoning=str(error)))

    def _look(self, ticket: Ticket, lead: Callable[[State], None]) -> bool:
        run, name = self._store.folder, self.question.id
        if decision := claims.read(run, name):
            ticket.conclude(decision)
            return True
        self._catch_up()
        posted = reader.posted(run, name)
        # A leader that has just taken over may not have posted its deadline yet.
        known: list[Json] = [self._leader().get("deadline")]
        known += [posted.state.deadline] if posted else []
        deadline = None if None in known else max(known)
        led_since = self._seen[self._path(self._term)][1]
        overdue = deadline is not None and time.time() > max(deadline, led_since) + _OVERDUE
        if not overdue and self._is_led():
            return False
        state = replace(ticket.state, deadline=deadline, resumed=True)
        if self._is_another_start(led_since):
            if self._is_other_work() and self._verdict() is None:
                self.cancel(_superseded())
                return False
            # Time in the queue is no time to answer in.
            question = replace(state.question, note=self._own.note)
            state = replace(state, question=question, deadline=lifecycle.deadline_of(self._own))
        self._term += 1
        if not self._try_to_lead(state.deadline):
            return False
        logged = posted or reader.find(run, name)
        self.leads = True
        lead(replace(state, deliveries=logged.state.deliveries if logged else ()))
        return True

    def _is_stale(self) -> bool:
        """Whether this attempt belongs to an earlier start of the job, and must not be reused."""
        self._catch_up()
        shared = self.question
        decision = claims.read(self._store.folder, shared.id)
        is_final = bool(decision and decision.answer and shared.is_final(decision.answer))
        # This also catches a rank that started late: a second card beats a second deletion.
        if decision and is_final and self._start.began > decision.at:
            return True
        if (verdict := self._verdict()) is not None:
            return verdict
        is_live = decision is None and self._is_led()
        if is_live and self._leader().get("start") == self._start.token:
            return False
        if not self._is_another_start(decision.at if decision else shared.asked_at):
            return False
        unanswered = decision is not None and decision.answer is None
        changed = self._is_other_work() or (not is_live and _difference(shared, self._own))
        looks_stale = bool(is_final or unanswered or changed or self._is_overturned())
        stale = bool(self._verdict(looks_stale))
        if stale and decision is None and not is_live:
            self.cancel(_superseded())
        return stale

    def _verdict(self, ours: bool | None = None) -> bool | None:
        """Whether it is stale. The first rank to look decides, as the ranks' texts may differ."""
        for number in itertools.count():
            path = self._stem.with_suffix(f".verdict{number}")
            if ours is not None:
                content = {"start": self._start.token, "at": time.time(), "spent": ours}
                if files.create_once(path, content):
                    return ours
            if not path.exists():
                break
            found = _whole(path)
            if self._start.is_that_of(found["start"], found["at"]):
                return bool(found["spent"])
        return None

    def _is_other_work(self) -> bool:
        return not Asked.of(self.question).is_same(Asked.of(self._own))

    def _is_overturned(self) -> bool:
        entry = reader.find(self._store.folder, self.question.id)
        return bool(entry and entry.state.review and entry.state.review.verdict == "overturned")

    def _is_another_start(self, moment: float) -> bool:
        """Whether the rank that led at that moment belonged to another start of the job."""
        return not self._start.is_that_of(self._leader().get("start"), moment)

    def _is_led(self) -> bool:
        paths = self._path(self._term), moves.posting(self._store.folder, self.question.id)
        return lease.is_held(self._leader()["owner"], max(paths, key=_modified))

    def _catch_up(self) -> None:
        while self._path(self._term + 1).exists():
            self._term += 1

    def _try_to_lead(self, deadline: float | None) -> bool:
        content = {
            "question": codec.dump_question(self.question),
            "owner": lease.holder(os.getpid()),
            "start": self._start.token,
            "deadline": deadline,
        }
        if leads := files.create_once(self._path(self._term), content):
            self._store.keep(self._path(self._term), content)
        return leads

    def _leader(self) -> Json:
        """Read once: it never changes, and `rm -rf` may take it away for a moment."""
        if (path := self._path(self._term)) not in self._seen:
            self._seen[path] = _whole(path), _modified(path)
        return self._seen[path][0]

    def _path(self, term: int) -> Path:
        return self._stem.with_suffix(f".{term}")


def _whole(path: Path) -> Json:
    # Without hard links, its writer may not have finished.
    for _ in range(50):
        if content := files.read(path):
            return content
        time.sleep(0.01)
    raise HitlError(f"{path} is damaged.")


def _superseded() -> Resolution:
    return Resolution("cancelled", time.time(), reasoning="The job now asks something else.")


def _difference(shared: Question, own: Question) -> str | None:
    """What keeps one answer from serving both. Texts may differ, as with a rank's own loss."""
    theirs, ours = ([choice.value for choice in each.choices] for each in (shared, own))
    if theirs != ours:
        return f"the options of {own.key!r}: another gave {theirs}, and this one {ours}."

    def stakes(q: Question) -> object:
        return q.kind, q.multiple, q.risk, q.reversible, [(c.risk, c.is_final) for c in q.choices]

    needs_a_person = own.must_answer in ("no_default", "irreversible")
    if stakes(shared) != stakes(own) or (needs_a_person and shared.fallback != "block"):
        return f"what is at stake in {own.key!r}. Give each the same default, risk and reversible."
    return None


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # a posting goes when its question is settled
        return 0.0
