"""What is chosen when auto-detect finds no harness."""

from ..._core.protocols import Channel, ChannelError
from ..command import CommandTransport
from . import HarnessSettings


class Transport(CommandTransport[HarnessSettings]):
    def channel(self) -> Channel:
        raise ChannelError("neither openclaw nor hermes was found. Install one, or run: hitl setup")
