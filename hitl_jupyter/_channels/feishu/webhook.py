"""A group's custom bot. It can post but not hear or update, and it needs no app and no quota."""

import base64
import hmac
import math
from collections import OrderedDict
from collections.abc import Callable
from typing import Literal

from ..._core.model import Json, Notice, State
from ..._core.protocols import Sink
from ..http import TIMEOUT
from ..notices import Notices
from .cards import WEBHOOK_BYTES, Detail, Reach, notice_card, question_card
from .errors import ServiceError
from .post import with_less
from .web import Web, patiently

_KEPT = 500
# Unlike an app, a custom bot has no way to say that two requests are the same message.
_UNCONFIRMED = (
    "undelivered, as far as is known: the custom bot did not confirm the message, and a second "
    "try could post it twice. Check the network and any proxy"
)


def sign(timestamp: str, secret: str) -> str:
    # As the service has it: the string to sign is the key, and the message is empty.
    return base64.b64encode(hmac.digest(f"{timestamp}\n{secret}".encode(), b"", "sha256")).decode()


class Webhook:
    name = "webhook"

    def __init__(
        self,
        url: str,
        secret: str | None,
        role: Literal["remote", "standby"],
        redact: Callable[[str], str],
        timeout: float = TIMEOUT,
    ) -> None:
        self.role = role
        self._url, self._secret, self._redact = url, secret, redact
        self._web = Web(timeout)
        self._notices = Notices(lambda: self._notice, burst=1)
        self._told: OrderedDict[str, tuple[object, ServiceError | None]] = OrderedDict()

    def start(self, sink: Sink) -> None:
        self._sink = sink

    def show(self, state: State) -> None:
        """Each call is a new message, so only the question, its outcome and a review get one."""
        name, news = state.question.id, (state.decision, state.review)
        before = state.delivery(self.name)
        sent = state.resumed and before is not None and not before.error
        told, doubt = self._told.get(name, ((None, None) if sent else None, None))
        if told != news:
            doubt = self._tell(state)
            self._told[name] = news, doubt
            self._told.move_to_end(name)
            if len(self._told) > _KEPT:
                self._told.popitem(last=False)
        if doubt is not None:
            raise doubt

    def notify(self, notice: Notice) -> None:
        self._notices.offer(notice, self._sink.now())

    def poll(self, final: bool) -> float | None:
        due = self._notices.release(self._sink.now())
        return None if math.isinf(due) else max(0.0, due - self._sink.now())

    def close(self) -> None:
        self._notices.release(self._sink.now(), everything=True)
        self._web.close()

    def _tell(self, state: State) -> ServiceError | None:
        """Returns the error of a message that may or may not have arrived."""

        def draw(detail: Detail) -> Json:
            return question_card(state, Reach("one_way"), redact, detail, limit=WEBHOOK_BYTES).card

        def redact(text: str) -> str:
            return self._redact(state.redact(text))

        try:
            self._send(draw)
        except ServiceError as error:
            if error.kind != "lost":
                raise
            return ServiceError("fatal", _UNCONFIRMED)
        return None

    def _notice(self, notice: Notice) -> None:
        try:
            self._send(lambda detail: notice_card(notice, self._redact, detail, {}, WEBHOOK_BYTES))
        except ServiceError as error:
            raise ServiceError("fatal", _UNCONFIRMED) if error.kind == "lost" else error from None

    def _send(self, draw: Callable[[Detail], Json]) -> None:
        detail = Detail.FULL
        while True:
            try:
                return self._post(draw(detail))
            except ServiceError as error:
                detail = with_less(detail, error)

    def _post(self, card: Json) -> None:
        body = {"msg_type": "interactive", "card": card}
        if self._secret:
            timestamp = str(int(self._sink.now()))
            body |= {"timestamp": timestamp, "sign": sign(timestamp, self._secret)}
        patiently(lambda: self._web.call("POST", self._url, json=body))
