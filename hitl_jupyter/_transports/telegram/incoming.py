"""Reads an update from the Bot API: who wrote it, where, and for whom."""

import re
from dataclasses import dataclass, replace

from ..._channels.addressing import holds_mention, split_id
from ..._channels.chat.message import Message
from ..._core.model import Json

# In place of a sender's number. Anonymous admins all share one, so it must not be on an allowlist.
ANONYMOUS = "anonymous"
_MEDIA = ("photo", "voice", "audio", "video", "video_note", "sticker", "animation", "document")


@dataclass(frozen=True)
class Place:
    """A chat, and in a forum one of its topics. It is written CHAT or CHAT/TOPIC."""

    chat: str
    topic: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Place | None":
        if not (found := re.fullmatch(r"(-?[0-9]+)(?:/([0-9]{1,10}))?", text)):
            return None
        topic = int(found[2] or 1)
        return cls(found[1], topic if topic > 1 else None)  # General is 1, which the API refuses

    @classmethod
    def of(cls, item: dict[str, Json]) -> "Place":
        topic = item.get("message_thread_id") if item.get("is_topic_message") else None
        return cls(str((item.get("chat") or {}).get("id")), topic)

    @property
    def is_group(self) -> bool:
        """A person's chat has that person's id, and a group's id is negative."""
        return self.chat.startswith("-")

    @property
    def parameters(self) -> dict[str, Json]:
        return {"chat_id": self.chat} | ({"message_thread_id": self.topic} if self.topic else {})

    def __str__(self) -> str:
        return f"{self.chat}/{self.topic}" if self.topic else self.chat


def sender_of(item: dict[str, Json]) -> str | None:
    """Who wrote a message, or None if it is somebody else's words that they passed on."""
    if "forward_origin" in item or "via_bot" in item:
        return None
    if "sender_chat" in item:
        return ANONYMOUS
    return str(item["from"]["id"]) if "from" in item else None


def message_in(
    update: dict[str, Json], fetched: float, here: Place, me: dict[str, Json]
) -> Message | None:
    """`me` is our bot, as getMe gives it."""
    tap = update.get("callback_query")
    item = (tap or update).get("message") or update.get("edited_message") or {}
    if Place.of(item).chat != here.chat:
        return None
    if tap is not None:
        name, who, data = f"tap {tap['id']}", str(tap["from"]["id"]), str(tap.get("data"))
        message = Message(name, "", who, fetched, str(item.get("message_id")), button=data)
        return replace(message, sender_name=_name(tap["from"]))
    # In a group, a command comes as /stop@the_bot.
    ours = rf"@{re.escape(me['username'])}(?![A-Za-z0-9_])"
    words = re.sub(ours, "", str(item.get("text") or ""), flags=re.IGNORECASE).strip()
    sender, is_media = sender_of(item), any(kind in item for kind in _MEDIA)
    if sender is None or words == "/start" or not (words or is_media):
        return None
    if here.is_group and Place.of(item) != here and not split_id(words)[0]:
        return None  # talk in another topic
    # Its date is in whole seconds on Telegram's clock, so it is used only if fetched much later.
    at = min(fetched, item.get("date", fetched) + 5)
    message = Message(str(item["message_id"]), words, sender, at, is_media=is_media)
    quoted = item.get("reply_to_message") or {}
    # In a forum, each message quotes its topic's first.
    quoted = {} if "forum_topic_created" in quoted else quoted
    # Someone with no username is mentioned by an entity alone.
    people = [each["user"] for each in item.get("entities") or () if "user" in each]
    people += [quoted.get("from") or {}] if quoted else []
    has_others = any(str(person.get("id")) not in (str(me["id"]), sender) for person in people)
    message = replace(message, quoted=str(quoted["message_id"]) if quoted else None)
    is_for_others = has_others or "external_reply" in item or holds_mention(words)
    edit = update["update_id"] if "edited_message" in update else 0
    called = _name(item.get("from") or {})
    return replace(message, edit=edit, is_for_others=is_for_others, sender_name=called)


def _name(person: dict[str, Json]) -> str | None:
    parts = (str(person[key]) for key in ("first_name", "last_name") if person.get(key))
    return " ".join(parts) or person.get("username")
