"""Builds this process's parts. All process-wide state is here, with what a fork inherits of it.

Only the public calls, the magics and the command call `current()`. All else is given its parts.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from typing import TYPE_CHECKING

from .._asking.asker import Asker
from .._asking.channels import Channels
from .._asking.environment import Environment
from .._asking.front import Front, ServerFront
from .._asking.run import Corrections, Run
from .._runs.meter import Meter
from .._runs.watch import Watch

if TYPE_CHECKING:
    from .._asking.script import Script
    from .._config import Settings
    from .._core.model import Question
    from .._core.protocols import Channel
    from .._guard.audit import Audit
    from .._log.store import Store
    from .._review.lineage.tracer import Tracer

# Outside the App, since using these must start nothing.
corrections: Corrections = {}
meter = Meter()
scripts: list[Script] = []  # not a context variable, since the code under test may start threads
audit: Audit | None = None  # from the first guarded cell on, since its hook cannot be removed


class App:
    def __init__(self, parent: App | None) -> None:
        self.env: Environment = Environment(parent.env if parent else None)
        self.run: Run = Run(self.env, corrections, parent.run if parent else None)
        self.channels = Channels(self.env, self.run, self._build_arena)
        self.front = self._build_front(is_fork=parent is not None)
        self.asker: Asker = Asker(self.env, self.front, self.channels, self.run, scripts)
        self.watch: Watch = Watch(self.asker, meter, parent.watch if parent else None)
        self.run.on_state = self.watch.question_changed
        self.dask_topics: set[str] = set()  # of the clusters that this process has attached
        self._tracer: Tracer | None = None
        self._cell_notices = None
        if self.env.shell is not None and parent is None:
            from .._notebook import wrappers
            from .._notebook.notices import CellNotices

            self._cell_notices = CellNotices(self.watch)
            self.run.on_asked = self._trace
            wrappers.install(self.env.shell)

    def server(self, *, prompts: bool) -> Asker:
        """For a command that asks on behalf of other programs."""
        front = ServerFront(None, self.env.user, prompts=prompts)
        return Asker(self.env, front, self.channels, self.run, scripts)

    def close(self) -> None:
        if self._cell_notices is not None:
            self._cell_notices.close()
        self.watch.close()
        self.run.close()
        self.front.close()

    def _build_front(self, is_fork: bool) -> Front:
        if is_fork:  # the terminal and the page are the parent's
            return Front(None, self.env.user, prompts=False)
        if not self.env.in_kernel:
            return Front(self.env.shell, self.env.user)
        from .._notebook.front import KernelFront

        return KernelFront(self.env, self.channels, self.run, lambda *a: self.asker.submit(*a))

    def _build_arena(self, settings: Settings) -> list[Channel]:
        from .._agents import arena

        return arena.build(settings, self.env.warn)

    def _trace(self, question: Question, store: Store) -> None:
        """From the first question with a default on, record the cells that may rest on one."""
        if self._tracer is None and question.default is not None:
            from .._notebook import requests
            from .._review.lineage.tracer import Tracer

            self._tracer = Tracer(self.env.shell, store, self.env.redactor)
            requests.on_cells(self.env.shell, "pre_run_cell", self._tracer.before_cell)
        if self._tracer is not None:
            self._tracer.asked(question.id)


_app: App | None = None
_parent: App | None = None
_lock = threading.Lock()


def current() -> App:
    global _app
    with _lock:
        if _app is None:
            _app = App(_parent)
            # A multiprocessing child ends without running atexit's functions.
            if (util := sys.modules.get("multiprocessing.util")) and util.process.parent_process():
                util.Finalize(None, close, exitpriority=0)
        return _app


def close() -> None:
    """Cancel what is open. The next question starts afresh."""
    global _app
    if _app is not None:
        _app.close()
    _app = None
    corrections.clear()
    meter.reset()


def _after_fork() -> None:
    """The child has none of our threads, and must leave the parent's questions alone."""
    global _app, _parent, _lock
    if _app is not None:
        _app.watch.after_fork()
    _app, _parent, _lock = None, _app or _parent, threading.Lock()
    corrections.clear()
    meter.reset()
    if audit is not None:
        audit.after_fork()


atexit.register(close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
