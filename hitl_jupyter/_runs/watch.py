"""This process as a watched run. Nothing is started or written until something asks for it."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .. import _transports
from .._asking.launch import WRAPPER
from .._core.errors import HitlError
from .own_process import OwnProcess

if TYPE_CHECKING:
    from .._asking.asker import Asker
    from .._config import Settings
    from .._core.model import State
    from .._core.runs import Ending
    from .._log.layout import RunFolder
    from .endings import Details
    from .meter import Meter
    from .registration import Registration
    from .steering import Steering


class Watch(OwnProcess):
    def __init__(self, asker: Asker, meter: Meter, parent: Watch | None) -> None:
        super().__init__(asker, meter, parent)
        self.registration: Registration | None = None
        # The code has begun to report progress, has a knob, or asks whether to stop.
        self.on_steering: Callable[[], None] = lambda: None
        self._hears_threads = False
        self._steering: Steering | None = None
        self._is_steered = False
        self._lock = threading.RLock()

    @property
    def steering(self) -> Steering:
        """Its progress and its knobs."""
        if self._steering is None:
            from .steering import Steering

            with self._lock:
                self._steering = self._steering or Steering(self)
        return self._steering

    def ask_for(self, stall: float | None = None, name: str | None = None) -> None:
        """The code wants to be watched."""
        self.is_asked_for = True
        self.env.run_name = self.env.redactor()(name) if name else self.env.run_name
        with self._registered(self.env.settings()) as registration:
            if registration is not None:
                registration.ask_for(stall)

    def offer_steering(self) -> None:
        """The code has a knob, or asks whether to stop."""
        self._is_steered = True
        self.steering.load_replay()
        with self._registered(self.env.settings()) as registration:
            if registration is not None:
                registration.offer_steering()
        self.on_steering()

    def progress(self, total: object, metrics: dict[str, Any]) -> None:
        """The part of `progress()` that calls in quick succession leave out."""
        is_first = self.steering.take(total, metrics)
        if is_first:
            self.ask_for()
            self.on_steering()
        if not self._hears_threads and self.steering.thread != threading.main_thread().ident:
            self._hear_of_threads()
        if (task := self.steering.task) is not None:
            task.remove_done_callback(self._task_ended)
            task.add_done_callback(self._task_ended)
        self.steering.land()

    def begin_cell(self, number: int | None, code: str) -> None:
        self.cell, self.has_cells, self.cell_began = (number, code), True, time.time()
        if self._steering is not None:
            self._steering.begin()
        # Bad settings are for the next question to raise, not for every cell.
        with contextlib.suppress(HitlError):
            settings = self.env.settings()
            if self.is_asked_for or self._is_steered or _is_automatic(settings):
                before = self.registration
                with self._registered(settings):
                    if before is not None:  # a new one has begun with this cell
                        before.begin()
            else:
                self._leave()

    def end_cell(self, error: BaseException | None, status: int) -> tuple[Ending, Details]:
        """`status` is that of a shell command which ended the cell."""
        from . import endings, traces

        (number, code), self.cell = self.cell or (None, ""), None
        exit = endings.exit_by(error) if error else traces.exit_of(status)
        if self.registration is not None:
            return self.registration.end(exit, error)
        redact, is_private = self.env.redactor(), endings.is_private(code)
        ending, details = endings.describe(exit, error, redact, is_private, with_data=False)
        return replace(ending, cell=number, began=self.cell_began), details

    def describe(self) -> tuple[bool, str]:
        """Whether this process is watched, and a phrase that says how, or why not."""
        from .._core.times import span

        settings, registration = self.env.settings(), self.registration
        if registration is None and not settings.watch:
            return False, "only after watch() or progress(), or under hitl run, since watch is off"
        if registration is None and not _is_automatic(settings):
            return False, "no, since there is no phone to tell"
        if registration is None:
            return True, "kernels and open cards are; a script is after watch() or under hitl run"
        process, holder = registration.process, registration.wait_for_watcher()
        if holder is None:
            return False, f"no: the watcher is not running. See {registration.watcher.errors}"
        stall = f"a stall of {span(process.limit)}" if process.limit else "a stall"
        if process.limit is None:
            stall = "not for stalls" if process.has_own_limit else "a stall once there is progress"
        return True, f"yes, by process {holder['pid']}: for death, failure and {stall}"

    def question_changed(self, settings: Settings, folder: RunFolder, state: State) -> None:
        """On the desk's thread, before any card is sent."""
        is_wanted = (state.escalated and _is_automatic(settings)) or WRAPPER in os.environ
        if self.registration is None and is_wanted and state.is_open:
            with self._registered(settings):
                pass
        if self.registration is not None:
            with self.guarded():
                self.registration.follow_card(folder, state)

    def close(self) -> None:
        """The process is ending."""
        self._leave()

    def after_fork(self) -> None:
        """In the child."""
        if self.registration is not None:
            self.registration.let_go()

    @contextlib.contextmanager
    def _registered(self, settings: Settings) -> Iterator[Registration | None]:
        with self._lock, self.guarded():
            if self.registration is not None:
                self.registration.use(settings)
            elif not self.asker.scripts:  # a test of the user's code must alarm nobody
                from .registration import Registration

                self.registration = Registration(self, self.steering, settings)
        with self.guarded():
            yield self.registration

    def _hear_of_threads(self) -> None:
        """An exception in a thread fails neither its process nor its cell."""
        before = threading.excepthook

        def hook(raised: threading.ExceptHookArgs) -> None:
            self._failed_elsewhere(raised.exc_value)
            before(raised)

        self._hears_threads, threading.excepthook = True, hook

    def _task_ended(self, task: Any) -> None:
        # Asking the task would silence asyncio's own report. The flag is off if it was awaited.
        if getattr(task, "_log_traceback", False):
            self._failed_elsewhere(task._exception)

    def _failed_elsewhere(self, error: BaseException | None) -> None:
        registration = self.registration
        is_ours = threading.get_ident() == self.steering.thread and os.getpid() == self.pid
        if registration and is_ours and isinstance(error, Exception):
            with self.guarded():
                from .._core.life import Exit
                from . import cells

                failure = registration.note_failed_thread(error)
                if self.has_cells and self.cell is None:
                    registration.end(Exit(0))
                    cells.teller(self, registration, is_logged=False)(*failure)

    def _leave(self) -> None:
        with self._lock, self.guarded():
            registration, self.registration = self.registration, None
            if registration is not None:
                registration.close()


def _is_automatic(settings: Settings) -> bool:
    has_way_out = _transports.chosen(settings) != "none" or settings.heartbeat_url
    return bool(settings.watch and has_way_out and not settings.replay)
