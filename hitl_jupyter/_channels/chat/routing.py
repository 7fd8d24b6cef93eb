"""Finds the question that a chat message is for, and hands it in."""

from collections.abc import Callable, Mapping
from concurrent import futures
from dataclasses import dataclass, replace

from ..._core.model import Outcome, Reply, State
from ..._core.protocols import Sink
from ..addressing import stands_out_from_talk
from ..edits import Edits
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
    edits: Edits
    states: Mapping[str, State]
    follows: Follows
    is_deleted: Callable[[Message], bool]
    has_other_talk: bool
    is_group: bool

    def route(self, message: Message, notes: Mapping[str, Note]) -> Outcome | None:
        """What to tell its writer, if the message was this process's to act on."""
        if message.is_for_others and self.is_group:  # ordinary talk, which the bot stays out of
            return None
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
        if _is_allowed(message, ours[0]) and self._is_first(message):
            ids = ", ".join(sorted(n.question_id for n in rivals if n.closed is None)[-8:])
            return Outcome("invalid", say(ours[0].language, "which_id", ids=ids)) if ids else None
        return None

    def _could_answer(self, message: Message, note: Note) -> bool:
        state = self.states.get(note.question_id)
        if state is None or not message.text or not self.follows(message, note, False):
            return False
        if not self.has_other_talk:
            return True
        return stands_out_from_talk(message.text, state.question, note.has_menu)

    def _hand_in(self, message: Message, note: Note, *, named: bool) -> Outcome | None:
        name, allowed = note.question_id, _is_allowed(message, note)
        if not (self.edits.may_serve(message.id, name) and self._is_first(message)):
            return None
        if message.is_for_others:
            return Outcome("invalid", say(note.language, "for_others")) if allowed else None
        if message.is_media:  # once, since an album is a message for each picture
            tells = allowed and self.board.is_first(f"media {name}")
            return Outcome("invalid", say(note.language, "only_text")) if tells else None
        if allowed and self.is_deleted(message):
            return None
        reply = replace(
            message.reply(name, self.channel),
            saw_menu=note.has_menu,
            responder=message.sender,
            allowed=allowed,
            anonymous=message.sender is None,
            named=named,
            caution="repeat",
        )
        outcome = self._hear(reply)
        self.edits.served(message.id, name, outcome)
        if outcome is None or allowed or message.tap:
            return outcome
        # Once for each stranger and question, so that nobody can make the bot chatter.
        return outcome if self.board.is_first(f"{message.sender} {name}") else None

    def _is_first(self, message: Message) -> bool:
        return self.board.is_first(
            f"{message.id} edit {message.edit}" if message.edit else message.id
        )

    def _hear(self, reply: Reply) -> Outcome | None:
        try:
            return self.sink.hear(reply).result(3)
        except futures.TimeoutError:
            return None


def _is_allowed(message: Message, note: Note) -> bool:
    """A transport that cannot know the sender reads only a chat with one person in it."""
    return message.sender is None or message.sender in note.allowed
