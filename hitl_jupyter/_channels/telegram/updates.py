"""One poller for all of a user's processes, since a second would end the first one's poll.

Whoever holds the lock writes each update to a folder, and every process reads the folder.
"""

import contextlib
import json
import threading
import time
from pathlib import Path

from ..._core.model import Json
from ..._core.protocols import ChannelError
from .. import files
from .api import LONG_POLL, Bot

_KEPT = 600.0  # an update may hold a typed secret, so it stays only until all have read it
_LOCK_RETRY = 0.25
_KINDS = ["message", "edited_message", "callback_query"]
_BATCH = 100  # the most that one poll brings


class Updates:
    def __init__(self, bot: Bot, root: Path) -> None:
        self._bot, self._folder = bot, root / files.digest(bot.identity)
        self._spool, self._status = self._folder / "updates", self._folder / "problem.json"
        self._behind = self._folder / "behind.json"  # it exists while more updates are on their way
        self._seen: set[str] = set()
        self._stop: threading.Event | None = None

    def read(self) -> list[tuple[float, dict[str, Json]]]:
        """The updates not read before, each with when it came. Starts polling if need be."""
        self._start()
        paths = sorted(self._spool.glob("*.json"))
        # Half a backlog could hold a "yes" without the edit that took it back.
        if self._behind.exists() or paths != sorted(self._spool.glob("*.json")):
            return []
        fresh = []
        for path in paths:
            if path.name not in self._seen:
                with contextlib.suppress(OSError, ValueError):
                    at, update = json.loads(path.read_text())
                    fresh.append((at, update))
        self._seen = {path.name for path in paths}
        return fresh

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
            files.prune(self._spool, _KEPT)

    def _start(self) -> None:
        if self._stop is not None:
            return
        try:
            files.make_folder(self._spool)
        except OSError as error:
            raise ChannelError(
                f"{self._folder} cannot be written ({error.strerror}). Set XDG_STATE_HOME"
            ) from None
        files.prune(self._spool, _KEPT)
        self._stop = stop = threading.Event()
        threading.Thread(target=self._run, args=(stop,), name="hitl-updates", daemon=True).start()

    def _run(self, stop: threading.Event) -> None:
        import filelock

        lock = filelock.FileLock(self._folder / "poller.lock", mode=0o600)
        while not stop.is_set():
            with contextlib.suppress(OSError), lock.acquire(blocking=False):  # Timeout is one
                self._poll(stop)
            stop.wait(_LOCK_RETRY)

    def _poll(self, stop: threading.Event) -> None:
        offset, failures = 0, 0
        self._status.unlink(missing_ok=True)
        while not stop.is_set():
            began = time.monotonic()
            try:
                # After a failure a quick poll comes first, so that its end is soon known.
                patience = 0 if failures or self._behind.exists() else LONG_POLL
                updates = self._bot.call(
                    "getUpdates", offset=offset, timeout=patience, allowed_updates=_KINDS
                )
            except ChannelError as error:
                files.write(self._status, str(error))
                stop.wait(max(error.after, min(2.0**failures, 15.0)))
                failures = min(failures + 1, 10)
                continue
            self._status.unlink(missing_ok=True)
            if updates:
                files.write(self._behind, True)
            # On disk before the next offset confirms them, so a kill loses none.
            for update in updates:
                offset = update["update_id"] + 1
                if not (path := self._spool / f"{offset:012}.json").exists():
                    files.write(path, [time.time(), update])
            if len(updates) < _BATCH:
                self._behind.unlink(missing_ok=True)
            files.prune(self._spool, _KEPT)
            if not (updates or failures):  # some servers ignore the timeout
                stop.wait(max(0.0, began + 0.5 - time.monotonic()))
            failures = 0
