"""Keeps this process's record up to date, from a thread, and sees that a watcher reads it."""

import contextlib
import functools
import math
import re
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from .._config import Settings
from .._core import life
from .._core.errors import HitlError
from .._core.life import Exit
from .._core.model import Json, Notice, Outcome, State
from .._core.redaction import MARK
from .._core.runs import Ending, Progress
from .._core.text import clip
from .._desk.ticket import HELD
from .._log import lease
from .._log.layout import RunFolder
from .._util import files, records
from .._util.tail import Tail
from . import endings, folders, identity, launcher, orders, stacks, traces
from .endings import Details
from .orders import Order, Respond
from .own_process import OwnProcess
from .record import Phase, Process, Seen
from .script_end import ScriptEnd
from .steering import Steering

_QUICK_LOOK, _SLOW_LOOK = 0.1, 0.9  # with and without anything to steer
_CHECK_WATCHER = 1.0
_WRITES = 20  # in a burst, so that a run which dies early has its last step on record
_CARDS = 200
_KEY_LINE = re.compile(r"(?m)^[A-Za-z0-9+/]{60,}=*$")


class Registration:
    def __init__(self, own: OwnProcess, steering: Steering, settings: Settings) -> None:
        self._own, self._env, self._meter = own, own.env, own.meter
        self.steering, self._run = steering, own.asker.run
        self.take_order: Callable[[Order, Respond], None] = self.steering.give
        self._launcher = launcher.Launcher(settings, self._env.warn)
        self.process = process = identity.describe(own, settings, self._launcher.folder.path.name)
        self.folder = folders.ProcessFolder(
            folders.processes() / f"{time.time():010.0f}-{process.writer}"
        )
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._stall: float | None = None
        self._longest_gap, self._position = 0.0, self._meter.position
        self._writes_left, self._next_check = float(_WRITES), 0.0
        self._written: Process | None = None
        self._is_steered = threading.Event()
        self._has_sent = self._has_moved = False
        self._failed_thread: tuple[object, Ending, Details] | None = None
        self._output_file = traces.file_behind(1) or process.error_file
        self.read_output: Callable[[], str] = self._output_in_file
        self.on_look: list[Callable[[], None]] = []  # called on our thread, ten times a second
        process.is_asked_for = own.is_asked_for
        self.use(settings)
        self.traces = traces.Traces(self.folder)
        process.dump_thread = self.traces.dump_thread
        try:
            self.begin()
        except BaseException:
            self.traces.close()
            raise
        self._script_end = ScriptEnd() if process.kind == "script" else None
        self._thread = threading.Thread(target=self._keep_looking, name="hitl-watch", daemon=True)
        self._thread.start()

    @property
    def watcher(self) -> folders.WatcherFolder:
        return self._launcher.folder

    def use(self, settings: Settings) -> None:
        process = self.process
        with self._lock:
            self._settings, self._redact = settings, self._env.redactor(settings)
            process.language, process.idle_after = settings.language, settings.idle_after
            process.idle_after = min(process.idle_after, sys.float_info.max)
            is_wanted = settings.notify and math.isfinite(settings.long_run)
            process.long_run = settings.long_run if is_wanted else None
            if launcher.needs(settings) != self._launcher.needs:  # another phone has been set up
                before, self._launcher = self.watcher, launcher.Launcher(settings, self._env.warn)
                process.watcher = self.watcher.path.name
                self.publish()
                before.tell(self.folder)

    def ask_for(self, stall: float | None) -> None:
        with self._lock:
            self.process.is_asked_for = True
            self.traces.note_signals()  # it may have registered on another thread
            self.process.alive_at = time.monotonic()
        self.offer_steering()
        if stall is not None:  # only now, since the wait for the watcher may have been longer
            with self._lock:
                self._stall, self.process.has_own_limit = stall, True
                self.process.alive_at = time.monotonic()
                self.publish(tell=True)

    def offer_steering(self) -> None:
        self._run.events.is_steerable = self.process.kind != "wrapper"
        self._run.events.add(None)
        with self._lock:
            self.steering.connect(
                self.folder, self.send, is_rank=self.process.kind in ("script", "kernel")
            )
            self.publish(tell=True)
        if not self._is_steered.is_set():
            self._is_steered.set()
            if self._launcher.shares_output:
                self._take_commands()
            # The system tells an exit status only to whoever asked in time.
            self._launcher.wait_for(self._was_read)

    def begin(self) -> None:
        """A script has registered, or a cell has started."""
        process, cell = self.process, self._own.cell
        with self._lock:
            if cell is not None:
                process.is_private = endings.is_private(cell[1])
                code = "" if process.is_private else self._redact(cell[1].lstrip("\n")[:50_000])
                process.cell, process.code, process.began = (
                    cell[0],
                    code[:20_000],
                    self._own.cell_began,
                )
                process.ending, process.details, process.progress = None, (), Progress()
                process.oom_kills = traces.oom_kills(process.oom_file)
            self.traces.renew(process)
            files.remove(self.folder.request)
            process.alive_at = time.monotonic()
            self.publish(tell=True)

    def follow_card(self, folder: RunFolder, state: State) -> None:
        """Note the cards that would outlive this process."""
        name, cards = state.question.id, self.process.cards
        was_sent = any(not d.error for d in state.deliveries if d.channel in state.remote)
        is_held = any(d.error == HELD for d in state.deliveries) and not was_sent
        is_awaited = (state.is_open and not is_held) or (was_sent and state.awaits_review)
        if not (state.escalated and is_awaited):
            # A new dict, so that an answer need not wait for the lock.
            self.process.cards = {key: run for key, run in cards.items() if key != name}
        elif name not in cards:
            newest = [*cards.items(), (name, str(folder.path.absolute()))][-_CARDS:]
            self.process.cards = dict(newest)
            self.publish(tell=True)

    def end(self, exit: Exit, error: BaseException | None = None) -> tuple[Ending, Details]:
        """A script or a cell has ended, and this process is still there."""
        process = self.process
        process.is_stopping = self._meter.should_stop
        exit = traces.completed(exit, self.folder, process)
        self.steering.end()
        with contextlib.suppress(HitlError):  # it may have been given a secret since
            self._redact = self._env.redactor() if error else self._redact
        shown = process.is_private, process.is_asked_for
        ending, details = endings.describe(exit, error, self._redact, *shown)
        failed, self._failed_thread = self._failed_thread, None
        if failed and failed[0] == self._meter.position and ending.state == "finished":
            ending, details = replace(failed[1], at=ending.at), failed[2]
        with self._lock:
            self._sample(time.monotonic())
            code = self.steering.controls.cell[0]
            ending = replace(ending, cell=process.cell, began=process.began, code=code)
            process.ending = ending = replace(ending, progress=process.progress)
            process.details = details
            self.steering.write_history(force=True)
            self.publish(tell=True)
        return ending, details

    def wait_for_watcher(self) -> Json:
        """Its process, or None if it does not start."""
        self._launcher.keep_alive()
        self._launcher.wait_for(self.watcher.holder)
        return self.watcher.holder()

    def send(self, notice: Notice) -> None:
        """Through the watcher, which keeps it until the chat has taken it."""
        self._has_sent = True
        self.watcher.spool.put(notice)
        self._launcher.keep_alive()

    def _wait_until_sent(self) -> None:
        """The watcher may be ended with this process, as in a container."""
        process = self.process

        def is_sent() -> bool:
            seen = records.read(self.folder.seen, Seen) or Seen()
            is_told = seen.is_told or process.kind == "kernel" or process.ending is None
            return is_told and self.watcher.spool.is_empty()

        ending = process.ending
        is_long = ending and ending.at - ending.began >= (process.long_run or 0)
        is_due = ending and (ending.is_news or is_long) and process.kind != "kernel"
        if self._has_sent or (is_due and process.wants_alarms and not process.terminal):
            self._launcher.wait_for(self._was_read)
            launcher.wait_briefly(is_sent)  # the chat may be down

    def note_failed_thread(self, error: Exception) -> tuple[Ending, Details]:
        """It is how the script or cell ends, unless there is more progress first."""
        process = self.process
        ending, details = endings.describe(
            endings.exit_by(error), error, self._env.redactor(), process.is_private, with_data=True
        )
        ending = replace(ending, began=process.began, progress=self.steering.metrics.progress())
        self._failed_thread, self.steering.thread = (self._meter.position, ending, details), None
        return ending, details

    def close(self) -> None:
        process, script = self.process, self._script_end
        self._closing.set()
        self._is_steered.set()
        try:
            self._thread.join(1.0)  # it would keep the script's objects from being freed
            self.steering.close()
            error = (script.uncaught() or script.exit()) if script else None
            if error is not None and process.ending is None:
                self.end(endings.exit_by(error), error)
            with self._lock:
                if script is not None and script.last_exit is not None:
                    process.likely_status = endings.exit_by(script.last_exit).status or 0
                process.is_leaving = True
                self.steering.write_history(force=True)
                self.publish(tell=True)
            self._wait_until_sent()
        finally:
            self.let_go()

    def let_go(self) -> None:
        """Of all that it has set up in the process. Also for a forked child."""
        self.traces.close()
        if self._script_end is not None:
            self._script_end.close()

    def publish(self, *, tell: bool = False) -> None:
        """Raises OSError."""
        with self._lock:
            process, before, now = self.process, self._written, time.monotonic()
            self._sample(now)
            self._writes_left = max(0, min(_WRITES, self._writes_left + self._earned(now)) - 1)
            process.written_at = now
            records.write(self.folder.record, process)
            self._written = replace(process)
            if tell or before is None or _is_urgent(before, process):
                self.watcher.tell(self.folder)
                self._launcher.keep_alive()

    def _is_taken(self) -> bool:
        return files.exists(self.watcher.members / self.folder.path.name)

    def _was_read(self) -> bool:
        """The watcher may have let it go again at once, as it does an idle kernel."""
        return self._is_taken() or not files.exists(self.watcher.news / self.folder.path.name)

    def _take_commands(self) -> None:
        """They come on this process's own input, which a watcher cannot share."""
        from . import commands, registry

        def own_run() -> list[registry.WatchedRun]:
            return registry.joined(filter(None, [registry.read(self.folder.path.name)]))

        asker = self._own.asker
        handler = commands.RunCommands(own_run, asker.send)
        channels = asker.channels.remote(self._settings)
        self._run.desk(self._settings).serve(commands.NAMES, handler, channels)
        self.on_look.append(lambda: handler.follow_up([self.process.key]))

    def _keep_looking(self) -> None:
        while not self._closing.wait(_QUICK_LOOK):
            self._is_steered.wait(_SLOW_LOOK)
            with self._own.guarded():
                self._look()

    def _look(self) -> None:
        process, now = self.process, time.monotonic()
        if self._closing.is_set():
            return
        for order, letter in orders.collect(self.folder):
            self.take_order(order, functools.partial(self._confirm, letter.respond))
        self.steering.hear_ranks()
        for call in list(self.on_look):
            call()
        if self._script_end and not process.ending and (error := self._script_end.uncaught()):
            self.end(endings.exit_by(error), error)
        with self._lock:
            if self._closing.is_set():
                return
            self._note_life(now)
            is_paused, is_check_due = process.phase == "paused", now >= self._next_check
            heard = self.traces.read_signals(process) if is_paused or is_check_due else set()
            # Code that has been told to save and leave cannot do so while it is held.
            if is_paused and heard & traces.WARNINGS:
                self.steering.give(Order("resume", channel="code"), lambda outcome: None)
            if self._is_worth_writing(now):
                self.publish()
                self.steering.write_history()
            if is_check_due:
                self._next_check = now + _CHECK_WATCHER
                if process.ending is None and not self._is_taken():  # its folder was removed
                    self.publish(tell=True)
                self._launcher.keep_alive()

    def _confirm(self, respond: Respond, outcome: Outcome) -> None:
        """The record first, since whoever gave the order goes on to read it."""
        with self._own.guarded(), self._lock:
            if outcome.kind == "accepted":
                self.publish()
                self.steering.write_history()
        respond(outcome)

    def _note_life(self, now: float) -> None:
        process, phase = self.process, self._phase()
        if phase != process.phase:
            process.phase, process.alive_at = phase, now
            self.steering.metrics.restart_pace()
        if self._meter.position != self._position:
            if self._has_moved and phase == "running":
                self._longest_gap = max(self._longest_gap, now - process.alive_at)
            self._position, process.alive_at = self._meter.position, now
            self._meter.skip = 0  # the calls may have slowed down
        self._has_moved = self._meter.has_progress
        process.reports_progress = self._has_moved and process.kind != "wrapper"
        gap = self._longest_gap if self._has_moved else None
        process.limit = life.stall_limit(self._stall, gap)

    def _phase(self) -> Phase:
        if self.process.kind == "kernel" and self._closing.is_set():
            return "idle"
        if self.steering.controls.paused_until is not None:
            return "paused"
        is_between_cells = self.process.kind == "kernel" and self._own.cell is None
        if is_between_cells and not self.steering.goes_on_elsewhere():
            return "idle"
        return "waiting" if self._run.is_waiting else "running"

    def _is_worth_writing(self, now: float) -> bool:
        process, before = self.process, self._written
        if before is None or _is_urgent(before, process) or self.steering.controls.has_news:
            return True
        age, limit = now - process.written_at, process.limit or math.inf
        if process.alive_at != before.alive_at or process.cards != before.cards:
            return self._writes_left + self._earned(now) >= 1
        # Near a stall, the watcher takes a record that stays old for a sign that the GIL is held.
        is_near = process.phase == "running" and now - process.alive_at > limit / 2
        return age >= (life.report_every(limit) if is_near else lease.RENEWAL)

    def _earned(self, now: float) -> float:
        return (now - self.process.written_at) / life.report_every(self.process.limit)

    def _sample(self, now: float) -> None:
        process = self.process
        self._note_life(now)
        self.steering.describe(process, self._redact)
        process.origin = replace(process.origin, name=self._env.run_name)
        if store := self._run.started_store:  # it may have moved to the spare folder
            process.log = str(store.folder.path.absolute())
        if process.phase == "running" and process.kind == "kernel":
            process.ending = None if self._own.cell is None else process.ending
        if process.is_asked_for and process.ending is None:
            # The start of a key may have scrolled out, and the rest would not be recognised.
            process.output = _KEY_LINE.sub(MARK, self._redact(self.read_output()))
            is_hidden = process.kind == "wrapper" or process.is_private
            frames = stacks.of_thread(self.steering.thread or threading.main_thread().ident)
            stack = "" if is_hidden else stacks.as_text(stacks.places(frames))
            process.stack = clip(self._redact(stack), 4000, middle=True)

    def _output_in_file(self) -> str:
        if self.process.kind == "kernel":  # its streams are the server's
            return ""
        tail = Tail()
        tail.add(files.end_of(self._output_file, 8000))
        return tail.text()


def _is_urgent(before: Process, now: Process) -> bool:
    """Whether the watcher must hear of the change, and not find it when a stall is next due."""
    return before.phase != now.phase or (now.limit or math.inf) < (before.limit or math.inf)
