"""The one place that picks this process's front, channels and log."""

from __future__ import annotations

import atexit
import getpass
import os
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _transports
from ._config import Resolver, Settings
from ._config.arena_settings import ArenaSettings
from ._core.model import Origin, Question
from ._core.policy import Streaks
from ._core.present import printable
from ._core.protocols import Channel
from ._core.redaction import Redactor, secrets_in
from ._desk.clock import Clock
from ._desk.desk import Desk
from ._front import Front
from ._log import layout
from ._log.store import Store

if TYPE_CHECKING:
    from ._config.traits import _Base as Traits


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
        self._started_at = self.clock.now()
        ipython = sys.modules.get("IPython")
        self.shell: Any = ipython and ipython.get_ipython()
        notebook = _notebook_path(self.shell)
        self._source = notebook.name if notebook else "" if self.shell else _script_name()
        base = parent.resolver.base if parent else notebook.parent if notebook else Path.cwd()
        self.resolver: Resolver = Resolver(base, self.warn)
        self._root: Path | None = parent._root if parent else None
        self.traits: Traits | None = parent.traits if parent else self._configurable()
        self.front = Front(None, user(), prompts=False) if parent else self._pick_front()

    def settings(self) -> Settings:
        return self.resolver.resolve(self.traits.overrides() if self.traits else None)

    def redactor(self, settings: Settings | None = None) -> Redactor:
        return Redactor([*secrets_in(os.environ), *(settings or self.settings()).secrets])

    def origin(self) -> Origin:
        return Origin(socket.gethostname(), self._source, self._started_at)

    def roots(self) -> list[Path]:
        """The log's folder, and the per-user one that stands in when it cannot be written."""
        root = self._root or self.settings().run_dir
        return [root, layout.spare_for(root)]

    @property
    def started_desk(self) -> Desk | None:
        return self._desk

    def desk(self, settings: Settings) -> Desk:
        with self.lock:
            if self._desk is None:
                root = self._root or settings.run_dir
                store = Store(root, settings.run, layout.spare_for(root), self.warn)
                self._root, self._desk = root, Desk(store, self.clock, self.redactor)
            return self._desk

    def remote_channels(self, settings: Settings) -> list[Channel]:
        identity = _transports.identity(settings)
        return self._kept("remote", identity, lambda: _transports.build(settings, self.warn))

    def channels(self, settings: Settings, question: Question) -> list[Channel]:
        """Every way to an answer. The front's own channel comes first."""
        channels = [self.front.channel(), *self.remote_channels(settings)]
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
        if message not in self._warned and sys.stderr is not None:
            self._warned.add(message)
            print(printable(f"hitl: {Redactor()(message)}"), file=sys.stderr)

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

        return KernelFront(self.shell, user(), self.clock, lambda: self._desk)


def _notebook_path(shell: Any) -> Path | None:
    namespace = shell.user_ns if shell else {}
    for name in (
        namespace.get("PAPERMILL_INPUT_PATH"),
        namespace.get("__vsc_ipynb_file__"),
        os.environ.get("JPY_SESSION_NAME"),
    ):
        # The variable is inherited, so `!hitl log` in a cell finds the notebook's log too.
        if isinstance(name, str) and name.endswith(".ipynb") and Path(name).is_file():
            return Path(name).absolute()
    return None


def _script_name() -> str:
    name = Path(sys.argv[0]).name if sys.argv else ""
    return "" if name in ("-c", "-", "__main__.py") else name


_runtime: Runtime | None = None
_parent: Runtime | None = None
_lock = threading.Lock()


def current() -> Runtime:
    global _runtime
    with _lock:
        if _runtime is None:
            _runtime = Runtime(_parent)
        return _runtime


def close() -> None:
    """End this process's part: cancel what is open. The next question starts afresh."""
    global _runtime
    runtime, _runtime = _runtime, None
    if runtime is not None and runtime.started_desk is not None:
        runtime.started_desk.close()


def _after_fork() -> None:
    """The child has none of our threads, and must leave the parent's questions alone."""
    global _runtime, _parent, _lock
    _runtime, _parent, _lock = None, _runtime or _parent, threading.Lock()


atexit.register(close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
