"""Finds the question that a chat message is for, and hands it in."""

from collections.abc import Callable, Mapping
from concurrent import futures
from dataclasses import dataclass, replace

from ..._core import replies
from ..._core.model import Outcome, Reply, State
from ..._core.protocols import Sink
from .board import Board, Note
from .message import Message
from .words import say

# Whether a message was written after a question went out. The flag is whether it names it.
Follows = Callable[[Message, Note, bool], bool]


@dataclass
class Router:
    channel: str
    sink: Sink
    board: Board
    states: Mapping[str, State]
    follows: Follows
    has_other_talk: bool

    def route(self, message: Message, notes: Mapping[str, Note]) -> Outcome | None:
        """What to tell its writer, if the message was this process's to act on."""
        if name := message.question_id:
            note = notes.get(name)
        elif message.quoted:
            note = next((n for n in notes.values() if n.message_id == message.quoted), None)
        else:
            return self._route_bare(message, notes)
        if note is None or not self.follows(message, note, True):
            return None
        if note.watched and note.question_id not in self.board.own:
            return None
        return self._hand_in(message, note, named=True)

    def _route_bare(self, message: Message, notes: Mapping[str, Note]) -> Outcome | None:
        # A question that closed after the message was written may be the one that it meant.
        rivals = [n for n in notes.values() if n.closed is None or n.closed > message.at]
        ours = [n for n in rivals if self._could_answer(message, n)]
        if not ours:
            return None
        if len(rivals) == 1:
            return self._hand_in(message, ours[0], named=False)
        if _is_allowed(message, ours[0]) and self.board.is_first(message.id):
            ids = ", ".join(sorted(n.question_id for n in rivals if n.closed is None)[-8:])
            return Outcome("invalid", say(ours[0].language, "which_id", ids=ids)) if ids else None
        return None

    def _could_answer(self, message: Message, note: Note) -> bool:
        state = self.states.get(note.question_id)
        if state is None or not message.text or not self.follows(message, note, False):
            return False
        if not self.has_other_talk or message.is_command:
            return True
        return replies.match(state.question, message.text) is not None

    def _hand_in(self, message: Message, note: Note, *, named: bool) -> Outcome | None:
        if not self.board.is_first(message.id):
            return None
        reply = message.reply(note.question_id, self.channel)
        reply = replace(
            reply,
            responder=message.sender,
            allowed=_is_allowed(message, note),
            anonymous=message.sender is None,
            named=named,
            id=f"{self.channel} {message.id}",
            caution="repeat",
        )
        outcome = self._hear(reply)
        if outcome is None or reply.allowed or message.tap:
            return outcome
        # Once for each stranger and question, so that nobody can make the bot chatter.
        return outcome if self.board.is_first(f"{message.sender} {note.question_id}") else None

    def _hear(self, reply: Reply) -> Outcome | None:
        try:
            return self.sink.hear(reply).result(3)
        except futures.TimeoutError:
            return None


def _is_allowed(message: Message, note: Note) -> bool:
    """A transport that cannot know the sender reads only a chat with one person in it."""
    return message.sender is None or message.sender in note.allowed
