"""A stand-in for Feishu's Open Platform on loopback: the demo's phone and the tests' server.

It shares no code with the Feishu channel, so that each checks the other.
"""

from .control import Simulator
from .model import App, Call, Message, Push

__all__ = ["App", "Call", "Message", "Push", "Simulator"]
