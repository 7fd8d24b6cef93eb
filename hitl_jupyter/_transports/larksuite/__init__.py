"""Feishu, reached through lark-cli."""

from ..entry import Entry, command_setting
from ..feishu import TargetSettings


class LarkCliSettings(TargetSettings):
    """lark_cli_command: How to run lark-cli."""

    lark_cli_command: tuple[str, ...] = command_setting("lark-cli")


ENTRY = Entry(("lark-cli", "lark-cli"), LarkCliSettings, order=60, aliases=("lark_cli",))
