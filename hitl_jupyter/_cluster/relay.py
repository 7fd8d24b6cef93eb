"""Carries offline nodes' questions to the phone, and replies back. All it knows is on disk."""

import contextlib
import functools
import math
import queue
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._core import present
from .._core.lifecycle import Delivered, Event
from .._core.model import Answer, Block, Decision, Json, Notice, Origin, State
from .._core.protocols import Channel
from .._desk.courier import Courier, Errand
from .._desk.desk import Desk
from .._log import files, reader
from .._log.layout import RunFolder
from .spool import Spool

LOOK = 0.2
_BEAT = 10.0
_HELD = 330.0  # the longest that a channel holds back an update to a notice, and a little more
_CARD_LASTS = 14 * 86400


@dataclass
class _Carried:
    report: dict[str, Json]
    version: object = None
    state: State | None = None
    errands: dict[Courier, Errand] = field(default_factory=dict)


class Relay:
    """`desk` takes the replies: for a question that is not its own, it goes through the folder."""

    def __init__(
        self, spool: Spool, desk: Desk, channels: Sequence[Channel], say: Callable[[str], None]
    ) -> None:
        self._spool, self._desk, self._channels, self._say = spool, desk, channels, say
        self._couriers = [Courier(c, desk.hear, self._told, desk.clock.now) for c in channels]
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._carried: dict[str, _Carried] = {}
        self._next_beat = 0.0
        self._passed: set[str] = set()  # the notices whose next version is an update
        self._held: dict[str, float] = {}  # when each has surely gone
        for name in files.names(spool.sending):  # the last relay did not get to them
            self._pass_on(name)

    def step(self) -> None:
        if time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + _BEAT
            self._spool.beat()
        self._catch_up()
        for name in files.names(self._spool.requests):
            if request := files.read(self._spool.requests / name):
                self._carry(name, request)
        for name in files.names(self._spool.notices):
            files.make_folder(self._spool.sending)
            # Moved first, so that an update which is written meanwhile stays for the next look.
            (self._spool.notices / name).replace(self._spool.sending / name)
            self._pass_on(name)
        self._release(time.monotonic())

    def close(self) -> None:
        self._spool.leave()
        for courier in self._couriers:
            courier.close()
        for courier in self._couriers:
            courier.join(2.0)
        self._catch_up()
        self._release(math.inf)  # a channel sends what it holds when it closes

    def _release(self, now: float) -> None:
        for name in [name for name, gone in self._held.items() if gone <= now]:
            del self._held[name]
            files.remove(self._spool.sending / name)

    def _catch_up(self) -> None:
        while not self._jobs.empty():
            self._jobs.get()()

    def _carry(self, name: str, request: Json) -> None:
        run = RunFolder(self._spool.root / request["run"])
        if name not in self._carried:
            self._carried[name] = _Carried(files.read(self._spool.reports / name) or {})
        carried = self._carried[name]
        # A review adds a journal to the run's folder. A death changes nothing but the lease.
        version = request, _modified(run), int(time.monotonic()) * (not request["settled"])
        if version != carried.version:
            carried.version = version
            if (entry := reader.find(run, name, warn=lambda _: None)) is None:
                self._forget(name)  # its log has been cleaned away
                return
            self._show(name, carried, self._state(entry, request, carried))
        if request["last_call"] and carried.report.get("draining") != request["deadline"]:
            carried.report["draining"] = request["deadline"]
            done = functools.partial(self._note, name, "drained", request["deadline"])
            self._couriers[0].drain(lambda: self._jobs.put(done))
        state = carried.state
        if state and state.decision and all(c.is_done(e) for c, e in carried.errands.items()):
            listening = state.awaits_review and time.time() < state.decision.at + _CARD_LASTS
            if not listening:
                self._forget(name)

    def _state(self, entry: reader.Entry, request: Json, carried: _Carried) -> State:
        state, armed = entry.state, request["armed"]
        question = (
            carried.state.question if carried.state else reader.with_context(entry).state.question
        )
        # Another rank, or the job when it is requeued, takes a collective question up again.
        gone = entry.abandoned and not question.collective
        ended = carried.state and carried.state.decision
        return replace(
            state,
            question=question,
            remote=tuple(channel.name for channel in self._channels),
            escalated="relay",
            deliveries=(),
            armed=armed and (armed[0], Answer(**armed[1] | {"picks": tuple(armed[1]["picks"])})),
            decision=state.decision
            or ((ended or Decision("cancelled", time.time())) if gone else None),
            resumed=carried.state.resumed if carried.state else bool(carried.report),
        )

    def _show(self, name: str, carried: _Carried, state: State) -> None:
        before, carried.state = carried.state, state
        # What happened for want of an answer, while no relay ran, is still news.
        news = state.is_open or state.wants_a_look or bool(carried.report)
        if before is None and news:
            self._note(name, "tried", True)  # first, so that a kill cannot hide a card from us
        errors = carried.report.get("deliveries", {})
        for courier in self._couriers if news else ():
            needed = courier.channel.role == "remote" or errors.get(self._channels[0].name)
            if courier not in carried.errands and needed:
                report = functools.partial(courier.report, name, courier.channel.name)
                carried.errands[courier] = Errand(state, report, tried=True)
            elif courier not in carried.errands or state == before:
                continue
            courier.carry(carried.errands[courier], state)
        if state.decision and not (before and before.decision):
            self._say(f"{name}: {present.outcome(state, outside=True)}")

    def _told(self, name: str, event: Event) -> None:
        if isinstance(event, Delivered):
            self._jobs.put(functools.partial(self._delivered, name, event))

    def _delivered(self, name: str, event: Delivered) -> None:
        if carried := self._carried.get(name):
            known = carried.report.get("deliveries", {})
            if known.get(event.channel, "") != event.error:
                self._note(name, "deliveries", known | {event.channel: event.error})
                self._say(f"{name}: {event.channel}: {event.error or 'sent'}")
                carried.version = None  # a standby channel may be due

    def _note(self, name: str, key: str, value: Json) -> None:
        if carried := self._carried.get(name):
            carried.report[key] = value
            files.replace(self._spool.reports / name, carried.report)

    def _forget(self, name: str) -> None:
        del self._carried[name]
        files.remove(self._spool.requests / name)
        files.remove(self._spool.reports / name)

    def _pass_on(self, name: str) -> None:
        path = self._spool.sending / name
        data, is_update = files.read(path), name in self._passed
        self._passed.add(name)
        self._held.pop(name, None)

        def done(error: str | None) -> None:
            if error is None and files.read(path) == data:
                self._held[name] = time.monotonic() + _HELD * is_update
            self._say(f"notice: {error or 'sent'}")

        with contextlib.suppress(KeyError, TypeError):
            blocks = [
                Block(**block | {"rows": tuple(map(tuple, block["rows"]))})
                for block in data["context"]
            ]
            notice = Notice(
                **data | {"key": name, "context": tuple(blocks), "origin": Origin(**data["origin"])}
            )
            errand = Errand(notice, lambda error: self._jobs.put(functools.partial(done, error)))
            self._couriers[0].carry(errand, notice)


def _modified(run: RunFolder) -> int:
    try:
        return run.path.stat().st_mtime_ns
    except OSError:
        return 0
