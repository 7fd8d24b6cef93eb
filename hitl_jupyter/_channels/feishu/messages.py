"""A chat message in one shape, whether an event or a listing brought it."""

import re
from dataclasses import dataclass, field

from ..._core.model import Json
from ..edits import RECALLED, Version
from ..http import loads
from . import titles

# The client writes a mention as a placeholder.
_PLACEHOLDER = re.compile(r"@_(?:user_\d+|all)(?![A-Za-z0-9_])")


@dataclass(frozen=True)
class Message:
    id: str
    chat_id: str
    sender: str
    from_user: bool
    created: float
    updated: float
    parent_id: str = ""  # what it quotes, or in a thread the thread's first message
    root_id: str = ""
    thread_id: str = ""
    text: str = field(default="", repr=False)  # without its mentions
    card: tuple[str, titles.Stage] | None = None  # for a question's card, its id and stage
    mentions: frozenset[str] = frozenset()  # the ids of people and bots
    edit: int = 0  # when it was last edited, in milliseconds, or RECALLED
    is_media: bool = False  # a picture, a voice message or the like

    @property
    def version(self) -> Version:
        return Version(self.edit, " ".join([self.text, *sorted(self.mentions)]))

    @property
    def written(self) -> float:
        """When its present words were."""
        return self.updated if self.edit else self.created

    @property
    def is_in_thread(self) -> bool:
        return bool(self.thread_id and self.parent_id)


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
    body, created = loads(content), int(data.get("create_time") or 0)
    updated = max(created, int(data.get("update_time") or 0))
    is_card = kind == "interactive" and not from_user
    written = _written(kind, body)
    # The client turns a typed address into a link.
    text = re.sub(r"\[([^\[\]]*)\]\(\w+:[^()\s]*\)", r"\1", _PLACEHOLDER.sub("", written)).strip()
    return Message(
        data["message_id"],
        data.get("chat_id", ""),
        sender,
        from_user,
        created / 1000,
        updated / 1000,
        data.get("parent_id") or "",
        data.get("root_id") or "",
        data.get("thread_id") or "",
        text,
        titles.read(str(body.get("title"))) if is_card else None,
        _mentions(written, data.get("mentions") or ()),
        RECALLED if data.get("deleted") else updated if data.get("updated") else 0,
        from_user and kind != "text" and not (text or data.get("deleted")),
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
