"""This process's channels. They are built on first use, and again when their settings change."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import _transports

if TYPE_CHECKING:
    from .._config import Settings
    from .._core.model import Question
    from .._core.protocols import Channel
    from .._log.store import Store
    from .environment import Environment
    from .run import Run


class Channels:
    def __init__(
        self, env: Environment, run: Run, build_arena: Callable[[Settings], list[Channel]]
    ) -> None:
        self._env, self._run, self._build_arena = env, run, build_arena
        self._built: dict[str, tuple[object, list[Channel]]] = {}
        self._lock = threading.RLock()

    def remote(self, settings: Settings) -> list[Channel]:
        """The transport's channels, which reach the phone."""
        settings = settings.replace(run_dir=self._env.log_root or settings.run_dir)
        build = functools.partial(_transports.build, settings, self._env.warn)
        return self._cached("remote", _transports.identity(settings), build)

    def for_question(self, settings: Settings, question: Question, store: Store) -> list[Channel]:
        """Every way to an answer but the front's own."""
        from .._channels.inbox.channel import Inbox
        from .._channels.inbox.file import InboxFile
        from .._desk.secret_notice import SecretNoticeChannel
        from .._log.layout import is_writer

        desk, remote = self._run.desk(settings), self.remote(settings)
        if question.secret:
            notices = (SecretNoticeChannel(each, desk) for each in remote if each.role == "remote")
            return self._cached("secret notices", remote, lambda: list(notices))
        interval = settings.check_interval
        file = InboxFile(store.folder.inbox, functools.partial(is_writer, store.root))
        inbox = functools.partial(Inbox, file, interval, store.open_ids, store.use_once)
        name, identity = f"inbox of {store.run}", [store.folder, interval]
        channels = remote + self._cached(name, identity, lambda: [inbox()])
        # A private question's options and context are not for a model either.
        if question.safe_picks() and not question.private:
            identity = settings.arena_values
            channels += self._cached("arena", identity, lambda: self._build_arena(settings))
        return channels

    def _cached(
        self, name: str, identity: object, build: Callable[[], list[Channel]]
    ) -> list[Channel]:
        with self._lock:
            known, channels = self._built.get(name, (None, []))
            if identity != known:
                if self._run.started_desk is not None:
                    self._run.started_desk.retire(channels)
                self._built[name] = identity, build()
            return self._built[name][1]
