"""What the desk needs of a channel, and what it offers one."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:  # `%load_ext` imports this file, and need not wait for the model
    from .model import Advice, Command, Notice, Outcome, Reply, State


class ChannelError(Exception):
    """A failure in words that name the fix. The dialog shows it and the log keeps it."""

    def __init__(self, message: str, *, retry: bool = False, after: float = 0.0) -> None:
        super().__init__(message)
        self.retry = retry
        self.after = after  # the least wait, in seconds, that the service asked for


class Sink(Protocol):
    """Where a channel hands what it hears. Any thread may call it, and no call blocks."""

    def hear(self, reply: Reply) -> Future[Outcome]:
        """Hand in a reply. One for another process of this user is passed on through files."""

    def commands(self) -> frozenset[str]:
        """The names of the commands that this process serves on this channel. Usually none.

        While there are any, the channel should listen even with no question open.
        """

    def commands_since(self) -> float | None:
        """From when a command counts, if that is before this process began to listen."""

    def command(self, command: Command) -> Future[Outcome]:
        """Hand in a command from an allowed person. One that is not served gets "unknown"."""

    def report(self, question_id: str, channel: str, error: str | None) -> None:
        """Tell of trouble outside `show`, such as a lost socket, or with None of its end."""

    def advise(self, question_id: str, advice: Advice) -> None:
        """Hand in the arena's view. The arena is a local channel that asks models, not people."""

    def wake(self) -> None:
        """Have `poll` called now."""

    def now(self) -> float:
        """Seconds since the epoch, on the desk's clock."""


class Channel:
    """A way to reach a person. One worker thread makes all these calls, so they may block.

    Any exception is caught, shown and logged. Only `name` and `show` must be given.
    """

    name: str
    # When it gets a question: at once, on escalation, or when the remote ones fail.
    role: Literal["local", "remote", "standby"] = "local"

    def start(self, sink: Sink) -> None:
        """Called once, before the first question, notice or poll."""
        self.sink = sink

    def show(self, state: State) -> None:
        """Deliver a question, or bring it up to date.

        It is called on each change, with the newest state only, and again after a ChannelError
        that allows a retry, so it must be safe to repeat and cheap when nothing visible changed.
        A remote channel never gets a question that was settled before its first try.
        """
        raise NotImplementedError

    def notify(self, notice: Notice) -> None:
        """Deliver a notice, or update the earlier one with its key. Local channels get none."""

    def poll(self, final: bool) -> float | None:
        """Look for replies if it is time to, and return the seconds until the next call.

        It is also called after each `show` and `wake`. None means that nothing is awaited.
        With `final`, a deadline has come: read now, and hand in all that was found.
        """
        return None

    def known_people(self) -> tuple[str, ...] | None:
        """The allowlist, if this channel proves who replies. Any thread may call it."""
        return None

    def archive(self) -> Archive | None:
        """For a channel whose replies can be read after their run. Any thread may call it."""
        return None

    def close(self) -> None:
        """The process is ending, or the settings have changed."""


class Archive(Protocol):
    """A channel's messages about runs that have ended. Its calls may block, and raise."""

    def left_replies(self, question_ids: Sequence[str]) -> list[Reply]:
        """The replies that name these questions, oldest first, heard before or not."""

    def redraw(self, state: State) -> None: ...

    def close(self) -> None: ...
