"""Handles a tap, which may be on any card of the app, and finds the toast for it in time."""

import threading
import time
from concurrent import futures
from dataclasses import replace

from ..._channels.chat.base import Chat
from ..._channels.chat.message import Message
from ..._core.model import Json, Outcome, Reply
from ..._core.text import clip
from . import audience, taps
from .api import Api
from .cards import abandoned_card
from .errors import ServiceError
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


class TapHandler:
    def __init__(self, chat: Chat, api: Api) -> None:
        self._chat, self._api = chat, api

    def respond(self, push: dict[str, Json]) -> Json:
        """Hand in the tap, and return the response for the phone."""
        end, event = time.monotonic() + _BUDGET, push["event"]
        action, user = event["action"], event["operator"]["open_id"]
        value, form = action.get("value"), action.get("form_value")
        card, tap_id = event["context"]["open_message_id"], push["header"]["event_id"]
        if isinstance(value, dict) and isinstance(data := value.get(taps.COMMAND), str):
            now = self._chat.sink.now()
            tap = Message(tap_id, "", user, now, card, button=data, is_pushed=True)
            outcome = self._chat.engine.hear(tap)
            return self._toast_for(outcome) if outcome and outcome.message else None
        if (reply := taps.reply_of(value, form, user, tap_id)) is None:
            return _toast("error", say("en", "not_ours"))
        # The allowlist is the asker's, which need not be this process's.
        reply = replace(reply, allowed=audience.is_in(str(value.get("who")), user))
        language = str(value.get("lang"))
        draft = taps.draft_of(value, form, self._chat.redact) if reply.allowed else None
        question = self._chat.sent.by_question(reply.question_id)
        if draft and question:
            self._chat.sent.keep(reply.question_id, taps.Form(draft))
        try:
            outcome = self._chat.sink.hear(reply).result(_BUDGET)
        except futures.TimeoutError:
            return _toast("warning", say(language, "slow"))
        if outcome.kind == "unknown":
            sent = value.get("relay", True) and self._relay(reply, draft, card, language, end)
            if not reply.allowed:
                return _toast("error", say(language, "refused"))
            if not sent:
                return _toast("error", say(language, "not_relayed"))
            return _toast("info", say(language, "relayed"))
        response = self._toast_for(outcome)
        if question and outcome.message == say(language, "abandoned"):
            # The process that asked died with the card open, so nobody else will close it.
            ended = abandoned_card(question.question_id, question.text, language)
            response["card"] = {"type": "raw", "data": ended}
        return response

    def _toast_for(self, outcome: Outcome) -> dict[str, Json]:
        return _toast(_TOASTS.get(outcome.kind, "info"), self._chat.redact(outcome.message))

    def _relay(self, reply: Reply, draft: Json, card: str, language: str, end: float) -> bool:
        """Post the tap as a receipt under the card, where the host that asked will read it."""
        sent = threading.Event()

        def post() -> None:
            receipt = taps.write_receipt(reply, draft, language, self._chat.redact)
            for _ in range(2):
                try:
                    self._api.reply(card, receipt, f"receipt {reply.id}")
                    return sent.set()
                except ServiceError as error:
                    if not error.retry or time.monotonic() + error.after >= end:
                        break
                    time.sleep(error.after)
            return None

        # On a thread, since a hung call must not hold back the toast.
        thread = threading.Thread(target=post, name="hitl-feishu-relay", daemon=True)
        try:
            thread.start()
            thread.join(max(0.0, end - time.monotonic()))
        except RuntimeError:  # the interpreter is exiting
            post()
        return sent.is_set()


def _toast(kind: str, text: str) -> dict[str, Json]:
    return {"toast": {"type": kind, "content": clip(text, 200)}}
