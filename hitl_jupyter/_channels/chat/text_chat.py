"""A chat that carries plain text. The engine writes the text, and the chat sends and reads it."""

from abc import abstractmethod
from dataclasses import replace

from ..._core import present
from ..._core.model import State
from ..._core.protocols import ChannelError
from ..._util.files import digest
from ..notices import ChatNotice
from . import buttons, text
from .base import Chat
from .buttons import Rows
from .message import Message, Response
from .sent import ChatQuestion
from .words import say


class TextChat(Chat):
    """Needs a `name` and `send`, `read` unless it calls `engine.hear`, and `update` if it can."""

    can_update = False
    has_buttons = False  # a tap comes back as a Message with the button's data

    @abstractmethod
    def send(self, words: str, rows: Rows) -> str | None:
        """Send a message, with these rows of buttons, and return its id if it has one."""

    def update(self, message_id: str, words: str, rows: Rows) -> None:
        """Replace a message's text and buttons. Called only with `can_update`."""
        raise NotImplementedError

    def read(self) -> list[Message]:
        """People's messages that are new or edited since the last call, oldest first."""
        return []

    def messages(self, final: bool) -> list[Message]:
        """Only the last version of each, since an edit may have taken back a yes."""
        return list({message.id: message for message in self.read()}.values())

    def send_question(self, question: ChatQuestion) -> None:
        drawing = self._drawing(question)
        self.mark_sent(question, self.send(*drawing))
        question.memo = drawing

    def update_question(self, question: ChatQuestion) -> None:
        record, outcome = question.record, _outcome_digest(question.state)
        if self.can_update and record.message_id is not None:
            if (drawing := self._drawing(question)) != question.memo:
                self.update(record.message_id, *drawing)
                question.memo = drawing
        # Only an outcome is worth a message, and in a series only the last.
        elif record.told != outcome and not (question.is_left or question.state.leads_on):
            self.send_outcome(question.state)
            question.record = replace(record, told=outcome)

    def send_outcome(self, state: State) -> None:
        self.send(self.text_of(state), [])

    def show_notice(self, item: ChatNotice) -> None:
        notice = item.notice
        offered = notice.buttons if self.takes_answers else ()
        rows = buttons.for_notice(offered, self.redact) if self.has_buttons else []
        words = self.redact(text.notice(notice, () if self.has_buttons else offered))
        # An update makes no sound, and a change to success or failure should.
        is_quiet = notice.level in (item.level, "info")
        if self.can_update and item.message_id is not None and is_quiet:
            try:
                return self.update(item.message_id, words, rows)
            except ChannelError as error:
                if error.retry:  # else the message was deleted, so send another
                    raise
        if not notice.is_only_update:
            item.message_id = self.send(words, rows)
        return None

    def respond(self, response: Response) -> None:
        words = self.redact(present.printable(response.outcome.message))
        self.send(text.fit(words, text.LIMIT), [])

    def mark_sent(self, question: ChatQuestion, message_id: str | None) -> None:
        state = question.state
        has_menu, told = text.has_menu(state.question), _outcome_digest(state)
        record = replace(question.record, message_id=message_id, has_menu=has_menu, told=told)
        question.record = record

    def text_of(self, state: State) -> str:
        words = text.question(state, self._how(state)) if state.is_open else text.outcome(state)
        return self.redact(state.redact(words))

    def _drawing(self, question: ChatQuestion) -> tuple[str, Rows]:
        state = question.state
        # An open question that is left may be taken up by another rank.
        is_heard = self.takes_answers and (state.is_open or not question.is_left)
        rows = buttons.for_question(state) if self.has_buttons and is_heard else []
        return self.text_of(state), rows

    def _how(self, state: State) -> list[str]:
        question, language = state.question, state.question.language
        lines = [say(language, "private")] if question.private else []
        if not self.takes_answers:
            return [*lines, say(language, "no_answers")]
        if question.named_only and not self.knows_sender:
            return [*lines, say(language, "no_sender", command=present.command(question))]
        needs_id = question.named_only or (self.has_other_talk and question.takes_text)
        how = say(language, "reply_with_id" if needs_id else "reply_or_id", id=question.id)
        return [*lines, how, say(language, "type_stop" if state.deadline is None else "type_more")]


def _outcome_digest(state: State) -> str | None:
    """Changes when there is a new outcome to tell, and is the same in every process."""
    if state.decision is None:
        return None
    review = state.review
    verdict = review and (review.verdict, review.answer and review.answer.label)
    return digest(f"{state.decision.status} {verdict}")
