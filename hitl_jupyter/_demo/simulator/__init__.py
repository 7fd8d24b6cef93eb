"""A stand-in for Feishu's Open Platform on loopback: the demo's phone and the tests' server.

So that it and the Feishu channel check each other, they share only the codec for frames.
"""

from .control import Simulator
from .model import App, Call, Message, Push

__all__ = ["App", "Call", "Message", "Push", "Simulator"]
