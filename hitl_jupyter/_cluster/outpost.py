"""The transport "relay": a compute node leaves its questions in the shared folder."""

import hashlib
import time
from dataclasses import asdict
from typing import Literal

from .._core.model import Json, Notice, State
from .._core.protocols import ChannelError, Sink
from .._log import files
from .spool import Spool

_LOOK = 0.5
_LAST_READ = 1.6  # within the last call


class Outpost:
    name = "relay"
    role: Literal["remote"] = "remote"

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._open: dict[str, State] = {}
        self._told: dict[str, dict[str, Json]] = {}

    def start(self, sink: Sink) -> None:
        self._sink = sink

    def show(self, state: State) -> None:
        question, armed = state.question, state.armed
        request = {
            "run": question.run,
            "armed": armed and [armed[0], asdict(armed[1])],
            "deadline": state.deadline,
            "last_call": state.last_call is not None,
            "settled": not state.is_open,
        }
        try:
            files.replace(self._spool.requests / question.id, request)
        except OSError as error:
            raise ChannelError(f"{self._spool.requests}: {error.strerror}", retry=True) from None
        if state.is_open:
            self._open[question.id] = state
        else:
            self._open.pop(question.id, None)
            self._told.pop(question.id, None)
        if not self._spool.relay():  # even once it is settled: a request that waits was not sent
            raise ChannelError(self._nobody, retry=state.is_open)

    def notify(self, notice: Notice) -> None:
        name = hashlib.sha256(f"{notice.origin.started_at} {notice.key}".encode()).hexdigest()[:24]
        files.replace(self._spool.notices / name, asdict(notice))
        if not self._spool.relay():
            raise ChannelError(self._nobody)

    def poll(self, final: bool) -> float | None:
        if not self._open:
            return None
        alive, end = bool(self._spool.relay()), time.monotonic() + _LAST_READ
        while final and alive and time.monotonic() < end and not self._is_drained():
            time.sleep(0.05)
        for name in self._open:
            news = self._report(name).get("deliveries", {}) | {
                self.name: None if alive else self._nobody
            }
            for channel, error in news.items():
                if self._told.setdefault(name, {}).get(channel, "") != error:
                    self._told[name][channel] = error
                    self._sink.report(name, channel, error)
        return _LOOK

    def close(self) -> None:
        """The relay closes the cards."""

    @property
    def _nobody(self) -> str:
        return (
            f"no relay is alive. On a node with a network, run: hitl relay --dir {self._spool.root}"
        )

    def _report(self, name: str) -> Json:
        return files.read(self._spool.reports / name) or {}

    def _is_drained(self) -> bool:
        now = self._sink.now()
        due = (
            name for name, state in self._open.items() if state.deadline and state.deadline <= now
        )
        return all(self._report(name).get("drained") == self._open[name].deadline for name in due)
