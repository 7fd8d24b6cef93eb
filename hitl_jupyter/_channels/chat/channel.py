"""The base of a transport that sends text and reads a chat. It needs `_send` and `_read`."""

import contextlib
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ..._core import present
from ..._core.model import Notice, Outcome, Question, State
from ..._core.protocols import ChannelError, Sink
from ..edits import Edits, Version
from ..files import digest
from ..notices import Deliver, Notices
from . import text
from .board import LEASE, Board, Note
from .message import Message
from .routing import Router
from .words import say

_KEPT = 200
_LINGER = 30.0  # for a late reply, and for the next question of a loop
_AFTER_FAILURE = 5.0


class Chat(ABC):
    name: str
    role: Literal["remote"] = "remote"
    knows_sender = True
    # People say other things there, so only an option's name counts as a bare reply.
    has_other_talk = False
    is_group = False
    notice_burst = 1
    _chat: str | None = None  # its id, for a transport that learns it only by sending

    def __init__(
        self, folder: Path | None, allowed: tuple[str, ...], redact: Callable[[str], str]
    ) -> None:
        """`folder` is shared by this user's processes that use the same chat."""
        self._board, self._allowed, self._redact = Board(folder), allowed, redact
        self._edits = Edits(folder)
        self._states: dict[str, State] = {}
        self._drawn: dict[str, object] = {}  # for a transport that edits its messages
        self._failures: dict[str, ChannelError] = {}
        self._reported: dict[str, str | None] = {}
        self._problem: str | None = None
        self._notices = Notices(self._open_topic, self.notice_burst)
        self._next_read = self._read_until = 0.0

    @abstractmethod
    def _send(self, words: str) -> str | None:
        """Returns the message's id, where there is one."""

    @abstractmethod
    def _read(self) -> list[Message]:
        """People's messages that are new or edited since the last call, oldest first."""

    def _pause(self, age: float, is_open: bool) -> float:
        """Between reads, by the age of the newest question that awaits a reply."""
        return 1.0 if is_open else 5.0

    def _rest(self) -> None:
        """Stop reading, until `_read` is next called."""
        return

    def _rewind(self, note: Note) -> None:
        """Have `_read` give again what was written since this question, where the chat keeps it."""
        return

    def _is_deleted(self, message: Message) -> bool:
        """For a chat that gives a message even after its writer has taken it back."""
        return False

    def _has_menu(self, question: Question) -> bool:
        return text.has_menu(question)

    def _ask(self, state: State) -> str | None:
        return self._send(self._text_of(state))

    def _update(self, state: State, note: Note) -> None:
        """Called on every change. Each message is a new one, so only an outcome is worth it."""
        if note.told != _news(state):
            self._tell_outcome(state)
            self._board.put(replace(self._board.own[note.question_id], told=_news(state)))

    def _tell_outcome(self, state: State) -> None:
        self._send(self._text_of(state))

    def _respond(self, message: Message, outcome: Outcome) -> None:
        if outcome.kind not in ("accepted", "reviewed", "duplicate"):  # `_update` tells of those
            self._send(text.clip(self._redact(present.printable(outcome.message)), text.LIMIT))

    def _open_topic(self) -> Deliver:
        def deliver(notice: Notice) -> None:
            self._send(self._redact(text.notice(notice)))

        return deliver

    def _follows(self, message: Message, note: Note, named: bool) -> bool:
        """Ids can be foreseen, so even a reply that names a question must be newer than it."""
        return note.sent is not None and message.at >= (note.began if named else note.sent)

    def start(self, sink: Sink) -> None:
        self._sink = sink
        self._router = Router(
            self.name,
            sink,
            self._board,
            self._edits,
            self._states,
            self._follows,
            self._is_deleted,
            self.has_other_talk,
            self.is_group,
        )

    def show(self, state: State) -> None:
        name = state.question.id
        note = self._board.own.get(name) or self._take_over(state)
        try:
            if note is None or note.sent is None:
                self._deliver(state)
            else:
                self._keep(state, note)
                self._update(state, note)
        except ChannelError as error:
            self._failures[name], self._reported[name] = error, None
            raise

    def notify(self, notice: Notice) -> None:
        self._notices.offer(notice, self._sink.now())

    def poll(self, final: bool) -> float | None:
        now, own = time.time(), self._board.own
        watched = [note for note in own.values() if note.watched]
        pause = math.inf
        if watched:
            self._board.renew()
            if final or now >= self._next_read:
                self._listen()
                is_open = any(note.closed is None for note in watched)
                newest = max(note.closed or note.began for note in watched)
                wait = self._pause(now - newest, is_open)
                self._next_read = time.time() + max(wait, _AFTER_FAILURE if self._problem else 0)
            self._report()
            pause = min(self._next_read - time.time(), LEASE / 6)
            for note in watched if now >= self._read_until else ():
                state = self._states[note.question_id]
                if not (state.is_open or state.awaits_review):
                    self._board.put(replace(note, watched=False))
        else:
            self._rest()
        pause = min(pause, self._notices.release(self._sink.now()) - self._sink.now())
        return None if math.isinf(pause) else max(0.0, pause)

    def close(self) -> None:
        for note in list(self._board.own.values()):
            if note.watched:
                self._board.put(replace(note, closed=note.closed or time.time(), watched=False))
        self._rest()
        self._notices.release(self._sink.now(), everything=True)

    def _take_over(self, state: State) -> Note | None:
        """The message that a dead rank, or a relay before its restart, has sent already."""
        note = self._board.notes().get(state.question.id) if state.resumed else None
        if note is None or note.sent is None:
            return None
        self._rewind(note)
        self._edits.forget()
        self._next_read = 0.0
        return replace(note, closed=None if state.is_open else note.closed, watched=True)

    def _deliver(self, state: State) -> None:
        question, decision = state.question, state.decision
        if decision is not None:
            # What a person settled elsewhere is no news. What happened for want of one is.
            if decision.status not in ("provisional", "blocked"):
                raise ChannelError(str(self._failures.get(question.id, "it was never sent")))
        else:
            self._listen()  # what the chat holds already is no answer to this
        note = Note(
            question.id,
            self._allowed,
            question.language,
            time.time(),
            has_menu=self._has_menu(question),
        )
        self._keep(state, note)  # before it is sent, so that no other process takes its reply
        try:
            message_id = self._ask(state)
        except BaseException:
            self._board.put(replace(note, closed=note.began, watched=False))
            raise
        note = replace(note, message_id=message_id, chat=self._chat, told=_news(state))
        self._keep(state, replace(note, sent=time.time()))
        self._next_read = 0.0

    def _keep(self, state: State, note: Note) -> None:
        self._states[note.question_id] = state
        if state.decision is not None and note.closed is None:
            note = replace(note, closed=time.time())
            self._read_until = time.time() + _LINGER
        if self._board.own.get(note.question_id) != note:
            self._board.put(note)
        for name in [name for name, each in self._board.own.items() if not each.watched][:-_KEPT]:
            for known in (
                self._board.own,
                self._states,
                self._drawn,
                self._failures,
                self._reported,
            ):
                known.pop(name, None)

    def _listen(self) -> None:
        try:
            messages, self._problem = self._unread(self._read()), None
        except ChannelError as error:
            self._problem = f"replies cannot be read: {error}"
            return
        notes = self._board.notes() if messages else {}
        # All are handed in before any is answered, since a deadline may be waiting.
        for message, outcome in [(each, self._router.route(each, notes)) for each in messages]:
            if outcome is not None:
                with contextlib.suppress(ChannelError):
                    self._respond(message, outcome)

    def _unread(self, messages: list[Message]) -> list[Message]:
        """The last version of each message, unless it has been read."""
        unread = []
        for message in {message.id: message for message in messages}.values():
            if last := self._edits.last(message.id):
                # A listing may tell only that it is edited, and not how often.
                edit = message.edit and max(message.edit, last.edit + 1)
                message = replace(message, edit=edit, at=last.at)
            words = f"{message.is_for_others} {message.text}"
            if self._edits.read(message.id, Version(message.edit, words, message.at)):
                unread.append(message)
        return unread

    def _trouble(self) -> str | None:
        return say("en", "no_answers") if self.knows_sender and not self._allowed else self._problem

    def _report(self) -> None:
        trouble = self._trouble()
        for name, note in self._board.own.items():
            if note.closed is None and self._reported.get(name) != trouble:
                self._reported[name] = trouble
                self._sink.report(name, self.name, trouble)

    def _text_of(self, state: State) -> str:
        words = text.question(state, self._how(state)) if state.is_open else text.outcome(state)
        return self._redact(state.redact(words))

    def _how(self, state: State) -> list[str]:
        question, language = state.question, state.question.language
        lines = [say(language, "private")] if question.private else []
        if self.knows_sender and not self._allowed:
            return [*lines, say(language, "no_answers")]
        if question.named_only and not self.knows_sender:
            return [*lines, say(language, "no_sender", command=present.command(question))]
        needs_id = question.named_only or (self.has_other_talk and question.takes_text)
        return [
            *lines,
            say(language, "reply_with_id" if needs_id else "reply_or_id", id=question.id),
            say(language, "type_stop" if state.deadline is None else "type_more"),
        ]


def _news(state: State) -> str | None:
    """Changes when there is a new outcome to tell, and is the same in every process."""
    if state.decision is None:
        return None
    review = state.review
    verdict = review and (review.verdict, review.answer and review.answer.label)
    return digest(f"{state.decision.status} {verdict}")
