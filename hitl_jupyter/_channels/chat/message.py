"""A chat message in one shape, and the response that it may get."""

import sys
from dataclasses import dataclass, field, replace

from ..._core.model import Outcome, Reply
from ..addressing import reply_in, split_id
from . import buttons

EDITED = 1  # the `edit` of a message whose chat does not number its versions
RECALLED = sys.maxsize  # the `edit` of a message that was taken back


@dataclass(frozen=True)
class Message:
    """What someone wrote, or a tap. Most chats need only the first five fields."""

    id: str
    text: str = field(repr=False)  # without any mention of our own bot
    sender: str | None  # None where the chat cannot know
    at: float  # when it was first written
    quoted: str | None = None  # the id of the message that it quotes, or whose button was tapped
    about: str | None = None  # a question's id, where the chat gives one
    reasoning: str | None = field(default=None, repr=False)
    button: str | None = None  # for a tap, the data that its button carried
    edit: int = 0  # higher for each later version
    is_for_others: bool = False  # it mentions someone other than our bot, or quotes them
    is_media: bool = False  # a picture, a voice message or the like
    sender_name: str | None = None
    # For a chat that gives each event to just one of its connections.
    is_pushed: bool = False  # no other process can be counted on to act on it
    target: str = ""  # the person or group whose chat it is in, as `Chat.target`
    # For a chat with a listing.
    written: float | None = None  # when its present words were
    relayed: Reply | None = None  # a tap that another host has passed on in this message
    has_response: bool = False  # our bot has replied to it, perhaps from another host
    # The questions that were open when it was written, and whether each still is.
    open_questions: dict[str, bool] | None = None

    @property
    def content(self) -> object:
        """Differs between two versions of a message only if they may mean different things."""
        return self.text, self.is_for_others

    @property
    def tap(self) -> Reply | None:
        return self.relayed or buttons.reply_in(self.button or "")

    @property
    def leading_id(self) -> str | None:
        return split_id(self.text)[0]

    @property
    def question_id(self) -> str | None:
        return tap.question_id if (tap := self.tap) else self.leading_id or self.about

    @property
    def is_bare(self) -> bool:
        """Whether it neither names a question nor quotes a message."""
        return not (self.question_id or self.quoted)

    def reply(self, question_id: str, channel: str, id_prefix: str = "") -> Reply:
        """What it says, with nothing yet about who said it."""
        name = id_prefix + self.id
        if tap := self.tap:
            return replace(tap, channel=channel, id=tap.id or name)
        reply = reply_in(self.text, question_id, channel, name, self.edit)
        return replace(reply, reasoning=self.reasoning, at=self.written)


@dataclass(frozen=True)
class Response:
    """What to tell the writer of a message: a hint, a refusal, or what came of it."""

    to: Message
    outcome: Outcome
    key: str = ""  # the same in every process that would give it, if not the message's version
