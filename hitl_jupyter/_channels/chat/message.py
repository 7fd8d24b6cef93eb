"""A chat message in one shape, and the reply that it holds."""

from dataclasses import dataclass, field, replace

from ..._core.model import Reply
from ..addressing import reply_in, split_id


@dataclass(frozen=True)
class Message:
    id: str
    text: str = field(repr=False)
    sender: str | None  # None where the transport cannot know
    at: float  # when it was first written, on this machine's clock
    quoted: str | None = None  # the id of the message that it quotes
    about: str | None = None  # a question's id, where the transport gives one
    reasoning: str | None = field(default=None, repr=False)
    tap: Reply | None = None  # what a button carried
    edit: int = 0  # higher for each later version
    is_for_others: bool = False  # it mentions someone other than our bot, or quotes them
    is_media: bool = False  # a picture, a voice message or the like

    @property
    def question_id(self) -> str | None:
        return self.tap.question_id if self.tap else split_id(self.text)[0] or self.about

    def reply(self, question_id: str, channel: str) -> Reply:
        """What it says, with nothing yet about who said it."""
        name = f"{channel} {self.id}"
        if self.tap is not None:
            return replace(self.tap, id=name)
        reply = reply_in(self.text, question_id, channel, name, self.edit)
        return replace(reply, reasoning=self.reasoning)
