"""The receiving half of a chat: all that the router needs of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..._core.model import Outcome
from ..._core.protocols import Sink
from .message import Message, Response
from .sent import SentLog, SentQuestion
from .words import say


class Source(ABC):
    name: str
    sink: Sink  # set when the channel starts
    language = "en"  # of the last question or notice
    target = ""  # the person or group, where several chats share a folder
    is_group = False
    knows_sender = True
    has_other_talk = False  # people say other things there, so a bare reply must be an option
    # Its listing shows every host's questions and our bot's responses. That listing, and not this
    # host's files, then decides what a bare reply is for and whether it has been dealt with.
    has_listing = False
    # The outcomes of a reply that need no response, since the question's own update shows them.
    untold: tuple[str, ...] = ("accepted", "reviewed", "duplicate")

    def __init__(
        self, folder: Path | None, allowed: tuple[str, ...], redact: Callable[[str], str]
    ) -> None:
        """`folder` is shared by this user's processes that use the same chat."""
        self.folder, self.allowed, self.redact = folder, allowed, redact
        self.sent = SentLog(folder)

    @abstractmethod
    def messages(self, final: bool) -> Iterable[Message]:
        """What people wrote, oldest first. Repeats do no harm. With `final`, a deadline is due."""

    @abstractmethod
    def respond(self, response: Response) -> None: ...

    @property
    def id_prefix(self) -> str:
        """Goes before a message's id in the log, where every channel's replies are together."""
        return f"{self.name} "

    @property
    def takes_answers(self) -> bool:
        return bool(self.allowed) or not self.knows_sender

    def is_allowed(self, message: Message, allowed: tuple[str, ...]) -> bool:
        """A chat that cannot know the sender must be one with a single person in it."""
        return message.sender in allowed or not self.knows_sender

    def follows(self, message: Message, question: SentQuestion) -> bool:
        """Whether it was written after the question went out. Ids are easy to guess in advance."""
        return message.at >= ((question.sent or math.inf) if message.is_bare else question.began)

    def is_deleted(self, message: Message) -> bool:
        """For a chat that gives a message even after its writer has taken it back."""
        return False

    def tells(self, message: Message, outcome: Outcome) -> bool:
        """Whether the writer of this reply gets a response."""
        return outcome.kind not in self.untold

    def ask_which(self, open_ids: Sequence[str]) -> str | None:
        """The hint for a bare reply that has no single question to go to."""
        return say(self.language, "which_id", ids=", ".join(open_ids)) if open_ids else None
