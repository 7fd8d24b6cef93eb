"""Starts the watcher for a set of credentials, and starts it again when it has died."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import _transports
from .._config import Settings
from .._core.model import Json
from .._log import lease
from .._util import files, waits
from .._util.backoff import Backoff
from . import folders

# Part of a watcher's name. Raise it when an earlier watcher could no longer serve a new run.
PROTOCOL = 1
_BACKOFF = Backoff.doubling(2.0, 300.0)
_TRIES_BEFORE_WARNING = 4
_START_TIME = 3.0
_BRIEFLY, _LONGEST_WAIT = 2.5, 30.0


def needs(settings: Settings) -> dict[str, Json]:
    """The settings that a watcher is given. Runs that agree on them share one."""
    transport = _transports.of(settings)
    names = [name for name in settings.table.specs if not hasattr(Settings, name)]
    given = {name: getattr(settings, name) for name in [*names, "heartbeat_url", "quiet_hours"]}
    if transport.is_relayed:
        given["run_dir"] = str(settings.run_dir.absolute())
    return given | {"transport": transport.name}


def settings_from(given: dict[str, Json]) -> Settings:
    _transports.entry(given["transport"])  # another package's settings join the table
    values = {name: tuple(v) if isinstance(v, list) else v for name, v in given.items()}
    return _transports.table().settings(**values | {"run_dir": Path(given.get("run_dir", "."))})


class Launcher:
    def __init__(self, settings: Settings, warn: Callable[[str], None]) -> None:
        self.needs, self._warn = needs(settings), warn
        # Such a watcher writes to this process's output, so it can serve no other.
        self.shares_output = _transports.of(settings).uses_own_streams
        name = repr([PROTOCOL, lease.namespace(), self.needs, self.shares_output and os.getpid()])
        self.folder = folders.WatcherFolder(folders.watchers() / files.digest(name))
        self._tries, self._next_try = 0, 0.0

    def keep_alive(self) -> None:
        """Does not wait for the watcher to start. Raises OSError."""
        if self.folder.holder():
            self._tries, self._next_try = 0, 0.0
        elif time.monotonic() >= self._next_try:
            if self._tries == _TRIES_BEFORE_WARNING:
                self._warn(f"The watcher does not start. For the cause, see {self.folder.errors}")
            self._tries += 1
            self._next_try = time.monotonic() + _BACKOFF.pause(self._tries)
            if self._is_first():
                self._start()

    def wait_for(self, is_done: Callable[[], object]) -> None:
        """A busy machine can take long to start a watcher. One that is not coming costs little."""
        end = time.monotonic() + _LONGEST_WAIT
        while not wait_briefly(is_done) and time.monotonic() < end:
            owner = self.folder.starter() or self.folder.holder()  # in the order of its life
            if not owner or lease.is_suspended(owner["pid"]):
                return

    def _is_first(self) -> bool:
        """So that the ranks of a job do not each start one. Only one would stay."""
        files.make_folder(self.folder.path)
        try:
            self.folder.starting.touch(files.PRIVATE, exist_ok=False)
        except FileExistsError:
            with contextlib.suppress(FileNotFoundError):
                age = abs(time.time() - self.folder.starting.stat().st_mtime)
                if age < (_LONGEST_WAIT if self.folder.starter() else _START_TIME):
                    return False
            self.folder.starting.touch(files.PRIVATE)
        return True

    def _start(self) -> None:
        files.append(self.folder.errors, b"", sync=False)
        apart: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.DETACHED_PROCESS}
        with self.folder.errors.open("ab") as errors:
            process = subprocess.Popen(
                [sys.executable, "-m", "hitl_jupyter._watcher", self.folder.path],
                stdin=subprocess.PIPE,
                stdout=None if self.shares_output else subprocess.DEVNULL,
                stderr=errors,
                cwd=self.folder.path,  # not the project's, whose files could shadow a module
                env=_environment(),
                **apart,
            )
        assert process.stdin is not None
        with process.stdin:  # not as arguments or in a file, since there are secrets
            self.folder.note_starting(process.pid)
            process.stdin.write(json.dumps(self.needs).encode())
        try:
            threading.Thread(target=process.wait, name="hitl-launch", daemon=True).start()
        except RuntimeError:  # the interpreter is exiting
            process.wait()


def wait_briefly(is_done: Callable[[], object]) -> bool:
    return bool(waits.until(is_done, _BRIEFLY))


def _environment() -> dict[str, str]:
    """The watcher must find this package from another working folder."""
    home = Path(__file__).absolute().parents[2]
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    paths = [str(Path(path).absolute()) for path in given]
    paths += [] if home.name.endswith("-packages") else [str(home)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
