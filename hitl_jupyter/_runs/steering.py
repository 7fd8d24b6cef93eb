"""Lands people's orders on the thread that reports progress."""

import contextlib
import os
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .._asking.cluster import job
from .._core.errors import HitlError, UsageError
from .._core.model import Notice
from .._core.redaction import Redactor
from .._core.runs import Change, Progress
from .._util import records
from . import stacks
from .controls import Controls
from .folders import ProcessFolder
from .knob import Knob
from .metrics import Metrics
from .orders import Order, Respond
from .own_process import OwnProcess
from .ranks import Agreement, Ranks
from .record import History, KnobState, Process
from .replaying import Replaying
from .words import say

MOST_KNOBS = 50
_HISTORY_EVERY, _LOGGED_EVERY = 2.0, 30.0


@dataclass
class _Waiting:
    order: Order
    respond: Respond = lambda outcome: None
    shared_as: str | None = None  # its name among the ranks
    agreement: Agreement | None = None


class Steering:
    """`take` and `land` are for the user's threads, and the rest for any."""

    def __init__(self, own: OwnProcess) -> None:
        asker, meter = own.asker, own.meter
        self._own, self._asker, self._env, self.meter = own, asker, asker.env, meter
        self.metrics = Metrics(meter)
        self.controls = Controls(asker, meter)
        self.controls.cell = own.cell_digest, own.cell_began
        self._task: weakref.ref[Any] | None = None  # one that reports between a kernel's cells
        self.thread: int | None = None  # the last to report progress
        self._declared_here: set[str] = set()  # in this cell or script
        self._waiting: deque[_Waiting] = deque()
        self._responders: dict[str, Respond] = {}
        self._replaying = Replaying(asker)
        self._lock, self._arrived, self._pid = threading.RLock(), threading.Event(), os.getpid()
        self._is_landing = False
        self._folder: ProcessFolder | None = None
        self._ranks: Ranks | None = None
        self._send: Callable[[Notice], None] = lambda notice: None
        self._history_at = self._logged_at = 0.0
        self._marked: tuple[Change, ...] = ()

    def connect(self, folder: ProcessFolder, send: Callable[[Notice], None], is_rank: bool) -> None:
        """Take orders from now on."""
        self._folder, self._send = folder, send
        if self._ranks is None and is_rank and (rank := job.rank()):
            self._ranks = Ranks(self._env.roots()[0], rank, self.meter)

    def begin(self) -> None:
        """A cell has started. Its steps are its own, and a stop was meant for the one before."""
        if not self.goes_on_elsewhere():
            self.meter.reset()
            self.metrics, self.thread, self._task = Metrics(self.meter), None, None
            self.controls.changes.clear()
            self.controls.cell = self._own.cell_digest, self._own.cell_began
        self._declared_here.clear()
        with contextlib.suppress(HitlError):
            self.load_replay()

    def end(self) -> None:
        """A cell or the script has ended."""
        with contextlib.suppress(Exception):  # the GPU may be why it ended
            self.metrics.fetch()
        self.meter.skip = 0
        if not self.goes_on_elsewhere():
            self._replaying.end()
            while self._waiting:
                self._waiting.popleft().respond(self.controls.refusal("too_late"))

    def close(self) -> None:
        self.end()
        if self._ranks is not None:
            self._ranks.leave()

    @property
    def task(self) -> Any:
        """The asyncio task that has reported progress between a kernel's cells, while it lasts."""
        task = self._task() if self._task else None
        return None if task is None or task.done() else task

    def goes_on_elsewhere(self) -> bool:
        """Whether a thread or a task that reports progress outlives its cell."""
        if self.thread == threading.main_thread().ident:
            return self.task is not None
        return self.thread != threading.get_ident() and stacks.is_at_work(self.thread)

    def declare(self, knob: Knob[Any]) -> Knob[Any]:
        """The same line, met again in a loop, gives the same knob and so keeps its changes."""
        known = self.controls.knobs.get(knob.name) if knob.name in self._declared_here else None
        if known is not None and (known.first, known.bounds) == (knob.first, knob.bounds):
            known.on_change = knob.on_change
            return known
        if knob.name not in self.controls.knobs and len(self.controls.knobs) >= MOST_KNOBS:
            raise UsageError(f"A run may have at most {MOST_KNOBS} knobs.")
        self.controls.knobs = self.controls.knobs | {knob.name: knob}
        self._declared_here.add(knob.name)
        return knob

    def take(self, total: object, metrics: dict[str, Any]) -> bool:
        """Returns whether it is the first progress of this cell or script."""
        meter = self.meter
        with self._lock:
            self.metrics.take(total, metrics)
            self.thread, is_first = threading.get_ident(), not meter.has_progress
            if self._own.has_cells and self._own.cell is None:
                self._task = _current_task()
            if is_first:
                self.load_replay()
                self._replaying.check_cell(self.controls.cell[0])
                meter.has_progress = True
                if meter.repeat:  # so far it has counted reads, of which ranks may differ
                    meter.lap, meter.repeat = meter.lap + 1, 0
            return is_first

    def load_replay(self) -> None:
        self._replaying.load(self.controls.cell[0])
        self.meter.call_for_attention()

    def give(self, order: Order, respond: Respond) -> None:
        """`respond` is called once it has landed, or has been refused."""
        if self._ranks is None:
            self._queue(_Waiting(order, respond))
        else:
            self._responders[self._ranks.announce(order)] = respond

    def hear_ranks(self) -> None:
        for name, order in self._ranks.news() if self._ranks else ():
            self._queue(_Waiting(order, self._responders.pop(name, _Waiting.respond), name))

    def land(self) -> None:
        meter = self.meter
        meter.is_due = False
        if not (self._waiting or self._replaying.left) or os.getpid() != self._pid:
            return
        with self._lock:
            if self._is_landing:  # on_change has read a knob
                return
            self._is_landing = True
            try:
                for change in self._replaying.due(meter.position):
                    self.controls.replay(change)
                self._land_orders()
            finally:
                self._is_landing, self.controls.paused_until = False, None
                if self._waiting or self._replaying.left:
                    meter.call_for_attention()

    def set_by_code(self, knob: Knob[Any], value: object) -> None:
        self.controls.set_by_code(knob, value)

    def describe(self, process: Process, redact: Redactor) -> None:
        self.controls.has_news = False
        if self.meter.has_progress:
            process.progress = self.metrics.progress()
        elif process.ending is None:
            process.progress = Progress()
        process.time_left = self.metrics.time_left()
        process.knobs = {
            name: KnobState(
                redact.data(knob.current),
                replace(knob.bounds, choices=tuple(map(redact.data, knob.bounds.choices))),
            )
            for name, knob in self.controls.knobs.items()
        }
        process.checks_stop, process.is_stopping = self.meter.checks_stop, self.meter.should_stop
        process.paused_until = self.controls.paused_until

    def write_history(self, *, force: bool = False) -> None:
        """For the status card, and less often for the log."""
        now, log = time.monotonic(), self._asker.run.events.log
        changes = tuple(self.controls.changes)
        is_due = (
            force or now - self._history_at >= _HISTORY_EVERY or _by_people(changes) != self._marked
        )
        if self._folder is None or not (is_due and (curves := self.metrics.curves())):
            return
        self._history_at, self._marked = now, _by_people(changes)
        records.write(self._folder.curves, History(curves, changes))
        if log is not None and (force or now - self._logged_at >= _LOGGED_EVERY):
            self._logged_at = now
            with contextlib.suppress(OSError):
                log.write_curves(curves)

    def _queue(self, waiting: _Waiting) -> None:
        self._waiting.append(waiting)
        self.meter.call_for_attention()
        self._arrived.set()

    def _land_orders(self) -> None:
        while self._waiting or self.controls.paused_until is not None:
            self._arrived.clear()
            is_due = self._is_due(self._waiting[0]) if self._waiting else None
            if is_due:
                self._obey(self._waiting.popleft())
            elif (
                self.controls.paused_until is not None
                and self._env.clock.now() >= self.controls.paused_until
            ):
                self._end_pause()
            elif is_due is False and self.controls.paused_until is None:
                return
            else:
                with self._asker.front.waiting():
                    self._arrived.wait(0.02 if self._waiting else 0.25)

    def _is_due(self, waiting: _Waiting) -> bool | None:
        """None until the ranks have agreed."""
        if waiting.shared_as is None or self._ranks is None:
            return True
        waiting.agreement = waiting.agreement or self._ranks.agreement(waiting.shared_as)
        if waiting.agreement is None:
            return None
        after, position = waiting.agreement.after, self.meter.position
        return (
            after is None
            or position > after
            or (position == after and bool(self.controls.paused_until))
        )

    def _obey(self, waiting: _Waiting) -> None:
        if waiting.agreement and waiting.agreement.problem:
            waiting.respond(self.controls.refusal(waiting.agreement.problem))
        else:
            waiting.respond(self.controls.obey(waiting.order, needs_the_log=self._ranks is None))

    def _end_pause(self) -> None:
        self.controls.obey(Order("resume", channel="code"), needs_the_log=False)
        if self._ranks is None or self._ranks.is_first:
            now, language, origin = (
                self._env.clock.now(),
                self._env.language(),
                self._env.origin(None),
            )
            text = f"{origin.title}: {say(language, 'pause_ended')}"
            with contextlib.suppress(OSError):
                self._send(Notice(f"resumed {now}", text, now, language=language, origin=origin))


def _current_task() -> "weakref.ref[Any] | None":
    with contextlib.suppress(KeyError, RuntimeError, TypeError):  # there is no loop, or no task
        return weakref.ref(sys.modules["asyncio"].current_task())
    return None


def _by_people(changes: tuple[Change, ...]) -> tuple[Change, ...]:
    return tuple(change for change in changes if change.channel != "code")[-1:]
