"""What a button carries, and how a tap on one travels through the chat to another host."""

import base64
import re
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from ..._core.model import Action, Json, Reply
from ..http import dumps, loads
from .words import say

CHANNEL = "feishu"
# A form's fields. A checkbox's name is CHECK and its option's index.
TEXT, SELECT, CHECK = "text", "select", "check"

_RECEIPT = re.compile(r"[^\n]*\nhitl:1:([A-Za-z0-9_-]+)")


def reply_of(value: Json, form: Json, responder: str, event_id: str) -> Reply | None:
    """The reply in a button's value and its form, allowed by nobody yet. None if it is not one."""
    try:
        picks, text = value.get("picks"), value.get("text")
        # Every button in a form brings all its fields. Its value says which of them it means.
        if form := {name: form[name] for name in form or () if _is_meant(name, value)}:
            text = form.get(TEXT) or None
            selected = form.get(SELECT) or []
            ticked = [
                n.removeprefix(CHECK) for n in form if n.startswith(CHECK) and form[n] is True
            ]
            chosen = [*([selected] if isinstance(selected, str) else selected), *ticked]
            picks = list(map(int, chosen)) or picks
        question_id, action, proof = value["id"], value["do"], value.get("proof")
        strings = all(isinstance(s, str) for s in (question_id, text or "", proof or ""))
        if not (
            strings and action in get_args(Action) and all(type(p) is int for p in picks or ())
        ):
            return None
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    return Reply(
        question_id,
        CHANNEL,
        action,
        None if picks is None else tuple(picks),
        text,
        literal=True,
        responder=responder,
        allowed=False,
        id=event_id or None,
        caution="repeat",
        proof=proof,
    )


def draft_of(value: Json, form: Json, redact: Callable[[str], str]) -> Json:
    """What to fill the form with again, or None. Redacted text would be sent for the real one."""
    if not (isinstance(form, dict) and form and value.get("draft", True)):
        return None
    text = str(form.get(TEXT) or "")
    return {**form, TEXT: text if redact(text) == text else ""}


def write_receipt(reply: Reply, draft: Json, language: str, redact: Callable[[str], str]) -> str:
    """The whole group can read a receipt, so typed text is redacted before it is encoded."""
    data = {
        "id": reply.question_id,
        "do": reply.action,
        "picks": reply.picks,
        "text": reply.text and redact(reply.text),
        "proof": reply.proof,
        "by": reply.responder,
        "event": reply.id,
        "draft": draft,
    }
    packed = dumps({name: item for name, item in data.items() if item is not None}).encode()
    code = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    return f"{say(language, 'receipt', id=reply.question_id)}\nhitl:1:{code}"


def read_receipt(text: str, allowed: tuple[str, ...]) -> Reply | None:
    """Only for a message that our own app sent in reply to the card."""
    data = _receipt(text)
    reply = reply_of(data, None, str(data.get("by")), str(data.get("event", "")))
    return reply and replace(reply, allowed=reply.responder in allowed)


def draft_in_receipt(text: str) -> Json:
    return _receipt(text).get("draft")


def _receipt(text: str) -> dict[str, Json]:
    match = _RECEIPT.fullmatch(text)
    try:
        return loads(base64.urlsafe_b64decode(match[1] + "==")) if match else {}
    except ValueError:
        return {}


def _is_meant(field: str, value: Json) -> bool:
    return "fields" not in value or field in value["fields"]
