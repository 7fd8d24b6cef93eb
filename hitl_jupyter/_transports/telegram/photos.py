"""A message's figures. They follow it, and wait their turn when the service throttles the bot."""

import math
import time
from collections import deque
from collections.abc import Sequence

from ..._core.model import Block
from ..._core.present import pictures_to_send
from ..._core.protocols import ChannelError
from .api import Bot
from .incoming import Place

_WAITING = 20


class Photos:
    def __init__(self, bot: Bot, place: Place) -> None:
        self._bot, self._place = bot, place
        self._waiting: deque[Block] = deque(maxlen=_WAITING)
        self._due = 0.0

    def add(self, context: Sequence[Block]) -> None:
        self._waiting.extend(pictures_to_send(context))
        self.send()

    def send(self) -> float:
        """Send those that may go now, and return the seconds until the rest may."""
        while self._waiting and time.time() >= self._due:
            block = self._waiting.popleft()
            try:
                self._bot.send_photo(self._place.parameters, block)
            except ChannelError as error:
                # Any other failure costs only the figure: the text has arrived, and says "(image)".
                if error.after:
                    self._waiting.appendleft(block)
                    self._due = time.time() + error.after
        return max(0.0, self._due - time.time()) if self._waiting else math.inf
