"""The one place that picks this process's front, channels and log."""

from __future__ import annotations

import atexit
import functools
import getpass
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _corrections, _launch
from ._config import Resolver, Settings
from ._config.arena_settings import ArenaSettings
from ._core.policy import Streaks
from ._core.redaction import Redactor, secrets_in
from ._core.text import printable
from ._desk.clock import Clock
from ._front import Front
from ._notebook import wrappers
from ._notices import RunWatcher

if TYPE_CHECKING:
    from ._config.traits import _Base as Traits
    from ._core.model import Origin, Question
    from ._core.protocols import Channel
    from ._desk.desk import Desk
    from ._lineage.tracer import Tracer
    from ._log.reader import Entry
    from ._log.store import Store
    from ._replay import Replay


def user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None


class Runtime:
    def __init__(self, parent: Runtime | None = None) -> None:
        self.lock = threading.RLock()
        self.clock = Clock()
        self.streaks = Streaks()
        self.is_away = False
        self.told_of_setup = parent is not None
        self._warned: set[str] = set()
        self._desk: Desk | None = None
        self._channels: dict[str, tuple[object, list[Channel]]] = {}
        self.secrets: dict[str, str] = dict(parent.secrets) if parent else {}
        self._replay: tuple[str | None, Replay | None] = parent._replay if parent else (None, None)
        self._replay_is_set: bool = parent is not None and parent._replay_is_set
        self._job_store: Store | None = None
        self.occurrences: Counter[str] = Counter()  # of each collective key
        self.scripted: list[Entry] = []  # what `testing.answers` gave, which is not for the log
        self._tracer: Tracer | None = None
        self._is_fork = parent is not None
        ipython = sys.modules.get("IPython")
        self.shell: Any = ipython and ipython.get_ipython()
        notebook = _launch.notebook_path(self.shell)
        self._notebook, self._started_at = notebook, self.clock.now()
        base = parent.resolver.base if parent else notebook.parent if notebook else Path.cwd()
        self.resolver: Resolver = Resolver(base, self.warn)
        self._root: Path | None = parent._root if parent else None
        self.traits: Traits | None = parent.traits if parent else self._configurable()
        self.front = Front(None, user(), prompts=False) if parent else self._pick_front()
        self._watcher = RunWatcher(self) if self.shell and not parent else None
        if self.shell is not None:
            wrappers.install(self.shell)

    def settings(self) -> Settings:
        return self.resolver.resolve(self.traits.overrides() if self.traits else None)

    def redactor(self, settings: Settings | None = None) -> Redactor:
        known = [*(settings or self.settings()).secrets, *self.secrets.values()]
        return Redactor([*secrets_in(os.environ), *known])

    def replay(self, settings: Settings) -> Replay | None:
        with self.lock:
            if not self._replay_is_set and self._replay[0] != settings.replay:
                self._replay = settings.replay, self._load_replay(settings.replay)
            return self._replay[1]

    def restart_replay(self, source: Path | None) -> None:
        """Replay this from its start, or with None end replay, whatever the settings say."""
        self._replay, self._replay_is_set = (None, self._load_replay(source)), True

    def _load_replay(self, source: Path | str | None) -> Replay | None:
        if source is None:
            return None
        from ._replay import Replay

        return Replay(Path(source).expanduser(), self.warn)

    def trace(self, question: Question) -> None:
        """From a question with a default on, keep track of the cells that may rest on it."""
        if self.shell is None or self._is_fork or self._desk is None:
            return
        if self._tracer is None and question.default is not None:
            from ._lineage.tracer import Tracer

            self._tracer = Tracer(self.shell, self._desk.store, self.redactor)
        if self._tracer is not None:
            self._tracer.asked(question.id)

    def close(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
        if self._desk is not None:
            self._desk.close()
        if self._job_store is not None:
            self._job_store.close()
        self.front.close()

    @functools.cached_property
    def _origin(self) -> Origin:
        return _launch.origin(self.shell, self._notebook, self.roots()[0], user(), self._started_at)

    def origin(self) -> Origin:
        cell = self.front.cell_run()
        return replace(self._origin, cell=cell if isinstance(cell, int) else None)

    def roots(self) -> list[Path]:
        """The log's folder, and the per-user one that stands in when it cannot be written."""
        from ._log import layout

        root = self._root or self.settings().run_dir
        return [root, layout.spare_for(root)]

    @property
    def started_desk(self) -> Desk | None:
        return self._desk

    def desk(self, settings: Settings) -> Desk:
        from ._desk.desk import Desk
        from ._log import layout
        from ._log.store import Store

        with self.lock:
            if self._desk is None:
                root = self._root or settings.run_dir
                store = Store(root, settings.run, layout.spare_for(root), self.warn)
                self._root, self._desk = (
                    root,
                    Desk(store, self.clock, self.redactor, _corrections.offer),
                )
            return self._desk

    def job_store(self, settings: Settings) -> Store:
        """For the run that all ranks share. It has no spare folder, where they would not meet."""
        from ._cluster import job
        from ._log.store import Store

        own = self.desk(settings).store
        with self.lock:
            if self._job_store is None:
                root = own.roots[0]
                self._job_store = Store(root, settings.run or job.name(root), None, self.warn)
            return self._job_store

    def remote_channels(self, settings: Settings) -> list[Channel]:
        from . import _transports

        settings = replace(settings, run_dir=self._root or settings.run_dir)
        identity = _transports.identity(settings)
        return self._kept("remote", identity, lambda: _transports.build(settings, self.warn))

    def channels(self, settings: Settings, question: Question, store: Store) -> list[Channel]:
        """Every way to an answer but the front's own."""
        from ._channels.inbox.channel import Inbox
        from ._channels.inbox.file import InboxFile
        from ._desk.herald import Herald
        from ._log.layout import is_writer

        desk, remote = self.desk(settings), self.remote_channels(settings)
        if question.secret:
            heralds = (Herald(channel, desk) for channel in remote if channel.role == "remote")
            return self._kept("heralds", remote, lambda: list(heralds))
        interval = settings.check_interval
        file = InboxFile(store.folder.inbox, functools.partial(is_writer, store.root))
        channels = remote + self._kept(
            f"inbox of {store.run}",
            (store.folder, interval),
            lambda: [Inbox(file, interval, store.open_ids, store.use_once)],
        )
        # A private question's options and context are not for a model either.
        if question.safe_picks() and not question.private:
            from ._agents import arena

            identity = [getattr(settings, field.name) for field in fields(ArenaSettings)]
            channels += self._kept("arena", identity, lambda: arena.build(settings))
        return channels

    def _kept(
        self, name: str, identity: object, build: Callable[[], list[Channel]]
    ) -> list[Channel]:
        """The same channels for as long as the settings behind them stay the same."""
        with self.lock:
            known, channels = self._channels.get(name, (None, []))
            if identity != known:
                if self._desk is not None:
                    self._desk.retire(channels)
                self._channels[name] = identity, build()
            return self._channels[name][1]

    def away(self, idle_after: float) -> str | None:
        return "away" if self.is_away else self.front.away(idle_after)

    def warn(self, message: str) -> None:
        """Tell the user once. Not through logging, which they may have pointed at a file."""
        if message not in self._warned:
            self._warned.add(message)
            self.say(Redactor()(message))

    def say(self, message: str) -> None:
        if sys.stderr is not None:
            print(printable(f"hitl: {message}"), file=sys.stderr)

    def _configurable(self) -> Traits | None:
        if self.shell is None:
            return None
        from ._config.traits import Hitl

        traits = Hitl(parent=self.shell)
        self.shell.configurables.append(traits)
        return traits

    def _pick_front(self) -> Front:
        if getattr(self.shell, "kernel", None) is None:
            return Front(self.shell, user())
        from ._notebook.front import KernelFront

        return KernelFront(self, user())


_runtime: Runtime | None = None
_parent: Runtime | None = None
_lock = threading.Lock()


def current() -> Runtime:
    global _runtime
    with _lock:
        if _runtime is None:
            _runtime = Runtime(_parent)
            # A multiprocessing child ends without running atexit's functions.
            if (util := sys.modules.get("multiprocessing.util")) and util.process.parent_process():
                util.Finalize(None, close, exitpriority=0)
        return _runtime


def close() -> None:
    """End this process's part: cancel what is open. The next question starts afresh."""
    global _runtime
    if _runtime is not None:
        _runtime.close()
    _runtime = None
    _corrections.waiting.clear()


def _after_fork() -> None:
    """The child has none of our threads, and must leave the parent's questions alone."""
    global _runtime, _parent, _lock
    _runtime, _parent, _lock = None, _runtime or _parent, threading.Lock()


atexit.register(close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
