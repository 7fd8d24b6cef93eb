"""One thread for each channel, so that a slow or broken channel cannot hold up the run."""

import contextlib
import functools
import logging
import math
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass

from .._core.lifecycle import Advised, Delivered, Event
from .._core.model import Advice, Command, Notice, Outcome, Reply, State
from .._core.protocols import Channel, ChannelError
from .._util.backoff import Backoff
from .commands import Commands

_log = logging.getLogger("hitl_jupyter")
_BACKOFF = Backoff((1.0, 2.0, 5.0, 15.0, 30.0, 60.0))
_POLL_RETRY = 30.0
# An open question is retried for as long as it is open. Anything else gets this many tries.
_TRIES = 6


@dataclass(eq=False)
class Outgoing:
    """One question or notice on one channel, and how its delivery is going."""

    content: State | Notice
    report: Callable[[str | None], None]  # is given each error, or None for a success
    tried: bool = False
    keeps_trying: bool = False  # as for an open question
    delivered: bool = False
    failures: int = 0
    due: float = 0.0
    refused: object = None  # the last content that failed and will not be retried


class ChannelWorker:
    """Makes every call to one channel, retries its failures, and is its Sink."""

    def __init__(
        self,
        channel: Channel,
        hear: Callable[[Reply], Future[Outcome]],
        tell: Callable[[str, Event], None],
        now: Callable[[], float],
        commands: Commands,
    ) -> None:
        self.channel = channel
        self.hear, self.now, self._tell, self._commands = hear, now, tell, commands
        self._changed = threading.Condition()
        self._queue: dict[Outgoing, None] = {}  # an ordered set
        self._open: dict[str, Outgoing] = {}
        self._drains: list[Callable[[], None]] = []
        self._next_poll = math.inf
        self._busy = self._closing = self._started = self._poll_failed = False
        self._thread = threading.Thread(target=self._run, name=f"hitl-{channel.name}", daemon=True)
        self._thread.start()

    def commands(self) -> frozenset[str]:
        return self._commands.names(self.channel)

    def commands_since(self) -> float | None:
        return self._commands.since

    def command(self, command: Command) -> Future[Outcome]:
        return self._commands.submit(self.channel, command)

    def report(self, question_id: str, channel: str, error: str | None) -> None:
        self._tell(question_id, Delivered(channel, error))

    def advise(self, question_id: str, advice: Advice) -> None:
        self._tell(question_id, Advised(advice))

    def wake(self) -> None:
        with self._changed:
            self._next_poll = 0.0
            self._changed.notify_all()

    def send(self, item: Outgoing, content: State | Notice) -> None:
        """Queue this version, in place of any older one that has not been sent yet."""
        with self._changed:
            if _is_open(item.content) and not _is_open(content):
                item.due, item.failures = 0.0, min(item.failures, 1)
            item.content = content
            self._queue[item] = None
            self._changed.notify_all()

    def withdraw(self, item: Outgoing) -> None:
        """Try it no more."""
        with self._changed:
            item.keeps_trying, item.failures = False, _TRIES
            self._queue.pop(item, None)

    def drain(self, done: Callable[[], None]) -> None:
        """Have the channel read its replies one last time, then call `done`."""
        with self._changed:
            self._drains.append(done)
            self._changed.notify_all()

    def is_done(self, item: Outgoing) -> bool:
        with self._changed:
            return not self._busy and item not in self._queue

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

    def _due(self) -> Outgoing | None:
        now = self.now()
        return next((item for item in self._queue if item.due <= now), None)

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            self._busy = False
            self._changed.notify_all()
            while True:
                task: Callable[[], None]
                if item := self._due():
                    del self._queue[item]
                    task = functools.partial(self._deliver, item, item.content)
                elif self._closing:
                    return None
                elif self._drains or self._next_poll <= self.now():
                    task = functools.partial(self._poll, self._drains)
                    self._drains, self._next_poll = [], math.inf
                else:
                    due = min([self._next_poll, *(item.due for item in self._queue)])
                    # A timed wait stops during a suspend, so a long one is taken in pieces.
                    self._changed.wait(None if math.isinf(due) else min(due - self.now(), 5.0))
                    continue
                self._busy = True
                return task

    def _start(self) -> None:
        if not self._started:
            self.channel.start(self)
            self._started = True

    def _deliver(self, item: Outgoing, content: State | Notice) -> None:
        local = self.channel.role == "local"
        if isinstance(content, State):
            if content.is_open:
                self._open[content.question.id] = item
            else:
                self._open.pop(content.question.id, None)
                if not (local or item.tried or content.question.ends_series):
                    return
        if item.refused == _significant_part(content):
            return
        item.tried = True
        try:
            self._start()
            if isinstance(content, State):
                self.channel.show(content)
            else:
                self.channel.notify(content)
        except Exception as error:
            self._failed(item, content, error)
        else:
            if item.failures or not (local or item.delivered):
                item.report(None)
            item.delivered, item.failures = True, 0
        self.wake()

    def _failed(self, item: Outgoing, content: State | Notice, error: Exception) -> None:
        with self._changed:
            item.failures += 1
            worth_it = _is_open(content) or item.keeps_trying or item.failures < _TRIES
            if isinstance(error, ChannelError) and error.retry and worth_it:
                # The outcome gets one try at once, since the process may be about to end.
                ended = _is_open(content) and not _is_open(item.content)
                pause = error.after if ended else _BACKOFF.pause(item.failures, error.after)
                item.due = self.now() + pause
                self._queue[item] = None
            else:
                item.refused = _significant_part(content)
        item.report(_describe(error))

    def _poll(self, drains: list[Callable[[], None]]) -> None:
        try:
            if self.commands():
                self._start()
            pause = self.channel.poll(final=bool(drains)) if self._started else None
            self._poll_failed = False
        except Exception as error:
            pause = _POLL_RETRY if self._open or self.commands() else None
            if self.commands() and not self._poll_failed:
                # Only our own messages are known to hold no secret.
                cause = error if isinstance(error, ChannelError) else type(error).__name__
                _log.warning("hitl: commands cannot be heard: %s", cause)
            self._poll_failed = True
            for item in self._open.values():
                item.report(_describe(error))
        if pause is not None:
            with self._changed:
                self._next_poll = min(self._next_poll, self.now() + pause)
        for done in drains:
            done()


def should_send(channel: Channel, remote_errors: Collection[str | None]) -> bool:
    """A standby channel is used only once every try on a remote one has ended in an error."""
    return channel.role != "standby" or (bool(remote_errors) and all(remote_errors))


def _is_open(content: State | Notice) -> bool:
    return isinstance(content, State) and content.is_open


def _significant_part(content: State | Notice) -> object:
    """What must change to justify another try. Recording a failure changes only the rest."""
    if isinstance(content, Notice):
        return content
    return content.deadline, content.armed, content.decision, content.review


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, ChannelError) else f"{type(error).__name__}: {error}"
