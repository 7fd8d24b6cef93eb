"""What OpenClaw and Hermes have in common: their addresses, and the directives that they obey."""

import re
from dataclasses import dataclass

from ..._core.protocols import ChannelError
from ..feishu.messages import disarm as disarm_markup


@dataclass(frozen=True)
class Address:
    platform: str
    chat: str

    @classmethod
    def parse(cls, target: str | None) -> "Address":
        target = f"feishu:{target}" if target and target.startswith(("ou_", "oc_")) else target
        if not (found := re.fullmatch(r"([a-z][\w-]*):(\S+)", target or "")):
            raise ChannelError(
                "set target.id to a chat, such as telegram:12345 or feishu:oc_…, or run: hitl setup"
            )
        return cls(found[1], found[2])

    def __str__(self) -> str:
        return f"{self.platform}:{self.chat}"


def disarm(text: str) -> str:
    """MEDIA:<path> would attach a local file, and [[…]] and [embed …] steer the delivery."""
    text = re.sub(r"(?i)(media)(?=\s*:)", r"\1_", disarm_markup(text))
    return re.sub(r"(?i)\[(?=\[|embed\b)", "[ ", text)
