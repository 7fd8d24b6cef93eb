"""A chat message in one shape, whether an event or a listing brought it."""

import re
from dataclasses import dataclass, field

from ..._core.model import Json
from ..http import loads
from . import titles


@dataclass(frozen=True)
class Message:
    id: str
    chat_id: str
    sender: str
    from_user: bool
    created: float
    updated: float
    parent_id: str = ""
    root_id: str = ""
    thread_id: str = ""
    text: str = field(default="", repr=False)
    card: tuple[str, titles.Stage] | None = None  # for a question's card, its id and stage


def from_event(event: dict[str, Json]) -> Message:
    sender, message = event["sender"], event["message"]
    user = (sender.get("sender_id") or {}).get("open_id", "")
    kind, content = message.get("message_type"), message.get("content")
    return _message(message, user, sender.get("sender_type") == "user", kind, content)


def from_listing(item: dict[str, Json]) -> Message:
    sender = item.get("sender") or {}
    content = None if item.get("deleted") else (item.get("body") or {}).get("content")
    from_user = sender.get("sender_type") == "user"
    return _message(item, sender.get("id", ""), from_user, item.get("msg_type"), content)


def disarm(text: str) -> str:
    """Text for a text message, where <at> would call people and [a](b) would hide a link."""
    return text.replace("<", "‹").replace(">", "›").replace("](", "] (")


def _message(data: Json, sender: str, from_user: bool, kind: str | None, content: Json) -> Message:
    body, created = loads(content), int(data.get("create_time") or 0) / 1000
    is_card = kind == "interactive" and not from_user
    return Message(
        data["message_id"],
        data.get("chat_id", ""),
        sender,
        from_user,
        created,
        max(created, int(data.get("update_time") or 0) / 1000),
        data.get("parent_id") or "",
        data.get("root_id") or "",
        data.get("thread_id") or "",
        _text(kind, body),
        titles.read(str(body.get("title"))) if is_card else None,
    )


def _text(kind: str | None, body: dict[str, Json]) -> str:
    if kind == "post":
        lines = ("".join(part.get("text", "") for part in row) for row in body.get("content") or ())
        text = "\n".join([body.get("title") or "", *lines])
    else:
        text = str(body.get("text", "")) if kind == "text" else ""
    # The client writes a mention as a placeholder, and turns a typed address into a link.
    text = re.sub(r"@_(?:user_\d+|all)\b", "", text)
    return re.sub(r"\[([^\[\]]*)\]\(\w+:[^()\s]*\)", r"\1", text).strip()
