"""Reads the chat for typed replies and relayed taps, on events and on a thrifty schedule."""

import contextlib
import math
import queue
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..._core.model import Question, State
from ..._core.protocols import Sink
from ..edits import RECALLED
from . import naming, schedule
from .api import Api
from .audience import Audience
from .errors import ServiceError
from .events import Checker
from .history import LOOK_BACK, History
from .messages import Message
from .register import Posted, Register
from .typed import Hint, Typed, hint_for
from .words import say

_RETRY, _RETRY_HOPELESS = 15.0, 3600.0
# A tap made just before the deadline is still on its way through the other host.
_RELAY_TIME = 0.8


class Wait(NamedTuple):
    """A question that is open or unreviewed."""

    state: State
    posted: Posted
    since: float  # when its card was sent, or it was settled


Awaited = Mapping[str, Wait]


class Reader:
    """The `on_` methods are for the socket's threads, and all else for the channel's worker."""

    def __init__(
        self,
        api: Api,
        sink: Sink,
        audience: Audience,
        register: Register,
        redact: Callable[[str], str],
    ) -> None:
        self.problem: ServiceError | None = None  # why the last read failed
        self._api, self._sink, self._audience, self._register = api, sink, audience, register
        self._typed = Typed(api, sink, audience, register, redact)
        self._checker = Checker(api, sink.now)
        self._events: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._unplaced: dict[str, Message] = {}
        self._threads: dict[str, str] = {}  # by the id of the card at the root
        self._last_read = -math.inf
        self._read_up_to = -math.inf  # on the service's clock
        self._hurried = False

    @property
    def is_blind(self) -> bool:
        """Whether reading will fail until a person acts."""
        return self.problem is not None and not self.problem.retry

    def on_event(self, message: Message) -> None:
        """A reply that names its card is handed in here, since the worker may be in a hung call."""
        if not self._take_named(message) and message.from_user:
            self._events.put(message)
            self._sink.wake()

    def on_recall(self, message_id: str) -> None:
        self._typed.withdraw(message_id)

    def on_connection(self) -> None:
        self._checker.note_connection()

    def hurry(self) -> None:
        """Read at the next chance: something may have been missed."""
        self._hurried = True

    def due(self, awaited: Awaited) -> float:
        if not awaited:
            return math.inf
        times = [self._due(wait) for wait in awaited.values()]
        # Whoever gets a hint may mend the message, and no event tells of an edit.
        if (hinted := self._typed.last_hint) > -math.inf:
            last = max(self._last_read, hinted)
            times.append(last + schedule.pause_while_unreviewed(last - hinted))
        if self.problem is None or self._last_read < max(wait.since for wait in awaited.values()):
            return min(times)
        pause = max(_RETRY, self.problem.after) if self.problem.retry else _RETRY_HOPELESS
        return max(self._last_read + pause, min(times) if self.is_blind else 0.0)

    def poll(self, awaited: Awaited, final: bool) -> None:
        self._sort_events(awaited)
        hurried, self._hurried = self._hurried and not self.is_blind, False
        if not awaited or not (final or hurried or self._sink.now() >= self.due(awaited)):
            self._typed.send(self._unverified(awaited) if self.is_blind else [])
            return
        hints, history = self._read(awaited)
        if final and history is not None and self._others_listen(history):
            time.sleep(_RELAY_TIME)
            hints += self._read(awaited)[0]
        # Last, so that a slow hint keeps no answer from its deadline.
        self._typed.send(hints)

    def _due(self, wait: Wait) -> float:
        last = max(self._last_read, wait.since)
        pause = schedule.pause_while_open if wait.state.is_open else schedule.pause_while_unreviewed
        return last + pause(last - wait.since)

    def _take_named(self, message: Message) -> bool:
        """Deal with an event's message if it names a card, and say whether it does."""
        named = naming.named(message, self._register)
        if named is None:
            return False
        posted, reply = named
        if message.from_user and reply.allowed:  # a stranger's is not worth a call
            try:
                message = self._checker.current(message)
            except ServiceError as error:
                if not error.retry:
                    self._typed.send(hint_for(message, say(posted.language, "unchecked")))
                named = None
            else:
                named = naming.named(message, self._register)
        if named is None:  # the listing will tell what has become of it
            self.hurry()
            self._sink.wake()
        else:
            self._typed.send(self._typed.take(message, *named))
        return True

    def _sort_events(self, awaited: Awaited) -> None:
        """Keep the events that only a look at the chat can place. Group talk is not worth one."""
        chats = {wait.posted.chat_id for wait in awaited.values()}
        while not self._events.empty():
            message = self._events.get()
            if self._take_named(message):  # it had overtaken its card
                continue
            if message.chat_id in chats and (
                self._typed.may_be_bare(message, _open(awaited))
                or (message.sender in self._audience.allowed and self._may_name(message))
            ):
                self._unplaced[message.id] = message
                self._hurried = True

    def _may_name(self, message: Message) -> bool:
        return bool(naming.leading_id(message) or self._register.by_message(message.root_id))

    def _read(self, awaited: Awaited) -> tuple[list[Hint], History | None]:
        self._last_read = self._sink.now()
        cards = [wait.posted for wait in awaited.values()]
        oldest = min(posted.created for posted in cards)
        hints: list[Hint] = []
        try:
            history = History(self._api, cards[-1].chat_id, oldest - LOOK_BACK, cards[-1].app_id)
            history.read_back_to(max(oldest, self._read_up_to))
            self._follow_threads(history, cards)
            listed = history.messages
            for message in [*listed, *self._unlisted(history)]:
                if message.edit == RECALLED:
                    self._typed.withdraw(message.id)
                elif not self._typed.is_done(message, history):
                    hints += self._consider(message, history, awaited)
        except ServiceError as error:
            self.problem = error
            return hints + (self._unverified(awaited) if self.is_blind else []), None
        self.problem = None
        self._unplaced.clear()
        self._read_up_to = max([self._read_up_to, *(message.created for message in listed)])
        return hints, history

    def _unlisted(self, history: History) -> list[Message]:
        found = []
        for message in self._unplaced.values():
            if history.get(message.id) is None:
                with contextlib.suppress(ServiceError):
                    found.append(self._checker.current(message))
        return found

    def _follow_threads(self, history: History, cards: list[Posted]) -> None:
        threads = {}
        for posted in cards:
            listed = history.get(posted.message_id)
            if thread := (listed and listed.thread_id) or self._threads.get(posted.message_id):
                threads[posted.message_id] = thread
        self._threads = threads
        heard_in = (m.thread_id for m in self._unplaced.values() if m.is_in_thread)
        for thread in {*threads.values(), *heard_in}:
            history.read_thread(thread)

    def _consider(self, message: Message, history: History, awaited: Awaited) -> list[Hint]:
        came_here = message.id in self._unplaced
        if named := naming.named(message, self._register, history):
            posted, reply = named
            card = history.get(posted.message_id)
            # Other processes read for themselves, but a provisional card may outlive its own.
            # Whatever came before that card's last change, its owner has dealt with.
            left = card if card and card.card == (posted.question_id, "provisional") else None
            orphan = left is not None and message.written >= left.updated
            ours = self._register.is_own(posted.question_id)
            return self._typed.take(message, posted, reply) if ours or orphan or came_here else []
        language = _language(awaited)
        if naming.leading_id(message):
            return self._typed.take_stray(message, history, language) if came_here else []
        asked = [each for each in _open(awaited) if each[1].created <= message.created]
        if (asked or came_here) and self._typed.may_be_bare(message, asked):
            return self._typed.take_bare(message, history, language)
        return []

    def _unverified(self, awaited: Awaited) -> list[Hint]:
        """With no listing, nobody can tell that a bare reply has only one question to go to."""
        unplaced, self._unplaced = self._unplaced.values(), {}
        bare = [m for m in unplaced if not m.parent_id and not naming.leading_id(m)]
        return [h for m in bare for h in self._typed.take_bare(m, None, _language(awaited))]

    def _others_listen(self, history: History) -> bool:
        live = (m.card[0] for m in history.messages if m.card and m.card[1] != "closed")
        return any(self._register.by_question(name) is None for name in live)


def _open(awaited: Awaited) -> list[tuple[Question, Posted]]:
    return [(wait.state.question, wait.posted) for wait in awaited.values() if wait.state.is_open]


def _language(awaited: Awaited) -> str:
    return next((wait.state.question.language for wait in awaited.values()), "en")
