"""What a transport offers `hitl setup`, and what it is given in return."""

import argparse
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from .._config import Settings
from .._core.errors import Unanswered
from .._core.replies import plain
from .talk import Talk

S = TypeVar("S", bound=Settings)
# What to save, by the setting's name. None removes a credential of an earlier set-up.
Values = dict[str, str | tuple[str, ...] | None]
_LONGEST = 1000  # how much of a message is read, since anyone can write to the bot


@dataclass(frozen=True)
class Job(Generic[S]):
    talk: Talk
    settings: S
    save_now: Callable[[Values], object]  # for what would be lost if a later step failed
    target: str | None
    allowed: tuple[str, ...]
    wait: float
    flags: argparse.Namespace  # `redo`, and each `Flag`

    def secret(self, label: str, setting: str, reuse: bool = True) -> str:
        """One that is saved already is not asked for again, unless this is a redo."""
        variable = str(self.settings.table.specs[setting].env)
        may_reuse = reuse and not (self.flags.redo and self.talk.prompts)
        saved = getattr(self.settings, setting) if may_reuse else None
        return str(self.talk.secret(label, variable, saved=saved))


class Flag(NamedTuple):
    """A switch. With `setting`, it takes an id for that setting instead, and implies its way."""

    help: str
    setting: str | None = None


class Way(NamedTuple):
    label: str  # in the menu
    run: Callable[[Job[Any]], Values]
    secret: str | None = None  # the variable of the secret that it needs
    creates_secret: bool = False  # so the secret must be saved, or it is lost
    flags: Mapping[str, Flag] = {}
    # Given the settings: if they are enough to take this way with no menu, the words that say so.
    resumes: Callable[[Any], str | None] = lambda settings: None
    transport: str = ""  # the registry fills this in


@dataclass(frozen=True)
class Heard:
    text: str = field(repr=False)
    sender: str
    target: str  # the sender, or the group that they wrote in


def pair(talk: Talk, read: Callable[[], Iterable[Heard]], wait: float, advice: str) -> Heard:
    """Learn who the user is from a message with a code. `read` gives the messages that are new."""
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
