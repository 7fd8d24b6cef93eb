"""What OpenClaw and Hermes have in common: addresses, directives, and notes for their models."""

import re
from dataclasses import dataclass, replace

from ..._core.protocols import ChannelError
from ..addressing import disarm_markup, holds_mention
from .message import Message

# What a harness writes for its model, in place of a message or before it.
_MEDIA = re.compile(
    r"[\[(](?:(?:the )?user sent |voice message|audio|sticker)|<media:", re.IGNORECASE
)
_RELAYED = re.compile(r"^\[(?:Mentioned: |Forwarded from |Merged forward)", re.MULTILINE)


@dataclass(frozen=True)
class Address:
    platform: str
    chat: str

    @classmethod
    def parse(cls, target: str | None) -> "Address":
        target = f"feishu:{target}" if target and target.startswith(("ou_", "oc_")) else target
        if not (found := re.fullmatch(r"([a-z][\w-]*):(\S+)", target or "")):
            examples = "telegram:12345 or feishu:oc_…"
            raise ChannelError(f"set target.id to a chat, such as {examples}, or run: hitl setup")
        return cls(found[1], found[2])

    def __str__(self) -> str:
        return f"{self.platform}:{self.chat}"


def examined(message: Message) -> Message:
    """A harness does not tell its bot's name, so any mention that it leaves in is another's."""
    text = message.text
    is_media = not text or _MEDIA.match(text) is not None
    is_for_others = message.is_for_others or holds_mention(text) or bool(_RELAYED.search(text))
    return replace(message, is_media=is_media, is_for_others=is_for_others)


def disarm(text: str) -> str:
    """MEDIA:<path> would attach a local file, and [[…]] and [embed …] steer the delivery."""
    text = re.sub(r"(?i)(media)(?=\s*:)", r"\1_", disarm_markup(text))
    return re.sub(r"(?i)\[(?=\[|embed\b)", "[ ", text)
