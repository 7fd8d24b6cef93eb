"""For the transports that work by running another project's program."""

from collections.abc import Iterator
from typing import TypeVar

from .._channels.chat.harness import Address
from .._channels.chat.program import Program
from .._config import Settings, parsers
from .._core.errors import UsageError
from .._core.protocols import ChannelError
from .base import BaseTransport
from .check import Check
from .feishu import TargetSettings
from .job import Job, Values

_T = TypeVar("_T", bound=TargetSettings)


def program(settings: Settings, setting: str) -> Program:
    return Program(getattr(settings, setting), str(settings.table.specs[setting].env))


class CommandTransport(BaseTransport[_T]):
    command_setting: str  # the name of the setting that says how to run the program

    def installed(self) -> Program:
        found = program(self.settings, self.command_setting)
        found.require()
        return found

    def recipients(self) -> tuple[str | None, tuple[str, ...]]:
        return self.settings.target, self.settings.allowed_users

    def checks(self) -> Iterator[Check]:
        yield Check("program", "ok", str(self.installed().path))

    def command_to_save(self) -> Values:
        """A command that a variable names is saved, since a kernel may not have that variable."""
        name, command = self.command_setting, self.installed().command
        return {name: command} if name in self.settings.sources else {}


def ask_address(job: Job[_T]) -> Address:
    target = job.target or job.talk.ask("The chat (such as telegram:12345)", "--target")
    try:
        return Address.parse(target)
    except ChannelError:
        form = "platform:id, such as telegram:12345"
        raise UsageError(f"A chat is {form}, not {target!r}.") from None


def ask_allowed(job: Job[_T], person: tuple[str, ...]) -> tuple[str, ...]:
    """Whose answers count. `person` is empty if the chat is a group."""
    if known := job.allowed or person:
        return known
    return parsers.names(job.talk.ask("Who may answer in that group", "--allow"), "--allow")
