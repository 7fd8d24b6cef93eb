"""An event shows a message as it was sent, and may come hours after it was recalled or edited."""

import math
from collections.abc import Callable

from .api import Api
from .errors import ServiceError
from .messages import Message, from_listing

MESSAGE_EVENT = "im.message.receive_v1"
RECALL_EVENT = "im.message.recalled_v1"
CARD_CALLBACK = "card.action.trigger"

_LIVE = 10.0  # an event that could not be delivered is first tried again after 15 s


class Checker:
    def __init__(self, api: Api, now: Callable[[], float]) -> None:
        self._api, self._now = api, now
        self._connected = -math.inf

    def note_connection(self) -> None:
        self._connected = self._now()

    def current(self, message: Message) -> Message:
        """The message as it stands. Raises ServiceError if it is old and cannot be read again."""
        is_live = message.created - self._api.skew >= max(self._connected, self._now() - _LIVE)
        try:
            return from_listing(self._api.get_message(message.id))
        except ServiceError:
            if is_live:
                return message
            raise
