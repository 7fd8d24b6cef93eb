"""What a button carries, and how a tap on one travels through the chat to another host."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from ..._channels.http import dumps, loads
from ..._core.model import Action, Json, Reply
from .words import say

CHANNEL = "feishu"
COMMAND = "command"  # the one key in the value of a notice's button
# A form's fields. A checkbox's name is CHECK and its option's index, and a FIELD's likewise.
TEXT, SELECT, CHECK, FIELD = "text", "select", "check", "field"

_RECEIPT = re.compile(r"[^\n]*\nhitl:1:([A-Za-z0-9_-]+)")


@dataclass(frozen=True)
class Form:
    """What a card's form held at the last tap, so that the next redraw can fill it in again.

    It is kept in a file, since a tap may reach another process than the one that draws the card.
    """

    fields: dict[str, Json]


def reply_of(value: Json, form: Json, responder: str, event_id: str) -> Reply | None:
    """The reply in a button's value and its form, or None. The caller must set `allowed`."""
    try:
        picks, text = value.get("picks"), value.get("text")
        # Every button in a form brings all its fields. Its value says which of them it means.
        if form := {name: form[name] for name in form or () if name in value.get("fields", form)}:
            own = [
                (int(name.removeprefix(FIELD)), form[name])
                for name in form
                if name.startswith(FIELD)
            ]
            text = dumps(own) if own else form.get(TEXT) or None
            selected = form.get(SELECT) or []
            checks = (name for name in form if name.startswith(CHECK))
            ticked = [name.removeprefix(CHECK) for name in checks if form[name] is True]
            chosen = [*([selected] if isinstance(selected, str) else selected), *ticked]
            picks = list(map(int, chosen)) or picks
        question_id, action, proof = value["id"], value["do"], value.get("proof")
        strings = all(isinstance(s, str) for s in (question_id, text or "", proof or ""))
        numbers = all(type(pick) is int for pick in picks or ())
        if not (strings and numbers and action in get_args(Action)):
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
    """What to refill the form with, or None. Text with a secret is dropped, not redacted."""
    if not (isinstance(form, dict) and form and value.get("draft", True)):
        return None
    return {k: v for k, v in form.items() if not isinstance(v, str) or redact(v) == v}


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


def read_receipt(text: str) -> Reply | None:
    """Trust it only in a message that our own app sent in reply to the card."""
    data = _receipt(text)
    return reply_of(data, None, str(data.get("by")), str(data.get("event", "")))


def draft_in_receipt(text: str) -> Json:
    return _receipt(text).get("draft")


def _receipt(text: str) -> dict[str, Json]:
    match = _RECEIPT.fullmatch(text)
    try:
        return loads(base64.urlsafe_b64decode(match[1] + "==")) if match else {}
    except ValueError:
        return {}
