"""One channel's worker thread. Whatever the channel does, it does it here and not to the run."""

import contextlib
import functools
import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from .._core.lifecycle import Advised, Delivered, Event
from .._core.model import Advice, Notice, Outcome, Reply, State
from .._core.protocols import Channel, ChannelError

_BACKOFF = (1.0, 2.0, 5.0, 15.0, 30.0, 60.0)
# An open question is retried for as long as it is open. Anything else gets this many tries.
_TRIES = 6


@dataclass(eq=False)
class Errand:
    """The progress of one question, or one notice, on one channel."""

    cargo: State | Notice
    report: Callable[[str | None], None]
    tried: bool = False
    delivered: bool = False
    failures: int = 0
    due: float = 0.0
    refused: object = None  # what the channel last refused for good


class Courier:
    """Also the channel's Sink."""

    def __init__(
        self,
        channel: Channel,
        hear: Callable[[Reply], Future[Outcome]],
        tell: Callable[[str, Event], None],
        now: Callable[[], float],
    ) -> None:
        self.channel = channel
        self._hear, self._tell, self._now = hear, tell, now
        self._changed = threading.Condition()
        self._errands: dict[Errand, None] = {}  # an ordered set
        self._open: dict[str, Errand] = {}
        self._drains: list[Callable[[], None]] = []
        self._next_poll = math.inf
        self._busy = self._closing = self._started = False
        self._thread = threading.Thread(target=self._run, name=f"hitl-{channel.name}", daemon=True)
        self._thread.start()

    def hear(self, reply: Reply) -> Future[Outcome]:
        return self._hear(reply)

    def report(self, question_id: str, channel: str, error: str | None) -> None:
        self._tell(question_id, Delivered(channel, error))

    def advise(self, question_id: str, advice: Advice) -> None:
        self._tell(question_id, Advised(advice))

    def now(self) -> float:
        return self._now()

    def wake(self) -> None:
        with self._changed:
            self._next_poll = 0.0
            self._changed.notify_all()

    def carry(self, errand: Errand, cargo: State | Notice) -> None:
        """Queue the newest version. An older one that has not gone yet never will."""
        with self._changed:
            if _is_open(errand.cargo) and not _is_open(cargo):
                errand.due, errand.failures = 0.0, min(errand.failures, 1)
            errand.cargo = cargo
            self._errands[errand] = None
            self._changed.notify_all()

    def drain(self, done: Callable[[], None]) -> None:
        with self._changed:
            self._drains.append(done)
            self._changed.notify_all()

    def is_done(self, errand: Errand) -> bool:
        with self._changed:
            return not self._busy and errand not in self._errands

    def flush(self, timeout: float) -> None:
        """Wait until all that is due has been tried."""
        with self._changed:
            self._changed.wait_for(lambda: not self._busy and self._due() is None, timeout)

    def close(self) -> None:
        """Finish what is due, then close the channel."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def _run(self) -> None:
        while task := self._next():
            task()
        if self._started:
            with contextlib.suppress(Exception):
                self.channel.close()

    def _due(self) -> Errand | None:
        now = self._now()
        return next((errand for errand in self._errands if errand.due <= now), None)

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            self._busy = False
            self._changed.notify_all()
            while True:
                task: Callable[[], None]
                if errand := self._due():
                    del self._errands[errand]
                    task = functools.partial(self._deliver, errand, errand.cargo)
                elif self._closing:
                    return None
                elif self._drains or self._next_poll <= self._now():
                    task = functools.partial(self._poll, self._drains)
                    self._drains, self._next_poll = [], math.inf
                else:
                    due = min([self._next_poll, *(errand.due for errand in self._errands)])
                    # A timed wait stops during a suspend, so a long one is taken in pieces.
                    self._changed.wait(None if math.isinf(due) else min(due - self._now(), 5.0))
                    continue
                self._busy = True
                return task

    def _deliver(self, errand: Errand, cargo: State | Notice) -> None:
        local = self.channel.role == "local"
        if isinstance(cargo, State):
            if cargo.is_open:
                self._open[cargo.question.id] = errand
            else:
                self._open.pop(cargo.question.id, None)
                if not (local or errand.tried):
                    return
        if errand.refused == _substance(cargo):
            return
        errand.tried = True
        try:
            if not self._started:
                self.channel.start(self)
                self._started = True
            if isinstance(cargo, State):
                self.channel.show(cargo)
            else:
                self.channel.notify(cargo)
        except Exception as error:
            self._failed(errand, cargo, error)
        else:
            if errand.failures or not (local or errand.delivered):
                errand.report(None)
            errand.delivered, errand.failures = True, 0
        self.wake()

    def _failed(self, errand: Errand, cargo: State | Notice, error: Exception) -> None:
        with self._changed:
            errand.failures += 1
            worth_it = _is_open(cargo) or errand.failures < _TRIES
            if isinstance(error, ChannelError) and error.retry and worth_it:
                pause = _BACKOFF[min(errand.failures, len(_BACKOFF)) - 1]
                # The outcome gets one try at once, since the process may be about to end.
                ended = _is_open(cargo) and not _is_open(errand.cargo)
                errand.due = self._now() + max(0.0 if ended else pause, error.after)
                self._errands[errand] = None
            else:
                errand.refused = _substance(cargo)
        errand.report(_describe(error))

    def _poll(self, drains: list[Callable[[], None]]) -> None:
        try:
            pause = self.channel.poll(final=bool(drains)) if self._started else None
        except Exception as error:
            pause = _BACKOFF[-2] if self._open else None
            for errand in self._open.values():
                errand.report(_describe(error))
        with self._changed:
            self._next_poll = min(
                self._next_poll, math.inf if pause is None else self._now() + pause
            )
        for done in drains:
            done()


def _is_open(cargo: State | Notice) -> bool:
    return isinstance(cargo, State) and cargo.is_open


def _substance(cargo: State | Notice) -> object:
    """Reporting a failure changes the state too, and that alone is no reason to try again."""
    if isinstance(cargo, Notice):
        return cargo
    return cargo.deadline, cargo.armed, cargo.decision, cargo.review


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, ChannelError) else f"{type(error).__name__}: {error}"
