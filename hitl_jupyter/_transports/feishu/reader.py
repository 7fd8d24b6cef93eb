"""Brings typed replies and relayed taps to the engine, from events and from the chat's listing.

An event that names its card is handed in at once. Any other needs the listing, and each call for
that comes out of a monthly quota.
"""

import contextlib
import math
import queue
import time
from collections.abc import Iterator
from dataclasses import replace

from ..._channels.chat.base import Chat
from ..._channels.chat.message import RECALLED, Message, Response
from ..._core.model import Outcome
from . import naming, schedule, taps
from .api import Api
from .errors import ServiceError
from .listing import LOOK_BACK, Listing
from .messages import FeishuMessage, from_listing
from .words import say

_LIVE = 10.0  # an event that could not be delivered is first tried again after 15 s
# A tap made just before the deadline may still be on its way through another host.
_RELAY_TIME = 0.8


class Reader:
    """`on_event` is for the socket's threads, and the other methods for the channel's worker."""

    def __init__(self, chat: Chat, api: Api) -> None:
        self._chat, self._engine, self._api = chat, chat.engine, api
        self.chat_id = chat.target if chat.is_group else None  # for a person, only sending tells it
        self.connected_at = self.hinted_at = -math.inf
        self.may_have_missed = False  # if so, read at the next chance
        self._events: queue.SimpleQueue[FeishuMessage] = queue.SimpleQueue()
        self._to_look_up: dict[str, FeishuMessage] = {}  # events that wait for the listing
        self._threads: dict[str | None, str] = {}  # by the id of the card at the root
        self._read_up_to = -math.inf  # on the service's clock

    @property
    def cannot_read(self) -> bool:
        """Whether reading will fail until a person acts."""
        return self._engine.read_error is not None and not self._engine.read_error.retry

    def on_event(self, message: FeishuMessage) -> None:
        """Does what it can on this thread, since the worker may be in a hung call."""
        if not self._hand_in_named(message) and message.from_user:
            self._events.put(message)
            self._chat.sink.wake()

    def tick(self) -> float:
        """Read ahead of the schedule if there is a reason to. Returns when there next may be."""
        engine = self._engine
        self._sort_events()
        # Cleared before the read, since an event may set it again meanwhile.
        has_missed, self.may_have_missed = self.may_have_missed, False
        is_due = has_missed or self._chat.sink.now() >= self._after_hint()
        if is_due and not self.cannot_read and engine.is_listening:
            engine.read()
        if self.cannot_read:  # with no list of open questions, a bare reply gets a hint
            events, self._to_look_up = self._to_look_up.values(), {}
            for message in filter(lambda each: each.is_bare, events):
                for completed in self._completed(message):
                    engine.hear(completed)
        return self._after_hint()

    def messages(self, final: bool) -> Iterator[Message]:
        self._sort_events()
        self.may_have_missed = False
        if (listing := self._list()) is None:
            return
        yield from self._messages_in(listing)
        live = (m.card[0] for m in listing.messages if m.card and m.card[1] != "closed")
        if final and not all(map(self._chat.sent.by_question, live)):  # another host listens
            time.sleep(_RELAY_TIME)
            yield from self.messages(final=False)

    def _after_hint(self) -> float:
        """Whoever gets a hint may edit the message, and no event tells of an edit."""
        engine = self._engine
        if self.hinted_at == -math.inf or engine.read_error or not engine.watched:
            return math.inf
        last = max(engine.last_read, self.hinted_at)
        return last + schedule.pause(last - self.hinted_at, is_open=False)

    def _hand_in_named(self, event: FeishuMessage) -> bool:
        """Deal with an event if it needs no listing, and say whether it did."""
        engine = self._engine
        if (message := self._if_named(event)) is None:
            return False
        card = engine.question_of(message)
        # A stranger's message is not worth a call.
        if event.from_user and event.sender in (card or self._chat).allowed:
            try:
                message = self._if_named(self._current(event))
            except ServiceError as error:
                language = card.language if card else self._chat.language
                if not error.retry:
                    engine.respond(Response(event, Outcome("invalid", say(language, "unchecked"))))
                message = None
        if message is None:  # the listing will tell what has become of it
            self.may_have_missed = True
            self._chat.sink.wake()
        for completed in self._completed(message):
            engine.hear(completed)
        return True

    def _if_named(self, event: FeishuMessage) -> FeishuMessage | None:
        message, engine = naming.resolved(event, self._chat.sent), self._engine
        is_named = message and (engine.question_of(message) or engine.is_command(message))
        return message if is_named else None

    def _current(self, event: FeishuMessage) -> FeishuMessage:
        """An event shows a message as it was sent, and may come hours after a recall or an edit.

        Raises ServiceError if the event is old and the message cannot be read again.
        """
        now = self._chat.sink.now()
        is_live = event.at - self._api.skew >= max(self.connected_at, now - _LIVE)
        try:
            found = from_listing(self._api.get_message(event.id))
        except ServiceError:
            if is_live:
                return event
            raise
        return replace(found, is_pushed=True, target=event.target)

    def _sort_events(self) -> None:
        """Keep the events that only the listing can place. Group talk is not worth a call."""
        engine, chat = self._engine, self._chat
        while not self._events.empty():
            event = self._events.get()
            if self._hand_in_named(event):  # it had overtaken the response to sending its card
                continue
            if event.target != chat.target or not engine.is_listening:
                continue
            self.chat_id = event.chat_id
            # In a direct chat, even a quote may turn out to be a bare reply.
            unquoted = event if chat.is_group else replace(event, quoted=None)
            may_be_bare = unquoted.is_bare and engine.wants(unquoted)
            may_name = event.leading_id or chat.sent.by_message(event.root_id)
            if may_be_bare or (may_name and event.sender in chat.allowed):
                self._to_look_up[event.id] = event
                self.may_have_missed = True

    def _list(self) -> Listing | None:
        engine = self._engine
        cards = [question.record for question in engine.watched]
        self.chat_id = cards[-1].chat if cards else self.chat_id
        self.chat_id = self.chat_id or self._chat.sent.chat_with(self._chat.target)
        starts = [*(card.created for card in cards), *filter(None, [engine.commands.serving_since])]
        if not (self.chat_id and starts):
            return None
        app_id = cards[-1].app_id if cards else self._api.credentials.app_id
        listing = Listing(self._api, self.chat_id, min(starts) - LOOK_BACK, app_id)
        listing.read_back_to(max(min(starts), self._read_up_to))
        threads = {}
        for card in cards:
            listed = listing.get(card.message_id)
            if thread := (listed and listed.thread_id) or self._threads.get(card.message_id):
                threads[card.message_id] = thread
        self._threads = threads
        heard_in = (event.thread_id for event in self._to_look_up.values() if event.is_in_thread)
        for thread in {*threads.values(), *heard_in}:
            listing.read_thread(thread)
        return listing

    def _messages_in(self, listing: Listing) -> Iterator[Message]:
        listed, unlisted = listing.messages, []
        for event in self._to_look_up.values():
            if listing.get(event.id) is None:
                with contextlib.suppress(ServiceError):
                    unlisted.append(self._current(event))
        for item in [*listed, *unlisted]:
            if item.edit == RECALLED:
                yield item
                continue
            item = replace(item, target=self._chat.target)
            if message := naming.resolved(item, self._chat.sent, listing):
                is_ours = item.id in self._to_look_up or self._may_lack_an_owner(message, listing)
                message = replace(message, is_pushed=is_ours, has_response=listing.answered(item))
            yield from self._completed(message, listing)
        self._to_look_up.clear()
        self._read_up_to = max([self._read_up_to, *(item.at for item in listed)])

    def _may_lack_an_owner(self, message: FeishuMessage, listing: Listing) -> bool:
        """Whether it came after a provisional card's last change, when its run may have ended."""
        question = None if message.is_bare else self._engine.question_of(message)
        if question is None or (card := listing.get(question.message_id)) is None:
            return False
        is_later = (message.written or message.at) >= card.updated
        return is_later and card.card == (question.question_id, "provisional")

    def _completed(
        self, message: FeishuMessage | None, listing: Listing | None = None
    ) -> Iterator[Message]:
        """The message with the facts that can cost a call, if the engine has a use for it."""
        engine = self._engine
        if message is None or not engine.wants(message):
            return
        if listing and (name := message.leading_id):
            if not engine.question_of(message) and listing.card_of(name):
                return  # another host's card, and no mistyped id
        elif listing and message.is_bare and not engine.is_command(message):
            message = replace(message, open_questions=listing.open_when(message))
        if message.relayed and (draft := taps.draft_in_receipt(message.text)):
            self._chat.sent.keep(message.relayed.question_id, taps.Form(draft))
        try:
            is_for_others = naming.mentions_others(message, self._api)
        except ServiceError:
            return  # the next read brings it again
        yield replace(message, is_for_others=is_for_others)
