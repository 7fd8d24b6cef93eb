"""Chats reached through the OpenClaw agent."""

from ..entry import Entry, command_setting
from ..feishu import TargetSettings


class OpenClawSettings(TargetSettings):
    """openclaw_command: How to run openclaw."""

    openclaw_command: tuple[str, ...] = command_setting("openclaw")


ENTRY = Entry(("OpenClaw", "OpenClaw"), OpenClawSettings, order=40)
