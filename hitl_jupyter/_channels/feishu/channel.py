"""The app as a channel: it sends cards, keeps them true, and listens while an answer can come."""

import contextlib
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ..._core.model import Json, Notice, State
from ..._core.protocols import Sink
from ..http import TIMEOUT
from ..notices import Deliver, Notices
from . import messages, schedule, taps
from .aftermath import Aftermath
from .api import Api, Credentials
from .asking import Asking
from .audience import Audience, seal
from .cards import Reach, notice_card
from .errors import ServiceError
from .events import CARD_CALLBACK, MESSAGE_EVENT, RECALL_EVENT
from .listener import Listener
from .post import Post
from .presses import Presses
from .reader import Awaited, Reader, Wait
from .register import Register
from .words import say

_CARD_LASTS = 14 * 86400
_KEPT = 200
_CONNECTING = 1.5  # how long a card waits for the connection that its buttons need
_LINGER = 5.0  # for a double tap, and for the next question of a loop
_REDRAW = 15.0
_NOTICE_BURST = 10


class Feishu:
    """`folder` is shared by this user's processes on this host."""

    name = taps.CHANNEL
    role: Literal["remote"] = "remote"

    def __init__(
        self,
        credentials: Credentials,
        audience: Audience,
        folder: Path,
        redact: Callable[[str], str],
        timeout: float = TIMEOUT,
    ) -> None:
        self._api = Api(credentials, lambda: self._sink.now(), timeout)
        self._audience, self._register, self._redact = audience, Register(folder), redact
        self._askings: OrderedDict[str, Asking] = OrderedDict()
        self._notices = Notices(self._open_topic, _NOTICE_BURST)
        self._listener: Listener | None = None
        self._connections = 0  # of the listener's, those that the reader has caught up with
        self._listen_until = 0.0

    def start(self, sink: Sink) -> None:
        self._sink = sink
        self._presses = Presses(self._api, sink, self._register, self._redact)
        self._reader = Reader(self._api, sink, self._audience, self._register, self._redact)

    def show(self, state: State) -> None:
        asking = self._askings.get(state.question.id) or self._begin(state)
        asking.update(state, self._sink.now())
        self._listen_until = self._sink.now() + _LINGER
        if asking.is_awaited and self._listener is None:
            self._listen()
        if asking.failure is not None:
            asking.reported = None  # the desk will tell of this try instead
        asking.show(self._reach(), self._sink.now())

    def notify(self, notice: Notice) -> None:
        self._notices.offer(notice, self._sink.now())

    def poll(self, final: bool) -> float | None:
        awaited = self._awaited()
        if self._listener and self._listener.connections != self._connections:
            self._connections = self._listener.connections
            self._reader.hurry()
        self._reader.poll(awaited, final)
        now = self._sink.now()
        due = min(
            self._keep_true(awaited, now),
            self._reader.due(awaited),
            self._notices.release(now),
            self._hang_up_if_idle(now),
        )
        return None if math.isinf(due) else max(0.0, due - self._sink.now())

    def close(self) -> None:
        awaited, now = self._awaited(), self._sink.now()
        for name in reversed(list(awaited)):
            with contextlib.suppress(ServiceError):
                self._askings[name].show(Reach("gone"), now)
        self._notices.release(now, everything=True)
        if self._listener is not None:
            self._listener.stop(1.0)
        if any(now - wait.since > schedule.QUICK for wait in awaited.values()):
            self._reader.hurry()  # for a review that another host has relayed
            self._reader.poll(awaited, final=False)
        self._api.close()

    def archive(self) -> Aftermath:
        api = Api(self._api.credentials, time.time, TIMEOUT)
        return Aftermath(api, self._audience, self._register, self._redact)

    def _begin(self, state: State) -> Asking:
        asking = Asking(state, self._api, self._audience, self._register, self._redact)
        self._askings[state.question.id] = asking
        settled = [name for name, each in self._askings.items() if not each.state.is_open]
        # Finished ones go first: an unreviewed card still has buttons to remove.
        for name in sorted(settled, key=lambda n: self._askings[n].is_awaited)[:-_KEPT]:
            del self._askings[name]
        if self._listener is not None and self._listener.gave_up:
            self._listener = None  # its cause may have been fixed since
        return asking

    def _listen(self) -> None:
        self._listener = Listener(self._api, self._on_push, self._on_connection)
        self._listener.tried.wait(_CONNECTING)
        self._connections = self._listener.connections

    def _on_connection(self) -> None:
        self._reader.on_connection()
        self._sink.wake()

    def _on_push(self, push: dict[str, Json], ack: Callable[[Json], None]) -> None:
        kind = push.get("header", {}).get("event_type")
        if kind == CARD_CALLBACK:
            ack(self._presses.respond(push))
        elif kind == MESSAGE_EVENT:
            ack(None)
            self._reader.on_event(messages.from_event(push["event"]))
        elif kind == RECALL_EVENT:
            self._reader.on_recall(push["event"]["message_id"])

    def _awaited(self) -> Awaited:
        now = self._sink.now()
        return {
            name: Wait(asking.state, asking.posted, asking.since)
            for name, asking in self._askings.items()
            if asking.posted and asking.is_awaited
            if asking.state.is_open or now - asking.since < _CARD_LASTS
        }

    def _reach(self) -> Reach:
        if not self._audience.allowed:
            return Reach("no_allowlist")
        if self._listener is None or self._listener.problem is None:
            who, is_group = seal(self._audience.allowed), self._audience.is_group
            return Reach("buttons", who, not self._reader.is_blind, is_group)
        return Reach("deaf" if self._reader.is_blind else "typed")

    def _trouble(self) -> str | None:
        if not self._audience.allowed:
            return say("en", "no_allowlist")
        problems = []
        if self._listener is not None and self._listener.problem:
            problems.append(f"the card's buttons are off: {self._listener.problem}")
        if self._reader.problem is not None:
            problems.append(f"the chat cannot be read for replies: {self._reader.problem}")
        return "; ".join(problems) or None

    def _keep_true(self, awaited: Awaited, now: float) -> float:
        """Tell card and dialog how answers can arrive now. Returns when to try again."""
        reach, trouble, due = self._reach(), self._trouble(), math.inf
        for name in awaited:
            asking = self._askings[name]
            if asking.reach != reach and (asking.failure is None or asking.failure.retry):
                try:
                    asking.show(reach, now)
                except ServiceError as error:
                    due = now + max(_REDRAW, error.after) if error.retry else due
            if asking.state.is_open and asking.reported != trouble:
                asking.reported = trouble
                self._sink.report(name, self.name, trouble)
        return due

    def _hang_up_if_idle(self, now: float) -> float:
        """An idle connection would draw taps away from the processes that wait for them."""
        failures = [each.failure for each in self._askings.values() if each.state.is_open]
        retrying = any(failure and failure.retry for failure in failures)
        if self._listener is None or retrying or self._awaited():
            return math.inf
        if now < self._listen_until:
            return self._listen_until
        listener, self._listener = self._listener, None
        listener.stop(3.0)
        return math.inf

    def _open_topic(self) -> Deliver:
        post = Post(self._api, self._audience)

        def deliver(notice: Notice) -> None:
            nonlocal post
            post.start_afresh()
            post.upload(notice.context)
            try:
                post.show(lambda detail, keys: notice_card(notice, self._redact, detail, keys))
            except ServiceError as error:
                if error.kind != "gone" or post.message is None:
                    raise
                post = Post(self._api, self._audience)
                deliver(notice)

        return deliver
