"""The one thread that owns every question's state. It does no network I/O."""

import functools
import logging
import math
import queue
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from weakref import WeakValueDictionary

from .._core import lifecycle
from .._core.errors import HitlError, UsageError
from .._core.flood import Flood, NoticeFlood
from .._core.lifecycle import Claim, Drain, Event, Record, Resolve, Respond
from .._core.model import Notice, Outcome, Reply, Resolution, State
from .._core.protocols import Channel
from .._core.redaction import Redactor
from .._core.words import say
from .._log import lease, memory, reader
from .._log.layout import writer_of
from .._log.store import Store
from .._util import waits
from .clock import Clock
from .commands import Commands, Handler
from .other_processes import OtherProcesses
from .ticket import HELD, Ticket
from .worker import ChannelWorker, Outgoing, should_send

_log = logging.getLogger("hitl_jupyter")
# Seconds between checks: while someone waits, while only `submit`s are open, and otherwise.
_CHECK_WAITING, _CHECK_OPEN, _CHECK_IDLE = 0.2, 0.7, 1.0
_KEPT = 200  # notices, and settled questions. A late reply to an older one goes through the log.
_TIME_TO_CLOSE = 2.5
_EXITING = "This process is exiting, so nobody can be asked."
MOST_OPEN = 2000

