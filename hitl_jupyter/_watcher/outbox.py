"""Sends the notices that are left in a spool. Each stays on disk until a chat has taken it."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from .._core.model import Notice
from .._desk.worker import ChannelWorker, Outgoing
from .._transports.relay.spool import Spool
from .._util import files, records

_UPDATE_DELAY = 330.0  # a little more than a channel may hold back an update to a notice


class Outbox:
    def __init__(
        self,
        spool: Spool,
        workers: Sequence[ChannelWorker],
        later: Callable[[Callable[[], None]], None],
        say: Callable[[str], None],
        lifetime: float,
    ) -> None:
        """The first worker's channel is the usual one. `later` runs a job on the calling thread."""
        self._spool, self._workers, self._later, self._say = spool, workers, later, say
        self._lifetime = lifetime
        self._under_way: dict[str, tuple[Notice, Outgoing]] = {}
        self._stood_in: dict[str, Notice] = {}  # what the standby channels were given
        self._sent_before: set[str] = set()  # the notices whose next version is an update
        self._remove_at: dict[str, float] = {}  # when each has surely been sent
        files.prune(spool.sending, lifetime)
        for name in files.names(spool.sending):  # left unsent by an earlier process
            self._send(name)

    @property
    def is_busy(self) -> bool:
        """Not for a notice that the chat has refused for good."""
        oldest = time.time() - self._lifetime
        trying = (notice for notice, item in self._under_way.values() if item.refused != notice)
        return any(notice.at > oldest for notice in trying)

    def step(self) -> None:
        for name in files.names(self._spool.notices):
            files.make_folder(self._spool.sending)
            # Moved first, so that an update which is written meanwhile stays for the next look.
            (self._spool.notices / name).replace(self._spool.sending / name)
            self._send(name)
        self._remove_sent(time.monotonic())

    def close(self) -> None:
        self._remove_sent(math.inf)  # a channel sends what it holds when it closes

    def _send(self, name: str) -> None:
        self._remove_at.pop(name, None)
        if (
            notice := records.read(self._spool.sending / name, Notice)
        ) is None or not self._workers:
            files.remove(self._spool.sending / name)
            return
        if earlier := self._under_way.get(name):
            # A card that never went is still news, and no older version may overtake this one.
            is_minor = notice.is_only_update and earlier[0].is_only_update
            notice = replace(notice, is_only_update=is_minor)
            self._workers[0].withdraw(earlier[1])
        done = functools.partial(self._tried, name, notice)
        item = Outgoing(notice, lambda error: self._later(lambda: done(error)), keeps_trying=True)
        self._under_way[name] = notice, item
        self._workers[0].send(item, notice)

    def _tried(self, name: str, notice: Notice, error: str | None) -> None:
        self._say(f"notice: {error or 'sent'}")
        if self._under_way.get(name, (None,))[0] is not notice:
            return
        if error is None:
            del self._under_way[name]
            self._stood_in.pop(name, None)
            is_held = notice.is_paced and name in self._sent_before
            self._remove_at[name] = time.monotonic() + _UPDATE_DELAY * is_held
            self._sent_before.add(name)
        elif self._stood_in.get(name) is not notice:
            self._stood_in[name] = notice
            for worker in self._workers[1:]:
                worker.send(Outgoing(notice, lambda error: None), notice)

    def _remove_sent(self, now: float) -> None:
        for name in [name for name, gone in self._remove_at.items() if gone <= now]:
            del self._remove_at[name]
            files.remove(self._spool.sending / name)
