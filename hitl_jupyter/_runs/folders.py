"""Where runs and watchers meet: files in the user's own state folder, for the owner alone."""

import contextlib
import functools
import os
import socket
from dataclasses import dataclass
from pathlib import Path

from .._core.model import Json
from .._log import layout, lease
from .._transports.relay.spool import Spool
from .._util import files


def processes() -> Path:
    """By host, since a home folder may be shared by a whole cluster."""
    return layout.user_folder().absolute() / "runs" / socket.gethostname()


def watchers() -> Path:
    return layout.user_folder().absolute() / "watchers" / socket.gethostname()


@dataclass(frozen=True)
class ProcessFolder:
    """Each file has one writer, so none needs a lock."""

    path: Path

    @property
    def record(self) -> Path:
        """By the process."""
        return self.path / "process.json"

    @property
    def curves(self) -> Path:
        return self.path / "curves.json"

    @property
    def seen(self) -> Path:
        """By its watcher."""
        return self.path / "seen.json"

    @property
    def request(self) -> Path:
        """By whoever takes a person's Wait, Interrupt or Kill."""
        return self.path / "request.json"

    @property
    def orders(self) -> Path:
        return self.path / "orders"

    @property
    def signals(self) -> Path:
        """This and the next two are written by signal handlers, which do not need the GIL."""
        return self.path / "signals"

    @property
    def stack(self) -> Path:
        return self.path / "stack"

    @property
    def crash(self) -> Path:
        return self.path / "crash"

    @property
    def probe(self) -> Path:
        """A named pipe, by which its watcher finds out whether the GIL is held."""
        return self.path / "probe"


@dataclass(frozen=True)
class WatcherFolder:
    """Its paths are cached, since building them would be most of an idle watcher's work."""

    path: Path

    @functools.cached_property
    def news(self) -> Path:
        """Has an empty file for each process whose record the watcher should read now."""
        return self.path / "news"

    @functools.cached_property
    def members(self) -> Path:
        """And one for each that it has taken on, and has not finished with."""
        return self.path / "members"

    @functools.cached_property
    def lock(self) -> Path:
        return self.path / "lock"

    @functools.cached_property
    def starting(self) -> Path:
        """Names the process of a watcher that is not yet at work."""
        return self.path / "starting"

    @functools.cached_property
    def stop(self) -> Path:
        return self.path / "stop"

    @functools.cached_property
    def night(self) -> Path:
        return self.path / "night.json"

    @functools.cached_property
    def errors(self) -> Path:
        return self.path / "errors.log"

    @functools.cached_property
    def spool(self) -> Spool:
        return Spool(self.path, self.path)

    def holder(self) -> Json:
        """The watcher's process, if one is alive."""
        return self.spool.relay()

    def note_starting(self, pid: int) -> None:
        files.write_json(self.starting, lease.holder(pid), sync=False)

    def starter(self) -> Json:
        """The process of a watcher that is starting, if it is alive."""
        owner = files.read(self.starting)
        return owner if lease.is_running(owner) else None

    def tell(self, process: ProcessFolder) -> None:
        """Raises OSError."""
        files.append(self.news / process.path.name, b"", sync=False)

    def told_of(self) -> list[str]:
        """Its processes, taken on or not yet. News first, since files move from there."""
        return list(dict.fromkeys([*files.names(self.news), *files.names(self.members)]))

    def take(self, name: str) -> None:
        files.make_folder(self.members)
        with contextlib.suppress(FileNotFoundError):
            (self.news / name).replace(self.members / name)


def all_watchers() -> list[WatcherFolder]:
    return [WatcherFolder(watchers() / name) for name in files.names(watchers())]


def own_process() -> Json:
    return lease.holder(os.getpid())
