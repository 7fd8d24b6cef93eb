"""Finds what a chat message is for, checks who wrote it, and hands it in."""

import contextlib
import math
from concurrent import futures
from dataclasses import replace

from ..._core.model import Outcome, Reply
from ..._core.protocols import ChannelError
from ..addressing import stands_out_from_talk
from .commands import Commands
from .message import Message, Response
from .seen import Seen
from .sent import ChatQuestion, SentQuestion
from .source import Source
from .words import say

# After any other outcome nothing has happened, so an edit may point the message elsewhere.
_EFFECTS = ("accepted", "reviewed", "extended", "armed", "forwarded")


class Router:
    """The receiving half of the engine. Any thread may use it, except for `read`."""

    def __init__(self, chat: Source) -> None:
        self._chat, self._seen = chat, Seen(chat.folder)
        self.commands = Commands(chat, self._seen)
        self.questions: dict[str, ChatQuestion] = {}
        self.last_read = -math.inf
        self.read_error: ChannelError | None = None  # why the last read failed

    @property
    def watched(self) -> list[ChatQuestion]:
        """The questions for which the chat is being read."""
        return [question for question in list(self.questions.values()) if question.is_watched]

    @property
    def is_listening(self) -> bool:
        return bool(self.watched or self.commands.serving_since)

    def read(self, final: bool = False) -> None:
        responses = []
        try:
            for message in self._chat.messages(final):
                responses.append(self._route(message))
            self.read_error = None
        except ChannelError as error:
            self.read_error = error
        self.last_read = self._chat.sink.now()
        # Only now, so that a slow response cannot make a later reply miss its deadline.
        for response in responses:
            self.respond(response)

    def hear(self, message: Message) -> Outcome | None:
        """Act on a message now, and respond to it. For a chat that pushes its messages."""
        self.respond(response := self._route(message))
        return response.outcome if response else None

    def respond(self, response: Response | None) -> None:
        if response is not None:
            with contextlib.suppress(ChannelError):  # the question's message says how things stand
                self._chat.respond(response)

    def wants(self, message: Message) -> bool:
        """Whether `hear` might act on it, for a chat where learning more of it costs a call."""
        unread = self._seen.unread(message)
        return unread is not None and (self.commands.is_one(unread) or self._is_for_us(unread))

    def is_command(self, message: Message) -> bool:
        """Whether it is a command that is served on this host, whichever questions are open."""
        return self.commands.is_one(message, questions_are_open=True)

    def question_of(self, message: Message) -> SentQuestion | None:
        """The question that it names, if this host sent that before the message was written."""
        name, sent = message.question_id, self._chat.sent
        found = sent.by_question(name) if name else sent.by_message(message.quoted)
        return found if self._follows(message, found) else None

    def reply_of(self, message: Message, question: SentQuestion) -> Reply | None:
        """What it says to that question, or None if it has had an effect on something else."""
        if not self._seen.may_serve(message.id, question.question_id):
            return None
        return replace(
            message.reply(question.question_id, self._chat.name, self._chat.id_prefix),
            saw_menu=question.has_menu,
            responder=message.sender,
            responder_name=message.sender_name,
            allowed=self._chat.is_allowed(message, question.allowed),
            anonymous=message.sender is None,
            named=not message.is_bare,
            caution="repeat",
        )

    def _is_for_us(self, message: Message) -> bool:
        """Whether it may be a reply that this process should hand in, or give a hint on."""
        if message.is_bare:
            is_for_the_bot = message.is_pushed and message.text and not self._chat.has_other_talk
            return bool(is_for_the_bot) or any(self._may_answer(message, q) for q in self.watched)
        if message.button is not None and message.tap is None:  # not one of our buttons
            return False
        if (question := self.question_of(message)) is None:
            return message.is_pushed and message.leading_id is not None
        # A listing also shows the replies that an ended run did read. Such a chat must pick out
        # the unread ones itself, and mark them with `is_pushed`.
        lacks_an_owner = not (question.watched or self._chat.has_listing)
        return question.question_id in self.questions or message.is_pushed or lacks_an_owner

    def _may_answer(self, message: Message, question: ChatQuestion) -> bool:
        """Whether a bare message could be meant for this question."""
        chat, record = self._chat, question.record
        was_open = record.closed is None or (record.closed > message.at and not chat.has_listing)
        if not (was_open and message.text and self._follows(message, record)):
            return False
        asked = question.state.question
        return not chat.has_other_talk or stands_out_from_talk(message.text, asked, record.has_menu)

    def _follows(self, message: Message, question: SentQuestion | None) -> bool:
        if question is None or question.sent is None:
            return False
        return self._chat.follows(message, question)

    def _route(self, given: Message) -> Response | None:
        message = self._seen.unread(given, take=True) if self.wants(given) else None
        if message is None or (message.is_for_others and self._chat.is_group):
            return None
        if self.commands.is_one(message) and (
            self.is_command(message) or not self._open_questions(message)
        ):
            return self.commands.run(message)
        if not self._is_for_us(message):
            return None
        if message.is_bare:
            return self._route_bare(message)
        if question := self.question_of(message):
            return self._hand_in(message, question)
        return self._hint(message, say(self._chat.language, "unknown"))

    def _route_bare(self, message: Message) -> Response | None:
        chat = self._chat
        # This host's files cannot stand in for a listing, which also shows other hosts' questions.
        is_unlisted = chat.has_listing and message.open_questions is None
        # A question that closed after the message was written may be the one that it meant.
        rivals = {} if is_unlisted else self._open_questions(message)
        if len(rivals) != 1:
            words = chat.ask_which([name for name, is_open in rivals.items() if is_open][-8:])
            return self._hint(message, words) if words and (rivals or self.watched) else None
        ((name, is_open),) = rivals.items()
        # A listing gives a message again, and this one may be the answer that closed the question.
        if chat.has_listing and not is_open:
            return None
        question = chat.sent.by_question(name)
        if question is None or not self._follows(message, question):
            return None
        return self._hand_in(message, question)

    def _open_questions(self, message: Message) -> dict[str, bool]:
        if message.open_questions is None:
            return self._chat.sent.open_at(self._chat.target, message.at)
        return message.open_questions

    def _hand_in(self, message: Message, question: SentQuestion) -> Response | None:
        name, language = question.question_id, question.language
        reply = self.reply_of(message, question)
        if reply is None or not self._claim(message):
            return None
        if message.is_for_others:
            hint = Outcome("invalid", say(language, "for_others"))
            return Response(message, hint) if reply.allowed else None
        if message.is_media:  # once, since an album is a message for each picture
            hint = Outcome("invalid", say(language, "only_text"))
            return self._once(message, hint, f"media {name}") if reply.allowed else None
        if reply.allowed and self._chat.is_deleted(message):
            return None
        try:
            outcome = self._chat.sink.hear(reply).result(3)
        except futures.TimeoutError:
            self._seen.mark_served(message.id, name)  # it may yet take effect
            return None
        if outcome.kind in _EFFECTS:
            self._seen.mark_served(message.id, name)
        if message.button is not None:  # the phone waits for a word on every tap
            return Response(message, outcome)
        if not self._chat.tells(message, outcome):
            return None
        if reply.allowed:
            return Response(message, outcome)
        # Once for each stranger and question, so that nobody can make the bot chatter.
        return self._once(message, outcome, f"{message.sender} {name}")

    def _hint(self, message: Message, words: str) -> Response | None:
        chat = self._chat
        if not (chat.is_allowed(message, chat.allowed) and self._claim(message)):
            return None
        words = say(chat.language, "for_others") if message.is_for_others else words
        return Response(message, Outcome("invalid", words))

    def _once(self, message: Message, outcome: Outcome, key: str) -> Response | None:
        return Response(message, outcome, key) if self._seen.claim(key) else None

    def _claim(self, message: Message) -> bool:
        """With a listing, several processes may act: the desk and the service drop repeats."""
        key = f"{message.id} edit {message.edit}" if message.edit else message.id
        return self._chat.has_listing or self._seen.claim(key)
