"""One card in the chat: sent once, patched when it changes, and trimmed if it is refused."""

import base64
import functools
import logging
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..._channels.chat.base import Chat
from ..._channels.chat.sent import ChatQuestion, SentQuestion
from ..._core import present
from ..._core.model import Block, Json
from ..._core.times import to_iso
from .api import Api
from .cards import Detail, ReplyPath, question_card
from .errors import BEING_SENT, ServiceError
from .listing import Listing
from .messages import FeishuMessage, from_listing
from .taps import Form

_log = logging.getLogger("hitl_jupyter")
_FIGURE_BYTES = 10_000_000
# The service forgets a send's uuid after an hour, and a retry would then make a second card.
_UUID_LASTS = 3300.0

# Makes the card, given how much it may show and the keys of its figures by their base64.
Draw = Callable[[Detail, Mapping[str, str]], Json]


def with_less(detail: Detail, error: ServiceError) -> Detail:
    """What to try after this refusal. Raises it if showing less cannot help."""
    if error.kind == "image" and detail < Detail.NO_FIGURES:
        return Detail.NO_FIGURES
    if error.kind == "content" and detail < Detail.NO_TEXT:
        return Detail(max(detail + 1, Detail.NO_CONTEXT))
    raise error


class CardMessage:
    """Sends with the same `once` make only one card, for an hour."""

    def __init__(self, api: Api, once: str | None = None, id: str | None = None) -> None:
        self.id = id
        self.detail = Detail.FULL
        self.in_doubt = False  # a send got no response, so the card may be there all the same
        self._api, self._once = api, once or uuid.uuid4().hex
        self._figures: dict[str, str] = {}  # empty for one that was refused
        self._shown: Json = None
        self._gone: ServiceError | None = None

    def upload(self, context: Sequence[Block]) -> None:
        """A figure that fails is left out, since the words matter more."""
        known, self._figures = self._figures, {}
        for block in present.pictures_to_send(context):
            key = known[block.text] if block.text in known else self._key(block)
            self._figures[block.text] = key

    def send(self, chat: Chat, draw: Draw) -> FeishuMessage:
        send = functools.partial(self._api.send_card, chat.target, chat.is_group, self._once)
        message = from_listing(self._put(draw, send))
        self.id = message.id
        if self.in_doubt:  # this may be the earlier try's card, which needs a patch
            self._shown = None
        return message

    def update(self, draw: Draw) -> None:
        """Makes no call if the card is as it was."""
        self._put(draw, lambda card: self._api.patch_card(str(self.id), card))

    def _put(self, draw: Draw, call: Callable[[Json], Json]) -> Json:
        if self._gone is not None:
            raise self._gone
        detail = self.detail
        while (card := draw(detail, self._figures)) != self._shown:
            try:
                result = call(card)
            except ServiceError as error:
                if error.kind == "lost" or error.code == BEING_SENT:
                    self.in_doubt, self._shown = self.id is None, None
                if error.kind == "gone":
                    self._gone = error
                detail = with_less(detail, error)
            else:
                self.detail, self._shown = detail, card
                return result
        return None

    def _key(self, figure: Block) -> str:
        data = base64.b64decode(figure.text)
        if not 0 < len(data) <= _FIGURE_BYTES or "svg" in figure.mime:
            return ""
        try:
            return self._api.upload_image(data, figure.mime)
        except ServiceError as error:
            _log.info("hitl: a figure did not reach Feishu: %s", error)
            return ""


class QuestionCard:
    """Sends a question's card exactly once, and keeps it up to date."""

    def __init__(self, chat: Chat, api: Api, question: ChatQuestion) -> None:
        self._chat, self._api, self._question = chat, api, question
        asked = question.state.question
        # The same in any process that takes the question up, so that the service sees a repeat.
        once = f"{asked.id} {to_iso(asked.asked_at)}"
        self.message = CardMessage(api, once, question.record.message_id)
        self.message.in_doubt = question.state.resumed
        self.message.upload(() if asked.private else asked.context)
        self.path: ReplyPath | None = None  # what it was last drawn for
        self._first_try = asked.asked_at if question.state.resumed else None

    def send(self, path: ReplyPath) -> None:
        chat, question, state = self._chat, self._question, self._question.state
        self._first_try = self._first_try or chat.sink.now()
        may_repeat = self.message.in_doubt and chat.sink.now() - self._first_try > _UUID_LASTS
        sent = (self._find() if may_repeat else None) or self.message.send(chat, self._draw(path))
        self.message.id = sent.id
        question.record = replace(
            question.record,
            message_id=sent.id,
            chat=sent.chat_id,
            app_id=self._api.credentials.app_id or sent.sender,
            created=sent.at,
            text=chat.redact(state.redact(state.question.text))[:1000],
        )
        is_fresh = state.is_open and not state.resumed
        if is_fresh and present.tone(state.question) == "critical" and chat.allowed:
            try:
                self._api.buzz(sent.id, chat.allowed)
            except ServiceError as error:  # most apps lack the scope, and the card has arrived
                _log.info("hitl: Feishu did not buzz: %s", error)

    def take_over(self, earlier: SentQuestion, path: ReplyPath) -> None:
        """What was typed before now was for the earlier question, so it counts as created now."""
        self.message.id = earlier.message_id
        try:
            self.update(path)
        except ServiceError as error:
            if error.kind != "gone":
                raise
            self.message = CardMessage(self._api)
            asked = self._question.state.question
            self.message.upload(() if asked.private else asked.context)
            return self.send(path)
        own, created = self._question.record, self._chat.sink.now() + self._api.skew
        own = replace(own, message_id=earlier.message_id, chat=earlier.chat, app_id=earlier.app_id)
        self._question.record = replace(own, created=created, text=earlier.text)
        return None

    def update(self, path: ReplyPath) -> None:
        before = self._question.record
        try:
            self.message.update(self._draw(path))
        except ServiceError:
            self._question.record = before  # the card still has its old menu
            raise
        self.path = path

    def _draw(self, path: ReplyPath) -> Draw:
        chat, question, state = self._chat, self._question, self._question.state
        if not question.is_awaited:
            chat.sent.drop(state.question.id, Form)
        draft = chat.sent.kept(state.question.id, Form) or Form({})

        def draw(detail: Detail, figures: Mapping[str, str]) -> Json:
            card, has_menu = question_card(state, path, chat.redact, detail, figures, draft.fields)
            if question.is_awaited:  # a closed card lists no options, so its last list still holds
                question.record = replace(question.record, has_menu=has_menu)
            return card

        return draw

    def _find(self) -> FeishuMessage | None:
        chat, asked, app = self._chat, self._question.state.question, self._api.credentials.app_id
        chat_id = chat.target if chat.is_group else chat.sent.chat_with(chat.target)
        if chat_id is None:
            return None
        try:
            return Listing(self._api, chat_id, asked.asked_at - 3600, app).card_of(asked.id, app)
        except ServiceError as error:
            if error.retry:
                raise
        return None
