"""Logs what happens to this run apart from its questions. A failure is told, and never raised."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .._core.errors import HitlError
from . import launch

if TYPE_CHECKING:
    from .._core.model import Block
    from .._core.runs import RunEvent
    from .._log.events import RunLog
    from .._log.store import Store
    from .environment import Environment


class Events:
    def __init__(
        self, env: Environment, store: Callable[[], Store], is_replay: Callable[[], bool]
    ) -> None:
        self._env, self._store, self._is_replay = env, store, is_replay
        self._commit: str | None = None
        self.is_steerable = False
        self._logged: tuple[str, bool] | None = None

    @property
    def log(self) -> RunLog | None:
        """None until something has been logged."""
        from .._log.events import RunLog

        return RunLog(self._store().folder, self._store().writer) if self._logged else None

    def note_commit(self) -> None:
        """For a run that only asks, whose questions tell the rest of how it started."""
        if self._commit is None and self._find_commit():
            self.add(None)

    def add(self, event: RunEvent | None, details: Sequence[Block] = ()) -> bool:
        """The run's start is logged first, and again if there is more to say of it."""
        from .._core.runs import Start
        from .._log.events import RunLog

        env = self._env
        try:
            store, origin = self._store(), env.origin(None)
            log = RunLog(store.folder, store.writer)
            if self._logged != (origin.title, self.is_steerable):
                about = origin.title, origin.command, self._find_commit(), origin.host
                log.append(Start(origin.started_at, *about, self._is_replay(), self.is_steerable))
                self._logged = origin.title, self.is_steerable
            if event is not None:
                log.append(event, details)
        except (HitlError, OSError) as error:
            env.warn(f"The log lacks some of what happened to this run: {error}")
            return False
        return True

    def _find_commit(self) -> str:
        from .cluster import job

        if self._commit is None:
            self._commit = launch.commit(self._env.folder, job.began)
        return self._commit
