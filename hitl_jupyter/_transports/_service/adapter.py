"""Joins a public `Chat` to the chat engine."""

import base64
import logging
import math
import re
import time
import unicodedata
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from ... import channels
from ..._channels.addressing import split_id
from ..._channels.chat import text
from ..._channels.chat.buttons import Rows
from ..._channels.chat.message import RECALLED, Message, Response
from ..._channels.chat.sent import ChatQuestion, SentLog, SentNotice, SentQuestion
from ..._channels.chat.text_chat import TextChat
from ..._channels.chat.words import say
from ..._channels.notices import ChatNotice
from ..._core import present
from ..._core.model import COMMANDS, Block, Outcome, State
from ..._core.protocols import ChannelError
from ..._util import files
from . import form
from .spool import Spool

_log = logging.getLogger("hitl_jupyter")
_CLOCKS_DIFFER = 5.0  # a service's time for a message is used only if it is this much older
_COMMAND = re.compile(r"(?<![\w/.:~=-])/([a-z]+)\b(?![/.-]\w)")


class Adapter(TextChat):
    untold = ("accepted", "duplicate")  # a review edits a message that may be far up the chat

    def __init__(
        self,
        name: str,
        chat: channels.Chat,
        recipients: tuple[str | None, tuple[str, ...]],
        account: Path,
        redact: Callable[[str], str],
    ) -> None:
        """`account` is the folder of all who use these credentials, whatever their target."""
        self.name, self._chat, self._account = name, chat, account
        self.target, self._spool = recipients[0] or "", Spool(account / "heard")
        super().__init__(self._folder_of(self.target), recipients[1] or chat.allowed, redact)
        self.has_buttons = chat.has_buttons
        self.has_other_talk = self.is_group = chat.is_group
        self.can_update = type(chat).update is not channels.Chat.update
        self.notice_burst = 10 if self.can_update else 1
        self._context: Sequence[Block] = ()  # of the message that is being sent
        self._taps: deque[Message] = deque()  # those that this process was given
        self._has_news = self._is_listening = False
        self._next_listen = 0.0
        self._deafness: ChannelError | None = None

    def send(self, words: str, rows: Rows) -> str | None:
        pictures = present.pictures_to_send(self._context)
        figures = [channels.Figure(base64.b64decode(b.text), b.mime, b.title) for b in pictures]
        return self._chat.send(self._post(words, rows)._replace(figures=figures))

    def update(self, message_id: str, words: str, rows: Rows) -> None:
        self._chat.update(message_id, self._post(words, rows))

    def send_question(self, question: ChatQuestion) -> None:
        asked = question.state.question
        self._context = asked.context if question.state.is_open and not asked.private else ()
        try:
            super().send_question(question)
        finally:
            self._context = ()

    def show_notice(self, item: ChatNotice) -> None:
        self._context, before = item.notice.context, self._chat.trouble
        try:
            super().show_notice(item)
        finally:
            self._context = ()
        if (trouble := self._chat.trouble) and trouble != before:  # no dialog will show it
            _log.warning("hitl: %s", self.redact(trouble))

    def respond(self, response: Response) -> None:
        to, outcome = response.to, response.outcome
        if to.tap and outcome.kind in self.untold and self.can_update:
            return  # the message that was tapped shows it
        words = self._with_prefix(self.redact(present.printable(outcome.message)))
        place, sender = to.target or self.target, to.sender or ""
        asker = channels.Message(to.id, place, sender, quoted=to.quoted, button=to.button)
        self._chat.send(channels.Post(text.fit(words, text.LIMIT), reply_to=asker))

    def messages(self, final: bool) -> list[Message]:
        if final or time.monotonic() >= self._next_listen:
            self._listen()
        self._has_news = False
        while self._taps:
            self._tell_if_foreign(self._taps.popleft())
        return super().messages(final)

    def read(self) -> list[Message]:
        return [self._with_slash(each) for each in self._spool.read() if each.target == self.target]

    def follows(self, message: Message, question: SentQuestion) -> bool:
        if message.button is not None:
            return True
        if self._chat.has_ordered_ids and question.message_id:
            return Decimal(message.id) > Decimal(question.message_id)
        return super().follows(message, question)

    def trouble(self) -> str | None:
        deafness = self._deafness and f"replies cannot be read: {self._deafness}"
        return super().trouble() or deafness or self._chat.trouble

    def pause(self, age: float, is_open: bool) -> float:
        return 1.0

    def rewind(self, question: SentQuestion) -> None:
        self._spool.rewind()

    def tick(self, final: bool) -> float:
        if self._has_news and self._is_listening:
            self.engine.read()
        return math.inf

    def rest(self) -> None:
        if self._is_listening:
            self._is_listening, self._next_listen = False, 0.0
            self._chat.rest()
            self._spool.prepare()

    def close(self) -> None:
        self._chat.rest()

    def _how(self, state: State) -> list[str]:
        return [self._with_prefix(line) for line in super()._how(state)]

    def _drawing(self, question: ChatQuestion) -> tuple[str, Rows]:
        words, rows = super()._drawing(question)
        if rows and self._chat.has_forms and form.fields(question.state, self.redact):
            rows = [[form.submit_button(question.state)], *rows]
        return words, rows

    def _post(self, words: str, rows: Rows) -> channels.Post:
        name = form.question_of(rows[0][0].data if rows else None)
        fields = form.fields(self.engine.questions[name].state, self.redact) if name else ()
        buttons = [[channels.Button(*button) for button in row] for row in rows]
        return channels.Post(words, buttons, fields=fields, is_silent=self.is_silent)

    def _listen(self) -> None:
        """Its failure stops no read, since another process may still hear for this one."""
        self._is_listening = True
        try:
            self._chat.listen(self._hear)
            self._deafness = None
        except ChannelError as error:
            self._deafness = error
            self._next_listen = time.monotonic() + max(5.0 if error.retry else 60.0, error.after)

    def _hear(self, given: channels.Message) -> None:
        # After a failure, it may be from just before a question that was sent meanwhile.
        now, leeway = time.time(), 0.0 if self._deafness else _CLOCKS_DIFFER
        message = Message(
            given.id,
            given.text.strip(),
            given.sender,
            min(now, (given.at or now) + leeway),
            given.quoted,
            button=given.button,
            edit=RECALLED if given.is_deleted else given.edit,
            is_for_others=given.is_for_others,
            is_media=given.is_media,
            sender_name=given.sender_name,
            target=given.chat,
        )
        message = form.with_values(message, given)
        self._spool.add(message)
        if message.button is not None:
            self._taps.append(message)
        self._has_news = True
        self.sink.wake()

    def _tell_if_foreign(self, tap: Message) -> None:
        """Where hosts share a bot, a tap may reach one that knows nothing of its message."""
        sent = SentLog(self._folder_of(tap.target))
        if tap.tap:
            is_foreign = not sent.by_question(tap.tap.question_id)
        else:  # in our own chat, the engine says so for a notice's buttons
            is_foreign = tap.target != self.target and not sent.kept(tap.quoted, SentNotice)
        if is_foreign:
            outcome = Outcome("invalid", say(self.language, "other_machine"))
            self.engine.respond(Response(tap, outcome))

    def _folder_of(self, target: str) -> Path:
        return self._account / files.digest(target)

    def _with_prefix(self, words: str) -> str:
        """Our own sentences, with each command as it is typed in this chat."""
        known = {*COMMANDS, *(f"/{name}" for name in self.sink.commands())}
        prefix = self._chat.command_prefix
        return _COMMAND.sub(lambda m: prefix + m[1] if m[0] in known else m[0], words)

    def _with_slash(self, message: Message) -> Message:
        """The other way round. Any other text that starts with the prefix stays as it was typed."""
        rest = split_id(message.text)[1]
        start = message.text.removesuffix(rest)
        if unicodedata.normalize("NFKC", rest[:1]) != self._chat.command_prefix:
            return message
        command = replace(message, text=f"{start}/{rest[1:]}")
        is_reply = f"/{rest[1:].lower()}" in COMMANDS
        return command if is_reply or self.engine.commands.is_one(command) else message


class OneWayAdapter(Adapter):
    @property
    def takes_answers(self) -> bool:
        return False

    def messages(self, final: bool) -> list[Message]:
        return []

    def trouble(self) -> str | None:
        return self._chat.trouble

    def pause(self, age: float, is_open: bool) -> float:
        return math.inf

    def _how(self, state: State) -> list[str]:
        asked = state.question
        command = f"hitl answer {asked.id} VALUE" if asked.private else present.command(asked)
        private = [say(asked.language, "private")] if asked.private else []
        return [*private, say(asked.language, "answer_elsewhere", command=command)]
