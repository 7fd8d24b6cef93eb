"""What a chat gives the engine: its way to send, on top of what `Source` asks for."""

import functools
import math
from abc import abstractmethod

from ..._core.protocols import Archive, ChannelError
from ..notices import ChatNotice
from .routing import Router
from .sent import ChatQuestion, SentQuestion
from .source import Source
from .words import say


class Chat(Source):
    """One service's protocol and drawing. One thread calls it, apart from what `hear` leads to.

    Each method may block, and raises ChannelError for a failure.
    """

    is_silent = False  # the engine sets it before each message that should make no sound
    paces_notices = True  # to spare a quota and a person's attention
    notice_burst = 1  # how many updates to a notice may go in quick succession
    linger = 30.0  # how long to read on after a question ends, for late replies and loops
    review_time = math.inf  # how long to read for a review
    advances = False  # a series has one message, and not one for each item

    @functools.cached_property
    def engine(self) -> Router:
        return Router(self)

    @abstractmethod
    def send_question(self, question: ChatQuestion) -> None:
        """Send its first message, and put what is learned of that in `question.record`."""

    @abstractmethod
    def update_question(self, question: ChatQuestion) -> None:
        """Called after sending and on every change, so it must be cheap if nothing is new."""

    @abstractmethod
    def show_notice(self, item: ChatNotice) -> None:
        """Send it, or update the earlier message with its key, and set `item.message_id`."""

    def hand_over(self, earlier: ChatQuestion, question: ChatQuestion) -> None:
        """With `advances`, draw the next question of a series in place of the earlier one."""
        raise NotImplementedError

    def trouble(self) -> str | None:
        """Why replies may not arrive, for the dialog and the log."""
        if not self.takes_answers:
            return say("en", "no_answers")
        error = self.engine.read_error
        return f"replies cannot be read: {error}" if error else None

    @property
    def is_pushed_to(self) -> bool:
        """Whether commands now come by themselves, so that reading for them would be a waste."""
        return False

    def may_have_arrived(self, question: ChatQuestion) -> bool:
        """Whether an unconfirmed message may be in the chat, and sending again would find it."""
        return False

    def is_outdated(self, question: ChatQuestion) -> bool:
        """Whether its message needs an update although the question has not changed."""
        return False

    def pause(self, age: float, is_open: bool) -> float:
        """Seconds between reads, by how long ago a question was sent or settled."""
        return 1.0 if is_open else 5.0

    def pause_after(self, error: ChannelError, usual: float) -> float:
        return max(usual, 5.0)

    def rewind(self, question: SentQuestion) -> None:
        """Give again what was written since this question, which another process had sent."""

    def tick(self, final: bool) -> float:
        """Do any work of its own, and return the seconds until there is more."""
        return math.inf

    def archive(self) -> Archive | None:
        return None

    def rest(self) -> None:
        """Nothing is awaited: stop listening until `messages` is next called."""

    def close(self) -> None:
        self.rest()
