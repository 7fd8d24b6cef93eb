"""A chat message in one shape, whether an event or a listing brought it."""

import re
from dataclasses import dataclass, replace

from ..._channels.chat.message import RECALLED, Message
from ..._channels.http import loads
from ..._core.model import Json
from . import titles

# The client writes a mention as a placeholder.
_PLACEHOLDER = re.compile(r"@_(?:user_\d+|all)(?![A-Za-z0-9_])")


@dataclass(frozen=True)
class FeishuMessage(Message):
    """Its times are on the service's clock, and its `edit` is a time in milliseconds.

    In a thread, `quoted` is the thread's first message.
    """

    sender: str
    chat_id: str = ""
    from_user: bool = False
    updated: float = 0.0
    root_id: str = ""
    thread_id: str = ""
    card: tuple[str, titles.Stage] | None = None  # for a question's card, its id and stage
    mentions: frozenset[str] = frozenset()  # the ids of people and bots

    @property
    def content(self) -> object:
        return self.text, self.mentions

    @property
    def is_in_thread(self) -> bool:
        return bool(self.thread_id and self.quoted)


def from_event(event: dict[str, Json]) -> FeishuMessage:
    sender, message = event["sender"], event["message"]
    user = (sender.get("sender_id") or {}).get("open_id", "")
    kind, content = message.get("message_type"), message.get("content")
    found = _message(message, user, sender.get("sender_type") == "user", kind, content)
    target = user if message.get("chat_type") == "p2p" else found.chat_id
    return replace(found, is_pushed=True, target=target)


def from_listing(item: dict[str, Json]) -> FeishuMessage:
    sender = item.get("sender") or {}
    content = None if item.get("deleted") else (item.get("body") or {}).get("content")
    from_user = sender.get("sender_type") == "user"
    return _message(item, sender.get("id", ""), from_user, item.get("msg_type"), content)


def _message(
    data: Json, sender: str, from_user: bool, kind: str | None, content: Json
) -> FeishuMessage:
    body, created = loads(content), int(data.get("create_time") or 0)
    updated = max(created, int(data.get("update_time") or 0))
    is_card = kind == "interactive" and not from_user
    written = _written(kind, body)
    # The client turns a typed address into a link.
    text = re.sub(r"\[([^\[\]]*)\]\(\w+:[^()\s]*\)", r"\1", _PLACEHOLDER.sub("", written)).strip()
    return FeishuMessage(
        data["message_id"],
        text,
        sender,
        created / 1000,
        quoted=data.get("parent_id") or None,
        edit=RECALLED if data.get("deleted") else updated if data.get("updated") else 0,
        is_media=from_user and kind != "text" and not (text or data.get("deleted")),
        written=(updated if data.get("updated") else created) / 1000,
        chat_id=data.get("chat_id", ""),
        from_user=from_user,
        updated=updated / 1000,
        root_id=data.get("root_id") or "",
        thread_id=data.get("thread_id") or "",
        card=titles.read(str(body.get("title"))) if is_card else None,
        mentions=_mentions(written, data.get("mentions") or ()),
    )


def _written(kind: str | None, body: dict[str, Json]) -> str:
    if kind != "post":
        return str(body.get("text", "")) if kind == "text" else ""

    def piece(part: dict[str, Json]) -> str:
        if part.get("tag") != "at":
            return str(part.get("text", ""))
        key = str(part.get("user_id"))
        return f"{key if _PLACEHOLDER.fullmatch(key) else '@_all'} "

    lines = ("".join(map(piece, row)) for row in body.get("content") or ())
    return "\n".join([body.get("title") or "", *lines])


def _mentions(written: str, listed: Json) -> frozenset[str]:
    """A placeholder that is not explained, such as that for everyone, stands for itself."""
    ids = {each.get("key"): each.get("id") for each in listed}
    found = (ids.get(key, key) for key in {*ids, *_PLACEHOLDER.findall(written)})
    # An event gives each id in all its forms.
    return frozenset(str(each.get("open_id") if isinstance(each, dict) else each) for each in found)
