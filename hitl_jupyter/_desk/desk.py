"""The one thread that owns every question's state. It does no network I/O."""

import functools
import logging
import queue
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from weakref import WeakValueDictionary

from .._core import lifecycle
from .._core.errors import HitlError, UsageError
from .._core.flood import Flood, NoticeFlood
from .._core.lifecycle import Claim, Drain, Event, Record, Resolve, Respond
from .._core.model import Decision, Notice, Outcome, Reply
from .._core.protocols import Channel
from .._core.redaction import Redactor
from .._core.words import say
from .._log import lease, memory, reader
from .._log.layout import writer_of
from .._log.store import Store
from .clock import Clock
from .courier import Courier, Errand
from .neighbours import Neighbours
from .ticket import HELD, Ticket

_log = logging.getLogger("hitl_jupyter")
# Seconds between looks at the clock and the folder.
_LOOK_OPEN, _LOOK_BUSY, _LOOK_SETTLED = 0.2, 0.7, 1.0
_KEPT = 200  # settled questions held for late replies; older ones are read from the log
_EXIT = 2.5
_EXITING = "This process is exiting, so nobody can be asked."
MOST_OPEN = 2000


class Desk:
    """Its public methods may be called from any thread, and only enqueue unless they say so."""

    def __init__(
        self,
        store: Store,
        clock: Clock,
        redactor: Callable[[], Redactor],
        on_old_review: Callable[[reader.Entry], None],
    ) -> None:
        """`on_old_review` hears of a review of a question that the desk no longer holds."""
        self._on_old_review = on_old_review
        self.store, self.clock = store, clock
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._stores = {store}
        self._open: dict[str, Ticket] = {}
        self._settled: OrderedDict[str, Ticket] = OrderedDict()
        # Also those that only their callers still hold.
        self._known: WeakValueDictionary[str, Ticket] = WeakValueDictionary()
        self._couriers: dict[Channel, Courier] = {}
        self._notices: OrderedDict[tuple[Channel, str], Errand] = OrderedDict()
        self._neighbours = Neighbours(store, redactor, self.hear)
        self._flood, self.notice_flood = Flood(), NoticeFlood()
        self._next_look = self._next_renewal = 0.0
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="hitl-desk", daemon=True)
        self._thread.start()

    @property
    def open_tickets(self) -> list[Ticket]:
        return list(self._open.values())

    def asking_time(self) -> float:
        """The time for a new question. Between questions the clock may follow the system's."""
        if not self._open:
            self.clock.align()
        return self.clock.now()

    def post(self, ticket: Ticket) -> None:
        """Log the question. Blocks until it is on disk, and raises if it cannot be."""
        if not self._thread.is_alive():
            raise HitlError(_EXITING)
        self._jobs.put(lambda: self._post(ticket))
        ticket.posted.result()

    def begin(self, ticket: Ticket) -> None:
        """Give a posted question to its channels, and start watching the time."""
        self._jobs.put(lambda: self._begin(ticket))

    def settle(self, ticket: Ticket, decision: Decision) -> None:
        self._jobs.put(lambda: self._step(ticket, lifecycle.Settle(decision)))

    def cancel(self, ticket: Ticket, reason: str) -> None:
        self.settle(ticket, Decision("cancelled", self.clock.now(), reasoning=reason))

    def hear(self, reply: Reply) -> Future[Outcome]:
        response: Future[Outcome] = Future()
        self._jobs.put(lambda: self._hear(reply, response))
        return response

    def tell(self, question_id: str, event: Event) -> None:
        self._jobs.put(lambda: self._send(question_id, event))

    def notify(
        self, notice: Notice, channel: Channel, report: Callable[[str | None], None]
    ) -> None:
        self._jobs.put(lambda: self._notify(notice, channel, report))

    def prepare(self, channels: Sequence[Channel]) -> None:
        """Start these channels' threads ahead of need."""
        for channel in channels:
            self._jobs.put(functools.partial(self._courier, channel))

    def retire(self, channels: Sequence[Channel]) -> None:
        """Close channels that the settings no longer name, unless a question is open on them."""
        self._jobs.put(lambda: self._retire(channels))

    def flush(self, channels: Sequence[Channel] = (), timeout: float = 1.0) -> None:
        """Block until all that has happened is in the log, and shown on these channels."""
        end, done = time.monotonic() + timeout, threading.Event()
        self._jobs.put(done.set)
        done.wait(timeout if self._thread.is_alive() else 0)
        for courier in filter(None, map(self._couriers.get, channels)):
            courier.flush(max(0.0, end - time.monotonic()))

    def read_mail(self) -> None:
        """Look at the folder now. Blocks until that is done."""
        self._jobs.put(self._look_around)
        self.flush()

    def close(self) -> None:
        """Cancel what is open and give the channels a moment to say so. Blocks under 3 s."""
        end = time.monotonic() + _EXIT
        self._jobs.put(self._cancel_all)  # there, since a question may be half posted
        self.flush()
        couriers = list(self._couriers.values())
        for courier in couriers:
            courier.close()
        for courier in couriers:
            courier.join(max(0.0, end - time.monotonic()))
        self._jobs.put(None)
        self._thread.join(0.3)
        for errand in list(self._notices.values()):
            if not (errand.delivered or errand.failures):
                errand.report("the process ended before the service responded")
        self.store.close()

    def _run(self) -> None:
        while True:
            pause = self._next_look - self.clock.now()
            try:
                if pause <= 0:
                    self._look_around()
                elif job := self._jobs.get(timeout=min(pause, _LOOK_SETTLED)):
                    job()
                else:
                    return
            except queue.Empty:
                pass
            except Exception:  # a dead desk would leave every question hanging
                _log.exception("hitl: an internal error; please report it")

    def _cancel_all(self) -> None:
        self._closing = True
        exited = Decision("cancelled", self.clock.now(), reasoning="The process exited.")
        for ticket in self.open_tickets:
            if not ticket.state.question.collective:  # another rank, or a requeue, takes that up
                self._step(ticket, lifecycle.Settle(exited))

    def _look_around(self) -> None:
        now = self.clock.now()
        # Each look takes the GIL, which matters when the code computes while it asks.
        waiting = self._neighbours.awaiting or any(
            t.blocks_cell is not False for t in self._open.values()
        )
        pause = _LOOK_OPEN if waiting else _LOOK_BUSY if self._open else _LOOK_SETTLED
        # Each open question costs a look at its claim, so very many are looked at less often.
        self._next_look = now + max(pause, _LOOK_OPEN * len(self._open) / 100)
        for store in self._stores:
            store.restore()
        shared = {(t.store.folder, writer_of(t.id)) for t in self._open.values() if t.store}
        for question_id, review in self._neighbours.exchange(now, shared):
            if ticket := self._ticket(question_id):
                self._step(ticket, lifecycle.Reviewed(review))
            elif entry := reader.find(self.store.folder, question_id, warn=lambda _: None):
                self._on_old_review(entry)
        for ticket in self.open_tickets:
            if ticket.begun:
                self._check(ticket)
        if self._open and now >= self._next_renewal:
            self._next_renewal = now + lease.RENEWAL
            for store in self._stores:
                store.renew()

    def _check(self, ticket: Ticket) -> None:
        if winner := self._store_of(ticket).claimed(ticket.id):
            self._step(ticket, lifecycle.Claimed(winner))
            return
        if ticket.is_interrupted():
            stopped = Decision("cancelled", self.clock.now(), reasoning="Interrupted.")
            self._step(ticket, lifecycle.Settle(stopped))
            return
        # Time first: a question that is over as soon as it is asked is worth no message.
        self._step(ticket, lifecycle.Tick())
        state = ticket.state
        if state.is_open and state.last_call is not None:
            self._next_look = min(self._next_look, state.last_call_ends)
        elif state.is_open:
            if state.deadline is not None:
                self._next_look = min(self._next_look, state.deadline)
            if state.remote and not state.escalated and (reason := ticket.away()):
                self._step(ticket, lifecycle.Away(reason))
            elif ticket.held and not ticket.admitted and self._admit(ticket):
                self._show(ticket)

    def _post(self, ticket: Ticket) -> None:
        try:
            if self._closing:
                raise HitlError(_EXITING)
            if len(self._open) >= MOST_OPEN:
                raise UsageError(
                    f"{MOST_OPEN:,} questions are open, which is the limit. Answer or cancel some, "
                    "or ask once with multiple=True."
                )
            self._stores.add(self._store_of(ticket))
            self._store_of(ticket).post(ticket.state.question)
        except Exception as error:
            ticket.posted.set_exception(error)
        else:
            self._open[ticket.id] = self._known[ticket.id] = ticket
            ticket.posted.set_result(None)

    def _begin(self, ticket: Ticket) -> None:
        ticket.begun = True
        self._show(ticket)
        self._next_look = min(self._next_look, self.clock.now() + _LOOK_OPEN)
        if ticket.state.is_open:
            self._check(ticket)

    def _hear(self, reply: Reply, response: Future[Outcome]) -> None:
        ticket = self._ticket(reply.question_id)
        if ticket is None:
            self._neighbours.deliver(reply, response, self.clock.now())
            self._next_look = min(self._next_look, self.clock.now() + _LOOK_OPEN)
        else:
            self._step(ticket, lifecycle.Heard(reply), response)

    def _store_of(self, ticket: Ticket) -> Store:
        return ticket.store or self.store

    def _ticket(self, question_id: str) -> Ticket | None:
        return self._known.get(question_id)

    def _send(self, question_id: str, event: Event) -> None:
        if ticket := self._ticket(question_id):
            self._step(ticket, event)

    def _step(self, ticket: Ticket, event: Event, response: Future[Outcome] | None = None) -> None:
        if self._ticket(ticket.id) is None:
            return
        before, now = ticket.state, self.clock.now()
        ticket.state, effects = lifecycle.step(before, event, now)
        changed = ticket.state is not before
        if changed:
            ticket.watch(ticket.state)
        for effect in effects:
            match effect:
                case Claim():
                    self._claim(ticket, effect, response)
                case Resolve(decision):
                    self._file(ticket)
                    if ticket.admitted and decision.decided_by == "human":
                        self._flood.answered()
                    ticket.decided.set_result(decision)
                    time.sleep(0.0005)  # so that the waiting code gets the GIL first
                case Record(name, data):
                    try:
                        self._store_of(ticket).record(ticket.state.question, name, data, now)
                    except HitlError as error:  # the claim, which is what counts, is safe
                        _log.warning("hitl: %s", error)
                    if name in ("decided", "reviewed"):
                        memory.note(self.store.root, ticket.state)
                case Respond(outcome=outcome) if response is not None:
                    response.set_result(outcome)
                case Drain(names):
                    self._drain(ticket, names)
        if changed:
            self._show(ticket)

    def _claim(self, ticket: Ticket, claim: Claim, response: Future[Outcome] | None) -> None:
        try:
            winner = self._store_of(ticket).claim(ticket.id, claim.decision)
        except HitlError as error:
            if response is not None and claim.decision.status == "answered":
                message = say(ticket.state.question.language, "unsaved", error=error)
                response.set_result(Outcome("invalid", message))
                return
            # Code gets no value that is not on disk, so the ask fails in place of its fallback.
            winner = Decision("cancelled", claim.decision.at, reasoning=str(error))
        self._step(
            ticket, lifecycle.Claimed(winner, claim.reply, winner is claim.decision), response
        )

    def _file(self, ticket: Ticket) -> None:
        self._settled[ticket.id] = self._open.pop(ticket.id)
        if len(self._settled) > _KEPT:
            self._settled.popitem(last=False)

    def _drain(self, ticket: Ticket, names: frozenset[str]) -> None:
        def drained(name: str) -> None:
            self._jobs.put(lambda: self._step(ticket, lifecycle.Drained(name)))

        for channel in ticket.channels:
            if channel.name in names and channel in ticket.errands:
                self._courier(channel).drain(functools.partial(drained, channel.name))
            elif channel.name in names:  # it has no card there, and each read spends quota
                drained(channel.name)

    def _admit(self, ticket: Ticket) -> bool:
        """Let an escalated question have its card, or put it in the digest until it may."""
        state, now = ticket.state, self.clock.now()
        ticket.admitted = state.resumed or self._flood.admits(state, now)
        if ticket.admitted or ticket.held:
            return ticket.admitted
        ticket.held, digest = True, self._flood.hold(state, now)
        for channel in ticket.channels:
            if channel.role == "remote":
                self._notify(digest, channel, lambda error: None)
                self._step(ticket, lifecycle.Delivered(channel.name, HELD))
        return False

    def _show(self, ticket: Ticket) -> None:
        if ticket.state.escalated and ticket.state.is_open and not ticket.admitted:
            self._admit(ticket)
        for channel in filter(ticket.reaches, ticket.channels):
            courier = self._courier(channel)
            if channel not in ticket.errands:
                report = functools.partial(courier.report, ticket.id, channel.name)
                ticket.errands[channel] = Errand(ticket.state, report)
            courier.carry(ticket.errands[channel], ticket.state)

    def _notify(
        self, notice: Notice, channel: Channel, report: Callable[[str | None], None]
    ) -> None:
        errand = self._notices.setdefault((channel, notice.key), Errand(notice, report))
        self._notices.move_to_end((channel, notice.key))
        if len(self._notices) > _KEPT:
            self._notices.popitem(last=False)
        self._courier(channel).carry(errand, notice)

    def _courier(self, channel: Channel) -> Courier:
        if channel not in self._couriers:
            self._couriers[channel] = Courier(channel, self.hear, self.tell, self.clock.now)
        return self._couriers[channel]

    def _retire(self, channels: Sequence[Channel]) -> None:
        in_use = {channel for ticket in self._open.values() for channel in ticket.channels}
        for channel in set(channels) - in_use:
            for ticket in list(self._known.values()):
                ticket.channels = [other for other in ticket.channels if other is not channel]
            if courier := self._couriers.pop(channel, None):
                courier.close()
