"""Keeps cards in step with the log, for runs that are offline or have ended."""

import functools
import queue
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._core import present
from .._core.lifecycle import Delivered, Event
from .._core.model import Json, Resolution, State
from .._core.policy import CARD_LIFETIME
from .._core.protocols import Channel
from .._desk.commands import Handler
from .._desk.desk import Desk
from .._desk.worker import ChannelWorker, Outgoing, should_send
from .._log import reader
from .._log.layout import RunFolder
from .._transports.relay.spool import Report, Request, Spool
from .._util import files, records
from .outbox import Outbox

LOOK = 0.2  # seconds between steps
_RENEWAL = 10.0  # and between signs of life


@dataclass
class _Relayed:
    report: Report
    request: Request | None = None
    version: object = None  # changes when the log must be read again
    state: State | None = None
    outgoing: dict[ChannelWorker, Outgoing] = field(default_factory=dict)


class Relay:
    """Replies go to `desk`, which passes them to the asking process through the log folder."""

    def __init__(
        self,
        spool: Spool,
        desk: Desk,
        channels: Sequence[Channel],
        say: Callable[[str], None],
        lifetime: float = CARD_LIFETIME,
    ) -> None:
        """`lifetime` is how long a card stays answerable, and a notice is tried."""
        self._spool, self._desk, self._channels, self._say = spool, desk, channels, say
        self._workers = [
            ChannelWorker(c, desk.hear, self._on_event, desk.clock.now, desk.commands)
            for c in channels
        ]
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._relayed: dict[str, _Relayed] = {}
        self._next_renewal, self._lifetime = 0.0, lifetime
        self._outbox = Outbox(spool, self._workers, self._jobs.put, say, lifetime)

    @property
    def has_cards(self) -> bool:
        return bool(self._relayed)

    @property
    def is_busy(self) -> bool:
        return self.has_cards or self._outbox.is_busy

    def serve(self, names: Sequence[str], handler: Handler, since: float) -> None:
        """Take these commands from the chat, in place of any before."""
        self._desk.commands.since = since
        self._desk.commands.remove(self._channels)
        self._desk.commands.add(names, handler, self._channels[:1])
        self._workers[0].wake()

    def step(self) -> None:
        if time.monotonic() >= self._next_renewal:
            self._next_renewal = time.monotonic() + _RENEWAL
            self._spool.mark_alive(self._channels[0].known_people() if self._channels else None)
        self._run_jobs()
        for name in files.names(self._spool.requests):
            if request := self._request(name):
                self._relay_question(name, request)
        self._outbox.step()

    def close(self) -> None:
        self._spool.mark_gone()
        for worker in self._workers:
            worker.close()
        for worker in self._workers:
            worker.join(2.0)
        self._run_jobs()
        self._outbox.close()

    def _request(self, name: str) -> Request | None:
        """A settled one never changes, and may be looked at for days."""
        known = self._relayed[name].request if name in self._relayed else None
        is_final = known is not None and known.settled
        return known if is_final else records.read(self._spool.requests / name, Request)

    def _run_jobs(self) -> None:
        while not self._jobs.empty():
            self._jobs.get()()

    def _relay_question(self, name: str, request: Request) -> None:
        run = RunFolder(self._spool.root / request.run)
        if name not in self._relayed:
            self._relayed[name] = _Relayed(self._spool.report(name))
        relayed = self._relayed[name]
        relayed.request = request
        if time.time() < request.not_before:
            return
        # A review changes the run's folder. A death does not, so open ones are read each second.
        version = request, _modified(run), int(time.monotonic()) * (not request.settled)
        if version != relayed.version:
            relayed.version = version
            entry = reader.find(run, name)
            # Its log has been cleaned away, or another rank has taken it over.
            if entry is None or (request.settled and entry.status == "pending"):
                self._forget(name)
                return
            self._show(name, relayed, self._state(entry, request, relayed))
        if request.last_call and relayed.report.draining != request.deadline:
            relayed.report.draining = request.deadline
            done = functools.partial(self._update_report, name, drained=request.deadline)
            self._workers[0].drain(lambda: self._jobs.put(done))
        state = relayed.state
        if state and state.decision and all(c.is_done(e) for c, e in relayed.outgoing.items()):
            is_awaited = state.awaits_review or state.stands
            listening = is_awaited and time.time() < state.decision.at + self._lifetime
            if not listening:
                self._forget(name)

    def _state(self, entry: reader.Entry, request: Request, relayed: _Relayed) -> State:
        """The log's state of a question, with what only the relay knows."""
        before, decision = relayed.state, entry.state.decision
        question = (before or reader.with_context(entry).state).question
        # A collective question stays open: another rank, or the requeued job, continues it.
        is_over = request.settled or not question.collective
        if entry.abandoned and is_over and decision is None:
            decision = (before and before.decision) or Resolution("cancelled", time.time())
        return replace(
            entry.state,
            question=question,
            remote=tuple(channel.name for channel in self._channels),
            escalated="relay",
            deliveries=(),
            armed=request.armed,
            decision=decision,
            resumed=before.resumed if before else relayed.report != Report(),
        )

    def _show(self, name: str, relayed: _Relayed, state: State) -> None:
        before, relayed.state = relayed.state, state
        # A question that timed out while no relay ran is still sent, for review.
        news = state.is_open or state.wants_a_look or relayed.report != Report()
        news |= state.question.ends_series
        if before is None and news:
            # Before sending, so that after a kill the next relay looks for the card.
            self._update_report(name, tried=True)
        remote_errors = [relayed.report.deliveries.get(self._channels[0].name)]
        for worker in self._workers if news else ():
            needed = should_send(worker.channel, remote_errors)
            if worker not in relayed.outgoing and needed:
                report = functools.partial(worker.report, name, worker.channel.name)
                relayed.outgoing[worker] = Outgoing(state, report, tried=True)
            elif worker not in relayed.outgoing or state == before:
                continue
            worker.send(relayed.outgoing[worker], state)
        if state.decision and not (before and before.decision):
            self._say(f"{name}: {present.outcome(state, outside=True)}")

    def _on_event(self, name: str, event: Event) -> None:
        if isinstance(event, Delivered):
            self._jobs.put(functools.partial(self._delivered, name, event))

    def _delivered(self, name: str, event: Delivered) -> None:
        if relayed := self._relayed.get(name):
            known = relayed.report.deliveries
            if known.get(event.channel, "") != event.error:
                self._update_report(name, deliveries=known | {event.channel: event.error})
                self._say(f"{name}: {event.channel}: {event.error or 'sent'}")
                relayed.version = None  # a standby channel may be due

    def _update_report(self, name: str, **changes: Json) -> None:
        if relayed := self._relayed.get(name):
            relayed.report = replace(relayed.report, **changes)
            records.write(self._spool.reports / name, relayed.report)

    def _forget(self, name: str) -> None:
        del self._relayed[name]
        files.remove(self._spool.requests / name)
        files.remove(self._spool.reports / name)


def _modified(run: RunFolder) -> int:
    try:
        return run.path.stat().st_mtime_ns
    except OSError:
        return 0
