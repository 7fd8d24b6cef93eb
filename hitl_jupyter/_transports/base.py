"""What a transport does once it is chosen. Only `channel` must be written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic

from .._channels.chat.base import Chat
from .._core.daytime import read_quiet_hours
from .._core.model import Notice, State
from .._core.protocols import Channel, ChannelError
from .._core.redaction import Redactor
from .._log import layout
from .check import Check
from .job import Job, S, Values, Way


class BaseTransport(Generic[S]):
    label = ""  # in the menu of `hitl setup`. With none, it is not offered.
    secret: str | None = None  # the variable of the secret that `set_up` asks for
    uses_own_streams = False  # it talks over the standard streams of the process that asks
    is_relayed = False  # `hitl relay` takes its questions from the log's folder
    standbys: tuple[str, ...] = ("apprise",)  # those that can take over when this one fails

    def __init__(self, name: str, settings: S) -> None:
        self.name, self.settings = name, settings
        self.redactor = Redactor(settings.secrets)

    @property
    def folder(self) -> Path:
        """For the state that this user's processes share."""
        return layout.user_folder() / self.name

    @property
    def is_two_way(self) -> bool:
        """Whether people can write back, as far as the settings show."""
        try:
            channel = self.channel()
        except ChannelError:
            return False
        return isinstance(channel, Chat) and channel.takes_answers

    def channel(self) -> Channel | Chat:
        """Reaches no network. If a setting is missing, raises a ChannelError that names the fix."""
        raise NotImplementedError

    def running_channel(self) -> Channel:
        """A chat is run by the engine. Any other channel runs as it is."""
        from .._channels.chat.channel import ChatChannel

        channel = self.channel()
        hours = read_quiet_hours(self.settings.quiet_hours)
        return ChatChannel(channel, hours) if isinstance(channel, Chat) else channel

    def recipients(self) -> tuple[str | None, tuple[str, ...]]:
        """Who gets the questions, and whose answers count."""
        return None, ()

    def set_up(self, job: Job[S]) -> Values:
        """Asks for what it needs, and returns the settings to save."""
        return {}

    @classmethod
    def ways(cls, name: str) -> dict[str, Way]:
        """By the word that follows `hitl setup`. Override it for several ways, or for flags."""
        way = Way(cls.label, lambda job: cls(name, job.settings).set_up(job), cls.secret)
        return {name: way} if cls.label else {}

    def summary(self) -> list[str]:
        """The phrases with which `hitl setup` describes what is in place."""
        target, allowed = self.recipients()
        phrases = [self.name, f"to {target}"] if target else [self.name]
        if allowed and allowed != (target,):
            phrases.append(f"answered by {' or '.join(allowed)}")
        return phrases

    def notes_on_change(self, before: S) -> list[str]:
        """What `hitl setup` should point out, now that these settings have replaced `before`."""
        return []

    def checks(self) -> Iterator[Check]:
        """For `hitl doctor`. They send nothing.

        If one named "credentials" or "program" fails, no test question follows.
        """
        return iter(())

    def missing_tap(self, failed: set[str], *, has_typed_reply: bool) -> Check | None:
        """The fault to report when the test question gets no tap. `failed` names failed checks."""
        return None


class NoTransport(BaseTransport[S]):
    label = "No phone"
    standbys = ()
    is_two_way = False

    def summary(self) -> list[str]:
        return ["no phone"]


def unusable(problem: str) -> type[BaseTransport[S]]:
    """For a name that is unknown, or whose package cannot be loaded."""

    class Unusable(BaseTransport[Any]):
        standbys = ()  # so that the mistake is told at once

        def channel(self) -> Channel:
            raise ChannelError(problem)

    return Unusable


class UnusableChannel(Channel):
    """Stands in for a transport that cannot work, so that the dialog and the log say why."""

    role = "remote"

    def __init__(self, name: str, problem: str) -> None:
        self.name, self.problem = name, problem

    def show(self, state: State) -> None:
        raise ChannelError(self.problem)

    def notify(self, notice: Notice) -> None:
        raise ChannelError(self.problem)
