"""This run's questions: the desk that holds them, and what is remembered from one to the next."""

from __future__ import annotations

import functools
import os
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from .._config import parsers
from .._core.errors import UsageError
from .._core.policy import Streaks
from .events import Events
from .launch import WRAPPER

if TYPE_CHECKING:
    from .._config import Settings
    from .._core.model import Question, State
    from .._core.standing import Standing
    from .._desk.desk import Desk
    from .._desk.ticket import Ticket
    from .._log.decisions import Decision
    from .._log.layout import RunFolder
    from .._log.reader import Entry
    from .._log.store import Store
    from .environment import Environment
    from .replay import Replay
    from .resume import Resume

# Overturned decisions that the code has not collected, by question id.
Corrections = dict[str, "Decision"]


class Run:
    """Nothing is started or written before the first question or notice."""

    def __init__(self, env: Environment, corrections: Corrections, parent: Run | None) -> None:
        self._env, self.corrections = env, corrections
        self.lock = threading.RLock()
        self.streaks = Streaks()
        self.occurrences: Counter[str] = Counter()  # of each collective key
        self.scripted: list[Entry] = []  # what `testing.answers` gave, which is not for the log
        self.told_of_setup = parent is not None
        self.on_asked: Callable[[Question, Store], None] = lambda question, store: None
        self.started_desk: Desk | None = None
        self.started_store: Store | None = None
        self.events = Events(
            env,
            lambda: self.started_store or self.store(env.settings()),
            lambda: self.replay(env.settings()) is not None,
        )
        self.waited_for: WeakValueDictionary[int, Ticket] = WeakValueDictionary()
        self.on_state: Callable[[Settings, RunFolder, State], None] = lambda *given: None
        self._names: tuple[str, str] | None = None
        self._job_store: Store | None = None
        self._replay: tuple[str | None, Replay | None] = parent._replay if parent else (None, None)
        self._replay_is_set: bool = parent is not None and parent._replay_is_set
        self._resume: tuple[str | None, Resume | None] = parent._resume if parent else (None, None)

    @functools.cached_property
    def standing(self) -> Standing:
        from .._core.standing import Standing

        return Standing()

    def desk(self, settings: Settings) -> Desk:
        from .._desk.desk import Desk

        env = self._env
        with self.lock:
            if self.started_desk is None:
                store = self.store(settings)
                self.started_desk = Desk(store, env.clock, env.redactor, self._offer_old)
            return self.started_desk

    def store(self, settings: Settings) -> Store:
        from .._log import layout
        from .._log.store import Store

        env = self._env
        with self.lock:
            if self.started_store is None:
                root = env.log_root or settings.run_dir
                run = _given_name(settings)
                is_planned = self._names is not None and run in (None, self._names[1])
                planned = self._names if is_planned else None
                spare = layout.spare_for(root)
                self.started_store = Store(root, run, spare, env.warn, planned)
                env.log_root = root
            return self.started_store

    def names(self, settings: Settings) -> tuple[str, str]:
        """Those that this process and its run have in the log, or will have."""
        from .._log.store import new_names

        with self.lock:
            if store := self.started_store:
                return store.writer, store.run
            self._names = self._names or new_names(_given_name(settings))
            return self._names

    @property
    def is_waiting(self) -> bool:
        """Whether some thread waits for an answer."""
        return any(not ticket.decided.done() for ticket in list(self.waited_for.values()))

    def job_store(self, settings: Settings) -> Store:
        """For the run that all ranks share. It has no spare folder, where they would not meet."""
        from .._log.store import Store
        from .cluster import job

        root = self.desk(settings).store.roots[0]
        with self.lock:
            if self._job_store is None:
                self._job_store = Store(root, settings.run or job.name(root), None, self._env.warn)
            return self._job_store

    def flush(self) -> None:
        """Wait until all that has happened in this process is in the log."""
        if self.started_desk is not None:
            self.started_desk.flush()

    def entries(self, *, warn: bool = True) -> list[Entry]:
        """The whole log, other runs included. `warn` tells the user of damaged lines."""
        from .._log import reader

        self.flush()
        return reader.entries(self._env.roots(), self._env.warn if warn else lambda _: None)

    def find(self, folder: RunFolder, question_id: str) -> Entry | None:
        from .._log import reader

        self.flush()
        return reader.find(folder, question_id, self._env.warn)

    def replay(self, settings: Settings) -> Replay | None:
        with self.lock:
            if not self._replay_is_set and self._replay[0] != settings.replay:
                if settings.replay and settings.resume:
                    raise UsageError("HITL_REPLAY and HITL_RESUME are both set. Unset one.")
                self._replay = settings.replay, self._load_replay(settings.replay)
            return self._replay[1]

    def restart_replay(self, source: Path | None) -> None:
        """Replay this from its start, or with None end replay, whatever the settings say."""
        self.flush()
        self._replay, self._replay_is_set = (None, self._load_replay(source)), True
        self._resume = None, None

    def resume(self, settings: Settings) -> Resume | None:
        with self.lock:
            if not self._replay_is_set and self._resume[0] != settings.resume:
                self._resume = settings.resume, self._load_resume(settings.resume)
            return self._resume[1]

    def restart_resume(self, source: str | None) -> Resume | None:
        """As `restart_replay`. Each of the two ends the other."""
        self.flush()
        resume = self._load_resume(source)
        self.restart_replay(None)
        self._resume = None, resume
        return resume

    def close(self) -> None:
        for part in filter(None, [self.started_desk or self.started_store, self._job_store]):
            part.close()

    def _offer_old(self, entry: Entry) -> None:
        """For a decision so old that the caller's options are gone. It has the logged value."""
        from .._log.decisions import Decision

        with self.lock:
            self.standing.note(entry.state)
        if entry.state.correction is not None:
            self.corrections[entry.id] = Decision(entry)

    def _load_resume(self, source: str | None) -> Resume | None:
        if source is None:
            return None
        from .resume import Resume

        if source == "last" and self._env.is_command:
            # The latest run would be the script's previous question, even one of this same loop.
            self._env.warn(
                "Each hitl command is a run of its own, so resume needs a path, not last."
            )
            return None
        return Resume(source, self._env.roots(), self._env.origin(None), self._env.warn)

    def _load_replay(self, source: Path | str | None) -> Replay | None:
        if source is None:
            return None
        from .replay import Replay

        return Replay(Path(source).expanduser(), self._env.warn)


def _given_name(settings: Settings) -> str | None:
    """All that `hitl run` starts is one run, with it."""
    wrappers = os.environ.get(WRAPPER, "").partition("/")[2]
    return settings.run or (parsers.run_id(wrappers, WRAPPER) if wrappers else None)