# Is given a channel's name and its error, or None for a success. Any thread may call it.
NoticeReport = Callable[[str, str | None], None]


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
        self._settled: deque[Ticket] = deque(maxlen=_KEPT)
        # The open and settled ones, and older ones for as long as a caller holds them.
        self._known: WeakValueDictionary[str, Ticket] = WeakValueDictionary()
        self._workers: dict[Channel, ChannelWorker] = {}
        self._notices: OrderedDict[tuple[Channel, str], Outgoing] = OrderedDict()
        self.commands = Commands()
        self._others = OtherProcesses(store, redactor, self.hear)
        self._flood, self.notice_flood = Flood(), NoticeFlood()
        self._next_check = self._next_renewal = 0.0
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
        waits.result(ticket.posted)

    def begin(self, ticket: Ticket) -> None:
        """Give a posted question to its channels, and start watching the time."""
        self._jobs.put(lambda: self._begin(ticket))

    def settle(self, ticket: Ticket, decision: Resolution) -> None:
        self._jobs.put(lambda: self._step(ticket, lifecycle.Settle(decision)))

    def cancel(self, ticket: Ticket, reason: str) -> None:
        self.settle(ticket, Resolution("cancelled", self.clock.now(), reasoning=reason))

    def hear(self, reply: Reply) -> Future[Outcome]:
        response: Future[Outcome] = Future()
        self._jobs.put(lambda: self._hear(reply, response))
        return response

    def tell(self, question_id: str, event: Event) -> None:
        self._jobs.put(lambda: self._tell(question_id, event))

    def notify(self, notice: Notice, channels: Sequence[Channel], report: NoticeReport) -> None:
        """Send it on the remote channels, and on the standby ones if those fail."""
        self._jobs.put(lambda: self._notify(notice, channels, report))

    def serve(self, names: Iterable[str], handler: Handler, channels: Sequence[Channel]) -> None:
        """Start these channels, and have `handler` answer these commands from them.

        It runs on a thread of its own. If it raises, the person is told that the command failed.
        """
        self.commands.add(names, handler, channels)
        for channel in channels:
            self._jobs.put(functools.partial(self._listen, channel))

    def prepare(self, channels: Sequence[Channel]) -> None:
        """Start these channels' threads ahead of need."""
        for channel in channels:
            self._jobs.put(functools.partial(self._worker, channel))

    def retire(self, channels: Sequence[Channel]) -> None:
        """Close channels that the settings no longer name, unless a question is open on them."""
        self._jobs.put(lambda: self._retire(channels))

    def flush(self, channels: Sequence[Channel] = (), timeout: float = 1.0) -> None:
        """Block until all that has happened is in the log, and shown on these channels."""
        end, done = time.monotonic() + timeout, threading.Event()
        self._jobs.put(done.set)
        done.wait(timeout if self._thread.is_alive() else 0)
        for worker in filter(None, map(self._workers.get, channels)):
            worker.flush(max(0.0, end - time.monotonic()))

    def read_mail(self) -> None:
        """Look at the folder now. Blocks until that is done."""
        self._jobs.put(self._check_all)
        self.flush()

    def close(self) -> None:
        """Cancel what is open and give the channels a moment to say so. Blocks under 3 s."""
        end = time.monotonic() + _TIME_TO_CLOSE
        # On the desk's thread, so that a question which is still being posted is cancelled too.
        self._jobs.put(self._cancel_all)
        self.flush(timeout=_TIME_TO_CLOSE)  # a worker that is closed first would tell nobody
        self.commands.close()
        workers = list(self._workers.values())
        for worker in workers:
            worker.close()
        for worker in workers:
            worker.join(max(0.0, end - time.monotonic()))
        self._jobs.put(None)
        self._thread.join(0.3)
        for item in list(self._notices.values()):
            if not (item.delivered or item.failures):
                item.report("the process ended before the service responded")
        self.store.close()

    def _run(self) -> None:
        while True:
            pause = self._next_check - self.clock.now()
            try:
                if pause <= 0:
                    self._check_all()
                elif job := self._jobs.get(timeout=min(pause, _CHECK_IDLE)):
                    job()
                else:
                    return
            except queue.Empty:
                pass
            except Exception:  # a dead desk would leave every question hanging
                _log.exception("hitl: an internal error; please report it")

    def _cancel_all(self) -> None:
        self._closing = True
        exited = Resolution("cancelled", self.clock.now(), reasoning="The process exited.")
        for ticket in self.open_tickets:
            if not ticket.state.question.collective:  # another rank or a requeue continues it
                self._step(ticket, lifecycle.Settle(exited))

    def _check_all(self) -> None:
        self._next_check = math.inf  # a question's deadline may bring it forward
        try:
            self._check_folders(self.clock.now())
        finally:
            # Counted from the end, or on a slow disk the checks would leave no time for answers.
            self._next_check = min(self._next_check, self.clock.now() + self._pause())

    def _pause(self) -> float:
        # Each check takes the GIL, which matters when the code computes while it asks.
        is_blocked = any(ticket.blocks_cell is not False for ticket in self._open.values())
        waiting = is_blocked or self._others.awaiting
        pause = _CHECK_WAITING if waiting else _CHECK_OPEN if self._open else _CHECK_IDLE
        # Each open question costs a file look-up, so very many are checked less often.
        return max(pause, _CHECK_WAITING * len(self._open) / 100)

    def _check_folders(self, now: float) -> None:
        for store in self._stores:
            store.restore()
        shared = {(t.store.folder, writer_of(t.id)) for t in self._open.values() if t.store}
        for question_id, review in self._others.exchange(now, shared):
            if ticket := self._known.get(question_id):
                self._step(ticket, lifecycle.Reviewed(review))
            elif entry := reader.find(self.store.folder, question_id):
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
            stopped = Resolution("cancelled", self.clock.now(), reasoning="Interrupted.")
            self._step(ticket, lifecycle.Settle(stopped))
            return
        # The deadline comes before presence, so that an expired question sends no card.
        self._step(ticket, lifecycle.Tick())
        state = ticket.state
        if state.is_open and state.last_call is not None:
            self._next_check = min(self._next_check, state.last_call_ends)
        elif state.is_open:
            if state.deadline is not None:
                self._next_check = min(self._next_check, state.deadline)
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
        self._next_check = min(self._next_check, self.clock.now() + _CHECK_WAITING)
        if ticket.state.is_open:
            self._check(ticket)

    def _hear(self, reply: Reply, response: Future[Outcome]) -> None:
        ticket = self._known.get(reply.question_id)
        if ticket is None:
            self._others.deliver(reply, response, self.clock.now())
            self._next_check = min(self._next_check, self.clock.now() + _CHECK_WAITING)
        else:
            self._step(ticket, lifecycle.Heard(reply), response)

    def _store_of(self, ticket: Ticket) -> Store:
        return ticket.store or self.store

    def _tell(self, question_id: str, event: Event) -> None:
        if ticket := self._known.get(question_id):
            self._step(ticket, event)

    def _step(self, ticket: Ticket, event: Event, response: Future[Outcome] | None = None) -> None:
        if ticket.id not in self._known:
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
                    self._settled.append(self._open.pop(ticket.id))
                    if ticket.admitted and decision.decided_by == "human":
                        self._flood.answered()
                    ticket.decided.set_result(decision)
                    time.sleep(0.0005)  # so that the waiting code gets the GIL first
                case Record(name, data):
                    try:
                        self._store_of(ticket).record(ticket.state.question, name, data, now)
                    except HitlError as error:  # the decision is already on disk, in its claim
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
            # The code may only get a value that is on disk, so cancel instead of falling back.
            winner = Resolution("cancelled", claim.decision.at, reasoning=str(error))
        won = winner is claim.decision
        self._step(ticket, lifecycle.Claimed(winner, claim.reply, won), response)

    def _drain(self, ticket: Ticket, names: frozenset[str]) -> None:
        def drained(name: str) -> None:
            self._jobs.put(lambda: self._step(ticket, lifecycle.Drained(name)))

        for channel in ticket.channels:
            if channel.name in names and channel in ticket.outgoing:
                self._worker(channel).drain(functools.partial(drained, channel.name))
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
                self._notify(digest, [channel], lambda name, error: None)
                self._step(ticket, lifecycle.Delivered(channel.name, HELD))
        return False

    def _show(self, ticket: Ticket) -> None:
        if ticket.state.escalated and ticket.state.is_open and not ticket.admitted:
            self._admit(ticket)
        for channel in filter(ticket.reaches, ticket.channels):
            worker = self._worker(channel)
            if channel not in ticket.outgoing:
                report = functools.partial(worker.report, ticket.id, channel.name)
                ticket.outgoing[channel] = Outgoing(ticket.state, report)
            worker.send(ticket.outgoing[channel], ticket.state)

    def _notify(self, notice: Notice, channels: Sequence[Channel], report: NoticeReport) -> None:
        def tried(channel: Channel, error: str | None) -> None:
            report(channel.name, error)
            if channel.role == "remote":
                self._jobs.put(lambda: use_standby(channel, error))

        def use_standby(remote: Channel, error: str | None) -> None:
            # An update reuses this callback, so `notice` may no longer be the one that was tried.
            item = self._notices.get((remote, notice.key))
            for channel in channels:
                if channel.role == "standby" and should_send(channel, [error]):
                    send(channel, item.content if item else notice)

        def send(channel: Channel, content: State | Notice) -> None:
            place = channel, notice.key
            self._notices.setdefault(place, Outgoing(content, functools.partial(tried, channel)))
            self._notices.move_to_end(place)
            self._worker(channel).send(self._notices[place], content)
            if len(self._notices) > _KEPT:
                self._notices.popitem(last=False)

        for channel in channels:
            if channel.role == "remote":
                send(channel, notice)

    def _listen(self, channel: Channel) -> None:
        self._worker(channel).wake()

    def _worker(self, channel: Channel) -> ChannelWorker:
        if channel not in self._workers:
            self._workers[channel] = ChannelWorker(
                channel, self.hear, self.tell, self.clock.now, self.commands
            )
        return self._workers[channel]

    def _retire(self, channels: Sequence[Channel]) -> None:
        in_use = {channel for ticket in self._open.values() for channel in ticket.channels}
        for channel in set(channels) - in_use:
            for ticket in list(self._known.values()):
                ticket.channels = [other for other in ticket.channels if other is not channel]
            if worker := self._workers.pop(channel, None):
                worker.close()
