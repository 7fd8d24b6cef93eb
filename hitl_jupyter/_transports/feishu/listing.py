"""The recent messages of a chat, as one read found them."""

import math

from .api import Api
from .messages import FeishuMessage, from_listing

# A card that is older, or more pages back, no longer counts as an open question.
LOOK_BACK = 7 * 86400
_PAGES_BACK = 4
_PAGES_OF_NEWS = 20


class Listing:
    """Reads as few pages as it can, since each is a call from the monthly quota."""

    def __init__(self, api: Api, chat_id: str, start: float, app_id: str | None) -> None:
        self._api, self._chat_id, self._start, self._app_id = api, chat_id, start, app_id
        self._found: dict[str, FeishuMessage] = {}  # newest first
        self._next: str | None = None
        self._pages = 0
        self._turn_page()

    @property
    def messages(self) -> list[FeishuMessage]:
        """Oldest first."""
        # Those of the same millisecond keep the service's order.
        return sorted(self._found.values(), key=lambda message: -message.at)[::-1]

    def get(self, message_id: str | None) -> FeishuMessage | None:
        return self._found.get(message_id or "")

    def read_back_to(self, moment: float, pages: int = _PAGES_OF_NEWS) -> None:
        while self._next and self._pages < pages:
            if any(message.at < moment for message in self._found.values()):
                return
            self._turn_page()

    def read_thread(self, thread_id: str) -> None:
        """A chat's listing leaves out the replies in its threads."""
        items, _ = self._api.list_messages("thread", thread_id)
        for message in map(from_listing, items):
            self._found.setdefault(message.id, message)

    def earlier_in_thread(self, message: FeishuMessage) -> list[FeishuMessage]:
        thread = (m for m in self._found.values() if m.thread_id == message.thread_id)
        return [m for m in thread if m.at <= message.at]

    def is_ours(self, message: FeishuMessage) -> bool:
        return message.sender == self._app_id

    def answered(self, message: FeishuMessage) -> bool:
        """Whether our bot has replied since its last edit, which tells others that it is done."""
        replies = (m for m in self._found.values() if m.quoted == message.id)
        return any(self.is_ours(m) and m.at >= (message.written or 0) for m in replies)

    def card_of(self, question_id: str, sender: str | None = None) -> FeishuMessage | None:
        self.read_back_to(-math.inf, _PAGES_BACK)
        cards = (m for m in self._found.values() if m.card and m.card[0] == question_id)
        return next((card for card in cards if sender in (None, card.sender)), None)

    def open_when(self, sent: FeishuMessage) -> dict[str, bool]:
        """The questions that may have been open when a message was sent, and whether each still is.

        One that has closed since is among them: this very message may have closed it.
        """
        self.read_back_to(-math.inf, _PAGES_BACK)
        earlier, latest, passed = set(), {}, False
        for message in self.messages:
            passed = passed or message.id == sent.id or message.at > sent.at
            if message.card:
                latest[message.card[0]] = message
                if not passed:
                    earlier.add(message.card[0])
        return {
            name: card.card == (name, "open")
            for name, card in latest.items()
            if name in earlier and (card.card == (name, "open") or card.updated >= sent.at)
        }

    def _turn_page(self) -> None:
        items, self._next = self._api.list_messages("chat", self._chat_id, self._start, self._next)
        self._found.update((message.id, message) for message in map(from_listing, items))
        self._pages += 1
