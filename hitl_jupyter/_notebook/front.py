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

from .._asking.cluster.host import Submit, WorkerSocket
from .._asking.front import Front
from . import requests, tap
from .dialog import Dialog
from .outputs import Outputs
from .presence import Presence

if TYPE_CHECKING:
    from .._asking.channels import Channels
    from .._asking.environment import Environment
    from .._asking.run import Run
    from .._core.model import State
    from .._core.protocols import Channel
    from .._log.reader import Entry
    from .._review.reviewer import Reviewer
    from .._review.runs import Shown
    from .page import Page

# An error aborts only the cells that the kernel has received, and Run All takes this long to send.
_RUN_ALL_ARRIVAL = 0.3


class KernelFront(Front):
    def __init__(self, env: Environment, channels: Channels, run: Run, submit: Submit) -> None:
        """`submit` asks the questions of worker processes."""
        self._env, self._channels, self._run, self._submit = env, channels, run, submit
        self._shell = shell = env.shell
        self.presence = Presence(env.clock.now)
        self._outputs = Outputs(shell)
        self._dialog = Dialog(self._outputs, env.user, self.presence)
        self._page: Page | None = None
        self._workers: WorkerSocket | None = None
        self._lock = threading.Lock()
        self._headless, self._tapped = True, False
        self._cell_runs, self._cell_started = 0, time.monotonic()
        self._look_for_page()
        requests.on_cells(shell, "pre_run_cell", self._before_cell)
        requests.on_cells(shell, "post_run_cell", self._after_cell)

    @property
    def outputs(self) -> Outputs:
        return self._outputs

    @property
    def page(self) -> Page | None:
        """None if there is no page, or if it cannot be heard while a cell runs."""
        return None if self._headless else self._page

    def is_headless(self) -> bool:
        return self._headless

    def channel(self) -> Channel:
        return self._dialog

    def idle_for(self) -> float:
        return self.presence.idle_for()

    def cell_run(self) -> object:
        return self._cell_runs

    def present(self, state: State, *, asking: bool) -> None:
        self._dialog.present(state, interactive=asking and not self._headless)

    def show_review(self, reviewer: Reviewer, entries: list[Entry], runs: list[Shown]) -> bool:
        if self._page is None or self._headless:
            return False
        self._page.show_review(reviewer, entries, runs)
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
        if self._workers is not None:
            self._workers.close()

    def before_raising(self) -> None:
        if not self._headless:
            time.sleep(max(0.0, self._cell_started + _RUN_ALL_ARRIVAL - time.monotonic()))

    def _absence(self, idle_after: float) -> str | None:
        return "closed" if self._dialog.trouble else self.presence.away(idle_after)

    def _reviewer(self) -> Reviewer:
        from .._review.reviewer import Reviewer

        return Reviewer(self._env, self._channels, self._run, self._env.roots())

    def _look_for_page(self) -> None:
        """Only a request tells whether there is a page: papermill and nbclient forbid stdin."""
        request = requests.current(self._shell.kernel)
        if not request or requests.is_hidden(request):
            return
        self._outputs.last_cell = request
        self._headless = not request["content"].get("allow_stdin")
        with self._lock:
            if self._headless or self._tapped:
                return
            self._tapped = True
        # Before any worker starts, since workers find the socket through their environment.
        with contextlib.suppress(OSError):
            self._workers = WorkerSocket(self._submit)
        # Run was pressed when the request was sent, which may be long before this cell began.
        sent = request["header"].get("date")
        self.presence.input(time.time() - sent.timestamp() if isinstance(sent, datetime) else 0.0)
        try:
            from .page import Page

            self._page = Page(self._env, self._dialog, self.presence, self._outputs, self._reviewer)
        except Exception as error:
            self._dialog.trouble = (
                f"This kernel cannot take a click while a cell runs ({error}), so there are no "
                "buttons. The phone, the command below and the deadline still work."
            )

    def _before_cell(self, info: Any) -> None:
        self._cell_runs, self._cell_started = self._cell_runs + 1, time.monotonic()
        self._look_for_page()
        if self._page is not None:
            self._page.cell_is_running = True

    def _after_cell(self, result: Any) -> None:
        if self._page is not None:
            self._page.cell_is_running, self._page.cell_ended = False, time.monotonic()
        if (desk := self._run.started_desk) is None:
            return
        # Ctrl-C reaches only the main thread, and a worker may be the one that waits.
        # An `await` cell that was interrupted has no result at all.
        if result is None or isinstance(result.error_in_exec, KeyboardInterrupt | CancelledError):
            for ticket in desk.open_tickets:
                if ticket.blocks_cell == self._cell_runs:
                    desk.cancel(ticket, "Interrupted.")
        # A receipt that is sent while its cell still runs is saved by every front end.
        desk.flush([self._dialog])
