"""One poller for all of a user's processes, since a second would end the first one's poll.

Whoever holds the lock writes each update to a folder, and every process reads the folder.
"""

import contextlib
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from ..._core.model import Json
from ..._core.protocols import ChannelError
from ..._util import files, records
from ..._util.backoff import Backoff
from .. import spools
from .api import LONG_POLL, Bot

_LOCK_RETRY = 0.25
_BACKOFF = Backoff.doubling(1.0, 15.0)
_KINDS = ["message", "edited_message", "callback_query"]
_BATCH = 100  # the most that one poll brings


@dataclass(frozen=True)
class Fetched:
    at: float
    update: dict[str, Json]


class Updates:
    def __init__(self, bot: Bot, root: Path) -> None:
        self._bot, self._folder = bot, root / files.digest(bot.identity)
        self._spool, self._status = self._folder / "updates", self._folder / "problem.json"
        self._behind = self._folder / "behind.json"  # it exists while more updates are on their way
        self._seen: set[str] = set()
        self._stop: threading.Event | None = None

    def read(self) -> list[Fetched]:
        """The updates not read before. Starts polling if need be."""
        self._start()
        paths = sorted(self._spool.glob("*.json"))
        # Half a backlog could hold a "yes" without the edit that took it back.
        if self._behind.exists() or paths != sorted(self._spool.glob("*.json")):
            return []
        fresh = [_load(path) for path in paths if path.name not in self._seen]
        self._seen = {path.name for path in paths}
        return list(filter(None, fresh))

    def rewind(self) -> None:
        self._seen = set()

    @property
    def problem(self) -> str | None:
        """Why the last poll failed, whichever process made it."""
        problem: str | None = files.read(self._status)
        return problem

    def stop(self) -> None:
        """A poll under way runs to its end, and what it brings is kept for the others."""
        if self._stop is not None:
            self._stop.set()
            self._stop = None
            spools.prune(self._spool)

    def _start(self) -> None:
        if self._stop is not None:
            return
        spools.prepare(self._spool)
        self._stop = stop = threading.Event()
        threading.Thread(target=self._run, args=(stop,), name="hitl-updates", daemon=True).start()

    def _run(self, stop: threading.Event) -> None:
        import filelock

        lock = filelock.FileLock(self._folder / "poller.lock", mode=0o600)
        while not stop.is_set():
            with contextlib.suppress(OSError), lock.acquire(blocking=False):  # or Timeout
                self._poll(stop)
            stop.wait(_LOCK_RETRY)

    def _poll(self, stop: threading.Event) -> None:
        offset, failures = 0, 0
        self._status.unlink(missing_ok=True)
        while not stop.is_set():
            began = time.monotonic()
            try:
                # After a failure, poll without waiting, so that a recovery is noticed at once.
                patience = 0 if failures or self._behind.exists() else LONG_POLL
                updates = self._bot.call(
                    "getUpdates", offset=offset, timeout=patience, allowed_updates=_KINDS
                )
            except ChannelError as error:
                files.write_json(self._status, str(error), sync=False)
                failures += 1
                stop.wait(_BACKOFF.pause(failures, error.after))
                continue
            self._status.unlink(missing_ok=True)
            if updates:
                files.write_json(self._behind, True, sync=False)
            # On disk before the next offset confirms them, so a kill loses none.
            for update in updates:
                offset = update["update_id"] + 1
                if not (path := self._spool / f"{offset:012}.json").exists():
                    records.write(path, Fetched(time.time(), update))
            if len(updates) < _BATCH:
                self._behind.unlink(missing_ok=True)
            spools.prune(self._spool)
            if not (updates or failures):  # some servers ignore the timeout
                stop.wait(max(0.0, began + 0.5 - time.monotonic()))
            failures = 0


def _load(path: Path) -> Fetched | None:
    match records.read(path, Fetched) or files.read(path):
        case Fetched() as fetched:
            return fetched
        case [float(at), dict(update)]:  # from before these files had a version
            return Fetched(at, update)
    return None
