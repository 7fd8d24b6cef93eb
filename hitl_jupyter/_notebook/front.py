"""The front of a Jupyter kernel, with a page or headless."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from asyncio import CancelledError
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from .._cluster.host import Door
from .._front import Front
from . import tap
from .dialog import Dialog
from .outputs import Outputs
from .presence import Presence

if TYPE_CHECKING:
    from .._core.model import State
    from .._core.protocols import Channel
    from .._log.reader import Entry
    from .._review.reviewer import Reviewer
    from .._wiring import Runtime
    from .page import Page

# Run All's requests are still arriving for a moment, and a kernel aborts only those it has.
_RUN_ALL_ARRIVAL = 0.3


class KernelFront(Front):
    def __init__(self, runtime: Runtime, user: str | None) -> None:
        self._runtime = runtime
        self._shell = shell = runtime.shell
        self.presence = Presence(runtime.clock.now)
        self._outputs = Outputs(shell)
        self._dialog = Dialog(self._outputs, user, self.presence)
        self._page: Page | None = None
        self._door: Door | None = None
        self._lock = threading.Lock()
        self._headless, self._tapped = True, False
        self._cell_runs, self._cell_started = 0, time.monotonic()
        self._meet_request()
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def is_headless(self) -> bool:
        return self._headless

    def channel(self) -> Channel:
        return self._dialog

    def away(self, idle_after: float) -> str | None:
        if self._headless:
            return "headless"
        return "closed" if self._dialog.trouble else self.presence.away(idle_after)

    def cell_run(self) -> object:
        return self._cell_runs

    def present(self, state: State, *, asking: bool) -> None:
        self._dialog.present(state, interactive=asking and not self._headless)

    def show_review(self, reviewer: Reviewer, entries: list[Entry]) -> bool:
        if self._page is None or self._headless:
            return False
        self._page.show_review(reviewer, entries)
        return True

    def shows_later(self) -> bool:
        return not self._headless

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        handler = signal.getsignal(signal.SIGINT)
        on_main = threading.current_thread() is threading.main_thread()
        if not (on_main and tap.is_async_interrupt_handler(handler)):
            yield
            return
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)

    def close(self) -> None:
        if self._door is not None:
            self._door.close()

    def before_raising(self) -> None:
        if not self._headless:
            time.sleep(max(0.0, self._cell_started + _RUN_ALL_ARRIVAL - time.monotonic()))

    def _meet_request(self) -> None:
        """Only a request tells whether there is a page: papermill and nbclient forbid stdin."""
        request = tap.request(self._shell.kernel)
        if not request:
            return
        self._headless = not request["content"].get("allow_stdin")
        with self._lock:
            if self._headless or self._tapped:
                return
            self._tapped = True
        # Now, since workers learn its address from the environment that they start with.
        with contextlib.suppress(OSError, AttributeError):  # Windows has no such sockets
            self._door = Door()
        # Run was pressed when the request was sent, which may be long before this cell began.
        sent = request["header"].get("date")
        self.presence.input(time.time() - sent.timestamp() if isinstance(sent, datetime) else 0.0)
        try:
            from .page import Page

            self._page = Page(self._runtime, self._dialog, self.presence, self._outputs)
        except Exception as error:
            self._dialog.trouble = (
                f"This kernel cannot take a click while a cell runs ({error}), so there are no "
                "buttons. The phone, the command below and the deadline still work."
            )

    def _before_cell(self, info: Any) -> None:
        self._cell_runs, self._cell_started = self._cell_runs + 1, time.monotonic()
        self._meet_request()
        if self._page is not None:
            self._page.cell_is_running = True

    def _after_cell(self, result: Any) -> None:
        if self._page is not None:
            self._page.cell_is_running = False
        if (desk := self._runtime.started_desk) is None:
            return
        # Ctrl-C reaches only the main thread, and a worker may be the one that waits.
        # An `await` cell that was interrupted has no result at all.
        if result is None or isinstance(result.error_in_exec, KeyboardInterrupt | CancelledError):
            for ticket in desk.open_tickets:
                if ticket.blocks_cell == self._cell_runs:
                    desk.cancel(ticket, "Interrupted.")
        # A receipt that is sent while its cell still runs is saved by every front end.
        desk.flush([self._dialog])
