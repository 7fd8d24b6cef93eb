"""Keeps the check at the act switched on for as long as a guarded cell runs."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from .. import _app
from .._core.errors import Unanswered
from .._notebook import running

if TYPE_CHECKING:
    from .._guard.cell import Cell
    from .._guard.cell_run import CellRun
    from .._guard.policy import Policy


class _Runs:
    def __init__(self, shell: Any) -> None:
        self._result: Any = None  # of the cell that the run belongs to
        shell.events.register("post_run_cell", self._after_cell)
        shell.events.register("post_execute", self._after_any_request)

    def begin(self, cell: Cell, policy: Policy) -> CellRun:
        """A cell that runs within a guarded one shares its run."""
        from .._guard.audit import Audit
        from .._guard.cell_run import CellRun

        audit = _app.audit = _app.audit or Audit()
        results = [each.result for each in running.cells()]
        is_subshell = threading.current_thread() is not threading.main_thread()
        if audit.run is not None and (is_subshell or any(r is self._result for r in results)):
            audit.run.policy = policy
            if results and results[0] is self._result:
                audit.run.cell = cell
            return audit.run
        audit.end()
        self._result = results[0] if results else None
        audit.begin(run := CellRun(lambda: _app.current().asker, cell, policy))
        return run

    def _after_any_request(self) -> None:
        """A silent request has no other event."""
        if self._result is None or self._result.info.silent:
            self._after_cell(None)

    def _after_cell(self, result: Any) -> None:
        """An `await` cell that was interrupted has no result."""
        if _app.audit is None or not (result is None or result is self._result):
            return
        run, self._result = _app.audit.run, None
        _app.audit.end()
        if run is None or run.refusal is None or result is None:
            return
        from .._guard.words import say

        error, env = result.error_in_exec, _app.current().env
        if isinstance(error, Unanswered) and run.request and run.request.skips:
            result.error_in_exec = None  # so that Run All goes on
            env.say(say(run.policy.language, "rest_skipped"))
        elif error is None:
            env.say(say(run.policy.language, "went_on", error=run.refusal))


def install(shell: Any) -> None:
    if not hasattr(shell, "hitl_runs"):
        shell.hitl_runs = _Runs(shell)
