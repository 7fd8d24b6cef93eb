"""A group's custom bot. It can post but not hear or update, and it needs no app and no quota."""

import base64
import functools
import hmac
import math
import re
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from ..._channels.http import TIMEOUT
from ..._channels.notices import ChatNotice, Notices
from ..._core.errors import UsageError
from ..._core.model import Json, Notice, State
from ..._core.protocols import Channel, ChannelError
from ..base import BaseTransport
from ..feishu.api import Web
from ..feishu.card_message import with_less
from ..feishu.cards import WEBHOOK_BYTES, Detail, ReplyPath, notice_card, question_card
from ..feishu.errors import ServiceError
from ..job import Job, Values
from . import WebhookSettings

_KEPT = 500
# Unlike an app, a custom bot has no way to say that two requests are the same message.
_UNCONFIRMED = (
    "undelivered, as far as is known: the custom bot did not confirm the message, and a second "
    "try could post it twice. Check the network and any proxy"
)


def sign(timestamp: str, secret: str) -> str:
    # As the service has it: the string to sign is the key, and the message is empty.
    return base64.b64encode(hmac.digest(f"{timestamp}\n{secret}".encode(), b"", "sha256")).decode()


class Webhook(Channel):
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
        self._notices = Notices(self._notice, burst=1)
        self._told: OrderedDict[str, tuple[object, ServiceError | None]] = OrderedDict()

    def show(self, state: State) -> None:
        """Each call is a new message, so only the question, its outcome and a review get one."""
        name, news = state.question.id, (state.decision, state.review)
        before = state.delivery(self.name)
        sent = state.resumed and before is not None and not before.error
        told, doubt = self._told.get(name, ((None, None) if sent else None, None))
        if told != news:
            draw = functools.partial(question_card, state, ReplyPath("one_way"), self._redact)
            doubt = self._send(lambda detail: draw(detail, limit=WEBHOOK_BYTES)[0])
            self._told[name] = news, doubt
            self._told.move_to_end(name)
            if len(self._told) > _KEPT:
                self._told.popitem(last=False)
        if doubt is not None:
            raise doubt

    def notify(self, notice: Notice) -> None:
        if not notice.is_only_update:
            self._notices.offer(notice, self.sink.now())

    def poll(self, final: bool) -> float | None:
        due = self._notices.release(self.sink.now())
        return None if math.isinf(due) else max(0.0, due - self.sink.now())

    def close(self) -> None:
        self._notices.release(self.sink.now(), everything=True)
        self._web.close()

    def _notice(self, item: ChatNotice) -> None:
        notice = replace(item.notice, buttons=())  # it could hear neither a tap nor a command
        draw = functools.partial(notice_card, notice, self._redact, limit=WEBHOOK_BYTES)
        if doubt := self._send(draw):
            raise doubt

    def _send(self, draw: Callable[[Detail], Json]) -> ServiceError | None:
        """Returns the error of a message that may or may not have arrived, and raises any other."""
        detail = Detail.FULL
        while True:
            body = {"msg_type": "interactive", "card": draw(detail)}
            if self._secret:
                timestamp = str(int(self.sink.now()))
                body |= {"timestamp": timestamp, "sign": sign(timestamp, self._secret)}
            try:
                self._web.call("POST", self._url, json=body)
                return None
            except ServiceError as error:
                if error.kind == "lost":
                    return ServiceError("fatal", _UNCONFIRMED)
                detail = with_less(detail, error)


class Transport(BaseTransport[WebhookSettings]):
    label = "Feishu or Lark: a group's custom bot (one-way)"
    secret = "FEISHU_WEBHOOK_URL"

    def channel(self) -> Channel:
        if (url := self.settings.feishu_webhook_url or "").startswith(("https://", "http://")):
            secret = self.settings.feishu_webhook_secret
            return Webhook(url, secret, "remote", self.redactor)
        raise ChannelError("set FEISHU_WEBHOOK_URL to the custom bot's address, or run: hitl setup")

    def set_up(self, job: Job[WebhookSettings]) -> Values:
        url = job.secret("The custom bot's address", "feishu_webhook_url")
        if not re.fullmatch(r"https?://\S+/open-apis/bot/v2/hook/[\w-]+", url):
            form = "https://…/open-apis/bot/v2/hook/…"
            raise UsageError(f"A custom bot's address has the form {form}.")
        secret = job.talk.secret("Its signing secret", "FEISHU_WEBHOOK_SECRET", optional=True)
        if secret is None and url == self.settings.feishu_webhook_url and not job.flags.redo:
            secret = self.settings.feishu_webhook_secret
        advice = "answer with hitl answer, or in the inbox file"
        job.talk.say(f"A custom bot cannot hear replies: {advice}.")
        return {"feishu_webhook_url": url, "feishu_webhook_secret": secret}
