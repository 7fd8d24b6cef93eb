"""A chat message in one shape, and the reply that it holds."""

from dataclasses import dataclass, field

from ..._core import replies
from ..._core.model import Reply
from ..addressing import COMMANDS, split_id


@dataclass(frozen=True)
class Message:
    id: str
    text: str = field(repr=False)
    sender: str | None  # None where the transport cannot know
    at: float  # when it was written, on this machine's clock
    quoted: str | None = None  # the id of the message that it quotes
    about: str | None = None  # a question's id, where the transport gives one
    reasoning: str | None = field(default=None, repr=False)
    tap: Reply | None = None  # what a button carried

    @property
    def question_id(self) -> str | None:
        return self.tap.question_id if self.tap else split_id(self.text)[0] or self.about

    @property
    def is_command(self) -> bool:
        return replies.plain(self.text) in COMMANDS

    def reply(self, question_id: str, channel: str) -> Reply:
        """What it says, with nothing yet about who said it."""
        if self.tap is not None:
            return self.tap
        text = split_id(self.text)[1]
        words = replies.plain(text)
        if words == f"approve {question_id}":
            return Reply(question_id, channel, proof=words)
        if words in COMMANDS:
            return Reply(question_id, channel, COMMANDS[words])
        return Reply(question_id, channel, text=text, reasoning=self.reasoning)
