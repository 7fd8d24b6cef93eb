"""Learns who the user is from a message to the bot. A code keeps a stranger's from counting."""

import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .._core.errors import Unanswered
from .._core.replies import plain
from .talk import Talk

_LONGEST = 1000  # anyone can write to the bot


@dataclass(frozen=True)
class Heard:
    text: str = field(repr=False)
    sender: str
    target: str  # the sender, or the group that they wrote in


def pair(talk: Talk, read: Callable[[], Iterable[Heard]], wait: float, advice: str) -> Heard:
    """`read` gives the messages that are new since its last call."""
    code = f"{secrets.randbelow(10**6):06}"
    talk.say(f"Send this code to the bot, or in a group that should get the questions: {code}")
    end, told = time.monotonic() + wait, False
    while time.monotonic() < end:
        for message in read():
            if code in plain(message.text[:_LONGEST]):
                return message
            if not told:
                told = True
                talk.say("A message came without the code, and was ignored.")
        time.sleep(0.1)
    raise Unanswered(f"The code did not arrive. {advice}, or name the recipient with --target.")
