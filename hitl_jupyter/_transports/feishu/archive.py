"""The cards of runs that have ended: the replies typed under them since, and their last redraw."""

from collections.abc import Sequence

from ..._channels.chat.base import Chat
from ..._channels.chat.sent import ChatQuestion
from ..._core.model import Reply, State
from . import naming
from .api import Api
from .card_message import QuestionCard
from .cards import ReplyPath
from .listing import Listing


class FeishuArchive:
    def __init__(self, chat: Chat, api: Api) -> None:
        self._chat, self._api = chat, api
        self._closed: set[str] = set()

    def left_replies(self, question_ids: Sequence[str]) -> list[Reply]:
        engine, sent, found = self._chat.engine, self._chat.sent, []
        cards = [card for card in map(sent.by_question, question_ids) if card and card.chat]
        for chat in {card.chat for card in cards}:
            oldest = min(card.created for card in cards if card.chat == chat)
            listing = Listing(self._api, str(chat), oldest - 1, cards[0].app_id)
            listing.read_back_to(oldest)
            for card in cards:
                if (listed := listing.get(card.message_id)) and listed.thread_id:
                    listing.read_thread(listed.thread_id)
            for item in listing.messages:
                if item.card and item.card[1] == "closed":
                    self._closed.add(item.card[0])
                message = naming.resolved(item, sent, listing)
                question = message and message.text and engine.question_of(message)
                if message and question and not naming.mentions_others(message, self._api):
                    found.append((message.written or 0.0, engine.reply_of(message, question)))
        found.sort(key=lambda each: each[0])
        return [reply for _, reply in found if reply and reply.question_id in question_ids]

    def redraw(self, state: State) -> None:
        record = self._chat.sent.by_question(state.question.id)
        is_closed = state.question.id in self._closed and state.review is None
        if record and record.message_id and not is_closed:
            card = QuestionCard(self._chat, self._api, ChatQuestion(state, record))
            card.update(ReplyPath("gone"))

    def close(self) -> None:
        self._api.close()
