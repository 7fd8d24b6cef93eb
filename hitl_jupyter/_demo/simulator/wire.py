"""How messages and taps look in responses and events."""

import json
from collections.abc import Sequence

from . import card_read
from .model import CARD_CALLBACK, MESSAGE_EVENT, RECALL_EVENT, App, Json, Message, mention_keys
from .tenant import Tenant

UPGRADE_NOTICE = "请升级至最新版本客户端，以查看内容"


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def json_object(text: str | bytes) -> Json | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def item(tenant: Tenant, message: Message, whole_card: bool = False) -> Json:
    """A message as send, get and list return it."""
    id_type, sender_type = ("open_id", "user") if message.from_user else ("app_id", "app")
    mentions = [
        {"key": key, "id": who, "id_type": "open_id", "name": tenant.name_of(who)}
        for key, who in mention_keys(message.mentions).items()
    ]
    return {
        **_common(message, mentions),
        "msg_type": message.msg_type,
        "deleted": message.recalled,
        "updated": len(message.versions) > 1,
        "sender": {
            "id": message.sender,
            "id_type": id_type,
            "sender_type": sender_type,
            "tenant_key": tenant.key,
        },
        "body": {"content": _content(message, whole_card)},
    }


def message_event(tenant: Tenant, app: App, message: Message) -> Json:
    mentions = [
        {"key": key, "id": {"open_id": who}, "name": tenant.name_of(who)}
        for key, who in mention_keys(message.mentions).items()
    ]
    body = {
        **_common(message, mentions),
        "chat_type": tenant.chats[message.chat_id].kind,
        "message_type": message.msg_type,
        "content": dumps(message.content),
    }
    sender = {"sender_id": {"open_id": message.sender}, "sender_type": "user"}
    return _envelope(tenant, app, MESSAGE_EVENT, 1000, {"sender": sender, "message": body})


def recall_event(tenant: Tenant, app: App, message: Message) -> Json:
    event = {
        "message_id": message.message_id,
        "chat_id": message.chat_id,
        "recall_time": str(int(tenant.clock() * 1000)),
        "recall_type": "message_owner",
    }
    return _envelope(tenant, app, RECALL_EVENT, 1000, event)


def tap_event(tenant: Tenant, app: App, message: Message, user: str, action: Json) -> Json:
    event = {
        # No user_id: that takes a scope of its own.
        "operator": {"tenant_key": tenant.key, "open_id": user},
        "token": tenant.new_id("c-"),
        "action": action,
        "host": "im_message",
        "context": {"open_message_id": message.message_id, "open_chat_id": message.chat_id},
    }
    return _envelope(tenant, app, CARD_CALLBACK, 1_000_000, event)


def _envelope(tenant: Tenant, app: App, event_type: str, ticks_a_second: int, event: Json) -> Json:
    header = {
        "event_id": tenant.new_id(""),
        "token": "",
        "create_time": str(int(tenant.clock() * ticks_a_second)),
        "event_type": event_type,
        "tenant_key": tenant.key,
        "app_id": app.app_id,
    }
    return {"schema": "2.0", "header": header, "event": event}


def _common(message: Message, mentions: Sequence[Json]) -> Json:
    fields = {
        "message_id": message.message_id,
        "chat_id": message.chat_id,
        "parent_id": message.parent_id,
        "root_id": message.root_id,
        "thread_id": message.thread_id,
        "create_time": str(int(message.created * 1000)),
        "update_time": str(int(message.updated * 1000)),
        "mentions": mentions,
    }
    return {key: value for key, value in fields.items() if value}


def _content(message: Message, whole_card: bool) -> str:
    if message.recalled:
        return "This message was recalled"
    if message.msg_type == "post" and not message.from_user:
        return dumps(next(iter(message.content.values())))
    if not message.is_card or whole_card:
        return dumps(message.content)
    card = message.card
    text = UPGRADE_NOTICE
    if not card_read.is_v2(card):
        text = card_read.visible_text({"elements": card.get("elements")})
    return dumps({"title": card_read.title(card), "elements": [[{"tag": "text", "text": text}]]})
