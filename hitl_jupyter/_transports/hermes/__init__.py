"""Chats reached through the Hermes agent."""

from ..entry import Entry, command_setting
from ..feishu import TargetSettings


class HermesSettings(TargetSettings):
    """hermes_command: How to run hermes."""

    hermes_command: tuple[str, ...] = command_setting("hermes")


ENTRY = Entry(("Hermes", "Hermes"), HermesSettings, order=50)
