"""Tells someone who is away that a cell failed, or that a long stretch of cells has ended."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._core.errors import HitlError
from . import requests, running
from .panels import Panels

if TYPE_CHECKING:
    from .._core.runs import Ending
    from .._runs.endings import Details
    from .._runs.watch import Watch

# Cells of one Run All follow each other more closely than this.
_GAP = 3.0
_LOOK = 0.5
_SAME_PRESS = 1.0  # input this soon after a failure is still the key press that ran the cell


class _Earlier(int):
    """Marks IPython's `_exit_code` as left by an earlier cell."""


class CellNotices:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._env, self._front = watch, watch.env, watch.asker.front
        self._began: float | None = None
        self._ended = float("-inf")
        self._finish: Callable[[], None] | None = None
        self._timer: threading.Timer | None = None
        self._failure: object = None  # the latest, while the person may yet see it for themselves
        self._last_shown = 0  # the id of the last exception that IPython showed
        self._lock = threading.Lock()
        self._panels = Panels(watch)
        requests.on_cells(self._env.shell, "pre_run_cell", self._before_cell)
        requests.on_cells(self._env.shell, "post_run_cell", self._after_cell)
        for cell in running.cells()[-1:]:  # the one that has loaded us
            if not requests.in_hidden(self._env.shell):
                self._begin(cell.result.info, cell.result.execution_count)

    def close(self) -> None:
        """Send the notice that is due now: papermill ends the kernel right after the last cell."""
        self._failure = None
        self._tell_of_finish()

    def _take_finish(self) -> Callable[[], None] | None:
        with self._lock:
            finish, self._finish = self._finish, None
        if self._timer is not None:
            self._timer.cancel()
        return finish

    def _tell_of_finish(self) -> None:
        if finish := self._take_finish():
            finish()

    def _before_cell(self, info: Any) -> None:
        if not running.cells():  # or it is part of another, as under %%capture
            self._begin(info, running.number_of_next())

    def _begin(self, info: Any, number: int | None) -> None:
        self._take_finish()
        now, names = self._env.clock.now(), self._env.shell.user_ns
        if self._began is None or now - self._ended > _GAP:
            self._began = now
        if type(names.get("_exit_code")) is int and names["_exit_code"]:
            names["_exit_code"] = _Earlier(names["_exit_code"])
        self._last_shown = id(getattr(sys, "last_value", None))
        self._watch.begin_cell(number, info.raw_cell or "")
        self._panels.begin()

    def _after_cell(self, result: Any) -> None:
        watch = self._watch
        if watch.cell is None or running.cells():
            return
        # An `await` cell that was interrupted has no result at all.
        error = (
            (result.error_in_exec or result.error_before_exec) if result else KeyboardInterrupt()
        )
        error = error or self._error_under_a_magic(watch.cell[1])
        status = 0 if error else self._status_of_last_command(watch.cell[1])
        self._ended = self._env.clock.now()
        length = self._ended - (self._began or self._ended)
        ending = None
        # Bad settings are for the next question to raise, not for every cell.
        with watch.guarded(), contextlib.suppress(HitlError):
            is_long = length >= 1 and length >= self._env.settings().long_run
            if error or status or is_long or watch.registration:
                ending, details = watch.end_cell(error, status)
                self._report(ending, details, length if is_long else None)
        self._panels.end(ending, error)
        watch.cell = None
        if error is not None:
            self._began = None

    def _error_under_a_magic(self, code: str) -> BaseException | None:
        """`%run` and `%%capture` show an exception, and then let the cell succeed."""
        shown = getattr(sys, "last_value", None)
        has_magic = any(line.lstrip().startswith("%") for line in code.splitlines())
        return shown if has_magic and id(shown) != self._last_shown else None

    def _status_of_last_command(self, code: str) -> int:
        """IPython raises nothing when a `!command` fails."""
        status = self._env.shell.user_ns.get("_exit_code")
        if type(status) is not int or not status:
            return 0
        lines = (line.strip() for line in code.replace("\\\n", " ").splitlines())
        last = [line for line in lines if line and not line.startswith("#")][-1:]
        return status if last and last[0].startswith("!") else 0

    def _report(self, ending: Ending, details: Details, long_for: float | None) -> None:
        from .._runs import cells

        watch, settings = self._watch, self._env.settings()
        log = cells.log_if_watched(watch, ending, details, is_long=long_for is not None)
        tell = cells.teller(watch, watch.registration, log)
        if ending.is_news and (settings.notify or watch.is_asked_for):
            self._failure = failure = lambda: tell(ending, details)
            if not self._tell_if_away(failure, settings.idle_after):
                arguments = failure, settings.idle_after, self._ended
                threading.Thread(target=self._await_absence, args=arguments, daemon=True).start()
        elif ending.state == "finished" and long_for and settings.notify:
            is_away = self._front.away(settings.idle_after) is not None
            if is_away and (watch.registration or watch.asker.prepare_notices()):
                self._finish = lambda: tell(replace(ending, began=ending.at - long_for), ())
                self._timer = threading.Timer(_GAP, self._tell_of_finish)
                self._timer.daemon = True
                self._timer.start()

    def _tell_if_away(self, failure: Callable[[], None], idle_after: float) -> bool:
        if is_away := self._front.away(idle_after) is not None:
            failure()
        return is_away

    def _await_absence(self, failure: Callable[[], None], idle_after: float, at: float) -> None:
        """They may have walked off just before it failed. Any input shows that they did not."""
        while not threading.Event().wait(_LOOK) and self._failure is failure:
            has_seen = self._env.clock.now() - self._front.idle_for() > at + _SAME_PRESS
            if has_seen or self._tell_if_away(failure, idle_after):
                return
