"""The cards of runs that have ended: what was typed under them since, and their last word."""

import contextlib
from collections.abc import Callable, Sequence

from ..._core.model import Reply, State
from ..edits import Edits
from . import naming
from .api import Api
from .audience import Audience
from .cards import Reach, question_card
from .history import History
from .post import Post
from .register import Register


class Aftermath:
    def __init__(
        self, api: Api, audience: Audience, register: Register, redact: Callable[[str], str]
    ) -> None:
        self._api, self._audience, self._register, self._redact = api, audience, register, redact
        self._closed: set[str] = set()

    def left_replies(self, question_ids: Sequence[str]) -> list[Reply]:
        cards = list(filter(None, map(self._register.by_question, question_ids)))
        found = []
        for chat in {card.chat_id for card in cards}:
            oldest = min(card.created for card in cards if card.chat_id == chat)
            history = History(self._api, chat, oldest - 1, cards[0].app_id)
            history.read_back_to(oldest)
            for card in cards:
                if (listed := history.get(card.message_id)) and listed.thread_id:
                    history.read_thread(listed.thread_id)
            for message in history.messages:
                if message.card and message.card[1] == "closed":
                    self._closed.add(message.card[0])
                named = naming.named(message, self._register, history)
                if named and message.text and not naming.mentions_others(message, self._api):
                    found.append((message, named[1]))
        edits = Edits(self._register.folder)
        return [
            reply
            for message, reply in sorted(found, key=lambda each: each[0].written)
            if reply.question_id in question_ids and edits.may_serve(message.id, reply.question_id)
        ]

    def redraw(self, state: State) -> None:
        question = state.question
        posted = self._register.by_question(question.id)
        if posted is None or (question.id in self._closed and state.review is None):
            return
        post = Post(self._api, self._audience)
        post.message = posted.as_message()
        post.upload(() if question.private else question.context)
        post.show(
            lambda detail, keys: (
                question_card(state, Reach("gone"), self._redact, detail, keys).card
            )
        )

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._api.close()
