"""The custom bot: one-way, into the group."""

import base64
import hmac

from .. import card_read
from ..card_check import check_card
from ..errors import ApiError
from ..model import Json
from .base import Endpoint, endpoint, success

MAX_BYTES = 20 * 1024
MAX_CLOCK_SKEW = 3600


class CustomBot(Endpoint):
    @endpoint("webhook")
    def post(self, token: str) -> Json:
        tenant, webhook = self.tenant, self.tenant.webhook
        if token != webhook.token:
            raise ApiError(19001)
        if len(self.request.body) > MAX_BYTES:
            raise ApiError(9499, "the body is over 20 KB")
        body = self.json_body()
        if webhook.secret and not self._is_signed(body):
            raise ApiError(19021)
        content, searched = self._content(body)
        if webhook.keywords and not any(word in searched for word in webhook.keywords):
            raise ApiError(19024)
        tenant.limits.admit_webhook()
        tenant.post(tenant.group, "webhook", body["msg_type"], content)
        return success({})

    def _is_signed(self, body: Json) -> bool:
        timestamp = str(body.get("timestamp"))
        if not timestamp.isdecimal() or abs(self.tenant.clock() - int(timestamp)) > MAX_CLOCK_SKEW:
            return False
        # The string to sign is the key, and the message is empty.
        digest = hmac.digest(f"{timestamp}\n{self.tenant.webhook.secret}".encode(), b"", "sha256")
        return body.get("sign") == base64.b64encode(digest).decode()

    def _content(self, body: Json) -> tuple[Json, str]:
        """The message's content, and the text in which keywords are looked for."""
        match body:
            case {"msg_type": "text", "content": {"text": str(text)}}:
                return {"text": text}, text
            case {"msg_type": "interactive", "card": dict(card)}:
                try:
                    check_card(card, self.tenant.images)
                except ApiError as error:
                    raise ApiError(9499, error.msg) from None
                return card, card_read.visible_text(card)
        raise ApiError(9499, "send text with content.text, or interactive with a card object")
