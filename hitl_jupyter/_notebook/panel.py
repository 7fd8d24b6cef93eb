"""One cell's panel: when it appears, how it is kept current, and the orders that it sends."""

from __future__ import annotations

import math
import threading
import time
from typing import TYPE_CHECKING

from .._core.model import Json, Outcome
from .._core.runs import Ending
from .._runs import endings, traces
from .._runs.orders import Order
from . import panel_receipt, requests
from .clearing import Clearing
from .front import KernelFront
from .outputs import Place, view
from .panel_sheet import PanelSheet

if TYPE_CHECKING:
    from .._runs.watch import Watch
    from .cell_start import CellStart
    from .widgets import PanelWidget

_FIRST_LOOK, _LOOK = 0.5, 1.0  # before and after it is shown. Each takes the GIL from the run.
_AFTER_CLEARING = 2.0  # a cell that clears more often would make the panel flicker
_SAVED_EVERY = 30.0
_DRAWING_SHARE = 0.002  # of the time, since drawing curves takes the GIL from the run


class CellPanel:
    def __init__(self, watch: Watch, start: CellStart) -> None:
        front, kernel = watch.asker.front, watch.env.shell.kernel
        assert isinstance(front, KernelFront)
        self._watch, self._start = watch, start
        self._outputs, self._page = front.outputs, front.page
        self._lock, self._wake, self._has_ended = threading.RLock(), threading.Event(), False
        self._position, self._looks_with_reads, self._is_wanted = start.position, 0, False
        self._live: tuple[PanelWidget, PanelSheet] | None = None
        self._place: Place | None = None
        self._placed_at = self._saved_at = self._draw_at = -math.inf
        self._is_saved = True
        self._drawn: tuple[object, object] = None, None
        self._name = f"panel-{start.at}"
        self._request = start.context.run(requests.current, kernel)
        self._clearing = Clearing(kernel.session, self._request)
        run = start.context.run
        threading.Thread(target=run, args=[self._follow], name="hitl-panel", daemon=True).start()

    def end(self, ending: Ending | None, error: BaseException | None) -> None:
        """On the cell's thread, so that every front end saves the receipt."""
        self._has_ended = True
        self._wake.set()
        with self._lock:
            try:
                if self._is_the_cells_run():
                    self._leave_receipt(ending or _ending_by(error))
            finally:
                self._clearing.close()
                self._close_widget()

    def _follow(self) -> None:
        while not self._has_ended:
            if self._wake.wait(_LOOK if self._is_in_place() else _FIRST_LOOK):
                self._wake.clear()
            with self._lock, self._watch.guarded():
                if not self._has_ended and self._is_the_cells_run() and self._page:
                    self._show()

    def _is_the_cells_run(self) -> bool:
        meter, start = self._watch.meter, self._start
        has_moved, self._position = meter.position != self._position, meter.position
        if meter.has_progress:
            is_own = self._watch.steering.thread not in start.earlier_threads
            self._is_wanted |= is_own and (has_moved or not start.had_progress)
        elif has_moved and not self._has_ended:
            # Each read of a knob moves it. One read, before a long wait, leaves nothing to steer.
            self._looks_with_reads += 1
            self._is_wanted |= self._looks_with_reads > 1
        return self._is_wanted

    def _is_in_place(self) -> bool:
        return self._placed_at > self._clearing.cleared_at

    def _show(self) -> None:
        widget, sheet = self._live or self._open_widget()
        now, changes = time.monotonic(), sheet.changes()
        # The widget sends only what differs.
        with widget.hold_sync():
            widget.panel = sheet.live()
            is_due = now >= self._draw_at and self._position != self._drawn[0]
            if is_due or changes != self._drawn[1]:
                began = time.thread_time()
                widget.curves, self._drawn = [*sheet.pictures()], (self._position, changes)
                self._draw_at = now + (time.thread_time() - began) / _DRAWING_SHARE
                self._is_saved = False
        if not self._is_in_place():
            is_calm = now - self._clearing.cleared_at > _AFTER_CLEARING
            if is_calm and not self._clearing.is_pending():
                self._placed_at = self._saved_at = now
                self._place = self._outputs.add(self._name, self._data(widget, sheet))
        elif not self._is_saved and now - self._saved_at > _SAVED_EVERY:
            self._tell_pages()

    def _data(self, widget: PanelWidget, sheet: PanelSheet) -> dict[str, Json]:
        """With a receipt so far, which is what stays in the notebook if the kernel dies."""
        return panel_receipt.unended(sheet) | view(widget)

    def _tell_pages(self) -> None:
        with self._lock:
            if self._live and self._place:
                self._is_saved, self._saved_at = True, time.monotonic()
                self._outputs.tell_pages(self._place, self._data(*self._live), fresh=True)

    def _leave_receipt(self, ending: Ending) -> None:
        self._watch.steering.end()
        data = panel_receipt.ended(PanelSheet(self._watch), ending, ending.at - self._start.at)
        is_pending = self._clearing.is_pending()
        if self._place and self._is_in_place():
            self._outputs.update(self._place, data)
        elif not is_pending and requests.current(self._watch.env.shell.kernel) == self._request:
            self._outputs.add(self._name, data)

    def _open_widget(self) -> tuple[PanelWidget, PanelSheet]:
        from .widgets import PanelWidget

        assert self._page is not None
        sheet = PanelSheet(self._watch)
        widget = PanelWidget(panel=sheet.live())
        self._live = widget, sheet
        self._page.tap.listen(widget.model_id, self._received)
        self._page.on_new_page = self._tell_pages
        return self._live

    def _close_widget(self) -> None:
        live, self._live = self._live, None
        if live and self._page:
            self._page.tap.forget(live[0].model_id)
            live[0].layout.close()
            live[0].close()

    def _received(self, message: Json) -> None:
        """On the tap's thread."""
        if self._live is None or self._has_ended:
            return
        (widget, sheet), steering = self._live, self._watch.steering
        kind, name, value = message["type"], str(message.get("name", "")), None

        def respond(outcome: Outcome) -> None:
            text = sheet.redact(outcome.message)
            with self._watch.guarded():  # it runs inside the user's call of progress()
                widget.send({"type": "outcome", "id": name, "kind": outcome.kind, "message": text})
            self._wake.set()

        if kind == "set" and (knob := steering.controls.knobs.get(name)) is not None:
            bounds = knob.bounds
            try:
                is_pick = "pick" in message
                value = bounds.choices[message["pick"]] if is_pick else bounds.read(message["text"])
            except (ValueError, IndexError):
                fits = bounds.describe(sheet.language)
                respond(steering.controls.refusal("bad_value", name=name, fits=fits))
                return
        if kind in ("set", "pause", "resume", "stop"):
            steering.give(Order(kind, name, value, self._watch.env.user, "dialog"), respond)


def _ending_by(error: BaseException | None) -> Ending:
    """For a run that is not watched, as when its state folder cannot be written."""
    exit = endings.exit_by(error) if error else traces.exit_of(0)
    return endings.describe(exit, error, str, is_private=True, with_data=False)[0]
