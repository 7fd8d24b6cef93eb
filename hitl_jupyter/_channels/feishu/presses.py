"""Handles a tap, which may be on any card of the app, and finds the toast for it in time."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import replace

from ..._core.model import Json, Reply
from ..._core.protocols import Sink
from . import audience, taps
from .api import Api
from .cards import abandoned_card
from .errors import ServiceError
from .register import Register
from .words import say

_BUDGET = 2.5  # of the three seconds that the phone waits
_TOASTS = {
    "accepted": "success",
    "extended": "success",
    "reviewed": "success",
    "armed": "warning",
    "invalid": "warning",
    "late": "warning",
    "refused": "error",
}


class Presses:
    def __init__(
        self, api: Api, sink: Sink, register: Register, redact: Callable[[str], str]
    ) -> None:
        self._api, self._sink, self._register, self._redact = api, sink, register, redact

    def respond(self, push: dict[str, Json]) -> Json:
        """Hand in the tap, and return the response for the phone."""
        end, event = time.monotonic() + _BUDGET, push["event"]
        action, user = event["action"], event["operator"]["open_id"]
        value, form = action.get("value"), action.get("form_value")
        reply = taps.reply_of(value, form, user, push["header"]["event_id"])
        if reply is None:
            return _toast("error", say("en", "not_ours"))
        # The allowlist is the asker's, which need not be this process's.
        reply = replace(reply, allowed=audience.is_in(str(value.get("who")), user))
        language = str(value.get("lang"))
        draft = taps.draft_of(value, form, self._redact) if reply.allowed else None
        if draft and self._register.by_question(reply.question_id):
            self._register.keep_draft(reply.question_id, draft)
        try:
            outcome = self._sink.hear(reply).result(_BUDGET)
        except futures.TimeoutError:
            return _toast("warning", say(language, "slow"))
        card = event["context"]["open_message_id"]
        if outcome.kind == "unknown":
            sent = value.get("relay", True) and self._relay(reply, draft, card, language, end)
            if not reply.allowed:
                return _toast("error", say(language, "refused"))
            if not sent:
                return _toast("error", say(language, "not_relayed"))
            return _toast("info", say(language, "relayed"))
        response = _toast(_TOASTS.get(outcome.kind, "info"), self._redact(outcome.message))
        posted = self._register.by_message(card)
        if posted and outcome.message == say(language, "abandoned"):
            # Its owner died with the card open, and nobody else will ever close it.
            ended = abandoned_card(posted.question_id, posted.text, language)
            response["card"] = {"type": "raw", "data": ended}
        return response

    def _relay(self, reply: Reply, draft: Json, card: str, language: str, end: float) -> bool:
        """Leave a receipt under the card, where its owner will look."""
        sent: futures.Future[bool] = futures.Future()

        def post() -> None:
            receipt = taps.write_receipt(reply, draft, language, self._redact)
            for _ in range(2):
                try:
                    self._api.reply(card, receipt, f"receipt {reply.id}")
                    return sent.set_result(True)
                except ServiceError as error:
                    if not error.retry or time.monotonic() + error.after >= end:
                        break
                    time.sleep(error.after)
            return sent.set_result(False)

        try:
            # On a thread, since a hung call must not hold back the toast.
            threading.Thread(target=post, name="hitl-feishu-relay", daemon=True).start()
        except RuntimeError:  # the interpreter is exiting
            post()
        try:
            return sent.result(max(0.0, end - time.monotonic()))
        except futures.TimeoutError:
            return False


def _toast(kind: str, text: str) -> dict[str, Json]:
    return {"toast": {"type": kind, "content": text if len(text) <= 200 else f"{text[:199]}…"}}
