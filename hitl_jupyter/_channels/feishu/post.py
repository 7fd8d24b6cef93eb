"""One card in the chat: sent once, patched when it changes, and trimmed if it is refused."""

import base64
import logging
import uuid
from collections.abc import Callable, Mapping, Sequence

from ..._core.model import Block, Json
from .api import Api
from .audience import Audience
from .cards import Detail
from .errors import BEING_SENT, ServiceError
from .messages import Message, from_listing

_log = logging.getLogger("hitl_jupyter")
_FIGURES = 4
_FIGURE_BYTES = 10_000_000

# Makes the card, given how much it may show and the keys of its figures by their base64.
Draw = Callable[[Detail, Mapping[str, str]], Json]


def with_less(detail: Detail, error: ServiceError) -> Detail:
    """What to try after this refusal. Raises it if showing less cannot help."""
    if error.kind == "image" and detail < Detail.NO_FIGURES:
        return Detail.NO_FIGURES
    if error.kind == "content" and detail < Detail.NO_TEXT:
        return Detail(max(detail + 1, Detail.NO_CONTEXT))
    raise error


class Post:
    def __init__(self, api: Api, audience: Audience, once: str | None = None) -> None:
        self.message: Message | None = None
        self.in_doubt = False  # a send got no response, so the card may be there all the same
        self._api, self._audience = api, audience
        self._once = once or uuid.uuid4().hex
        self._detail = Detail.FULL
        self._figures: dict[str, str] = {}  # empty for one that was refused
        self._shown: Json = None
        self._gone: ServiceError | None = None

    def upload(self, context: Sequence[Block]) -> None:
        """A figure that fails is left out, since the words matter more."""
        known, self._figures = self._figures, {}
        for block in [block for block in context if block.kind == "image"][:_FIGURES]:
            self._figures[block.text] = (
                known[block.text] if block.text in known else self._key(block)
            )

    def show(self, draw: Draw) -> None:
        if self._gone is not None:
            raise self._gone
        detail = self._detail
        while (card := draw(detail, self._figures)) != self._shown:
            try:
                self._put(card)
            except ServiceError as error:
                if error.kind == "lost" or error.code == BEING_SENT:
                    self.in_doubt, self._shown = self.message is None, None
                if error.kind == "gone":
                    self._gone = error
                detail = with_less(detail, error)
            else:
                self._detail = detail

    def start_afresh(self) -> None:
        """Allow everything again, for new content."""
        self._detail = Detail.FULL

    def _put(self, card: Json) -> None:
        if self.message is not None:
            self._api.patch_card(self.message.id, card)
            self._shown = card
            return
        sent = self._api.send_card(self._audience.id_type, self._audience.target, card, self._once)
        if not sent.get("message_id"):
            raise ServiceError(
                "lost", "the service did not confirm the card. It will be tried again"
            )
        self.message = from_listing(sent)
        # After a doubt, this may be the earlier try's card, which needs a patch.
        self._shown = None if self.in_doubt else card

    def _key(self, figure: Block) -> str:
        data = base64.b64decode(figure.text)
        if not 0 < len(data) <= _FIGURE_BYTES or "svg" in figure.mime:
            return ""
        try:
            return self._api.upload_image(data, figure.mime)
        except ServiceError as error:
            _log.info("hitl: a figure did not reach Feishu: %s", error)
            return ""
