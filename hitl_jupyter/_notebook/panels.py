"""Gives each cell a panel, once the code has something to steer. Until then it imports nothing."""

from __future__ import annotations

import contextvars
import threading
import time
from typing import TYPE_CHECKING

from .cell_start import CellStart

if TYPE_CHECKING:
    from .._core.runs import Ending
    from .._runs.watch import Watch
    from .panel import CellPanel


class Panels:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._lock = watch, threading.RLock()
        self._start: CellStart | None = None
        self._panel: CellPanel | None = None
        self._is_steered = False
        if watch.env.in_kernel:
            watch.on_steering = self._follow_cell

    def begin(self) -> None:
        self.end(None, KeyboardInterrupt())  # an interrupt can cut short the last cell's hooks
        meter, context = self._watch.meter, contextvars.copy_context()
        others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        self._start = CellStart(time.time(), meter.position, meter.has_progress, others, context)
        if self._is_steered:  # reading an earlier cell's knob calls no hook
            self._follow_cell()

    def end(self, ending: Ending | None, error: BaseException | None) -> None:
        with self._lock:
            panel, self._panel, self._start = self._panel, None, None
        if panel is not None:
            with self._watch.guarded():
                panel.end(ending, error)

    def _follow_cell(self) -> None:
        with self._lock, self._watch.guarded():
            self._is_steered = True
            if self._start and not self._panel and not self._watch.asker.scripts:
                from .panel import CellPanel

                self._panel = CellPanel(self._watch, self._start)
