"""The transport "relay": a compute node leaves its questions in the shared folder."""

import time
from dataclasses import replace

from ..._config import Settings
from ..._core.model import Notice, State
from ..._core.protocols import Channel, ChannelError
from ..._util import records
from ..base import BaseTransport
from .spool import Request, Spool

_POLL = 0.5
_LAST_READ = 1.6  # seconds; less than the LAST_CALL that the desk allows


class RelayChannel(Channel):
    name = "relay"
    role = "remote"

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        fix = f"On a node with a network, run: hitl relay --dir {spool.root}"
        self._no_relay = f"no relay is alive. {fix}"
        self._open: dict[str, State] = {}
        self._reported: dict[str, dict[str, str | None]] = {}

    def show(self, state: State) -> None:
        question, last_call = state.question, state.last_call is not None
        request = Request(question.run, state.armed, state.deadline, last_call, not state.is_open)
        try:
            records.write(self._spool.requests / question.id, request)
        except OSError as error:
            raise ChannelError(f"{self._spool.requests}: {error.strerror}", retry=True) from None
        if state.is_open:
            self._open[question.id] = state
        else:
            self._open.pop(question.id, None)
            self._reported.pop(question.id, None)
        if not self._spool.relay():  # also for a settled question, or the log would say "sent"
            raise ChannelError(self._no_relay, retry=state.is_open)

    def known_people(self) -> tuple[str, ...] | None:
        people = (self._spool.relay() or {}).get("people")
        return None if people is None else tuple(people)

    def notify(self, notice: Notice) -> None:
        self._spool.put(replace(notice, key=f"{notice.key} {notice.origin.started_at}"))
        if not self._spool.relay():
            raise ChannelError(self._no_relay)

    def poll(self, final: bool) -> float | None:
        if not self._open:
            return None
        alive, end = bool(self._spool.relay()), time.monotonic() + _LAST_READ
        while final and alive and time.monotonic() < end and not self._is_drained():
            time.sleep(0.05)
        for name in self._open:
            news = self._spool.report(name).deliveries
            news[self.name] = None if alive else self._no_relay
            for channel, error in news.items():
                if self._reported.setdefault(name, {}).get(channel, "") != error:
                    self._reported[name][channel] = error
                    self.sink.report(name, channel, error)
        return _POLL

    def _is_drained(self) -> bool:
        now = self.sink.now()
        due = {n: s.deadline for n, s in self._open.items() if s.deadline and s.deadline <= now}
        return all(self._spool.report(name).drained == deadline for name, deadline in due.items())


class Transport(BaseTransport[Settings]):
    standbys = ()  # the relay has its own
    is_relayed = True

    def channel(self) -> RelayChannel:
        return RelayChannel(Spool(self.settings.run_dir))
