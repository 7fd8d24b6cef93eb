"""Reads what Slack pushes: who wrote it, where, and for whom."""

import re
from typing import Any

from ...channels import Message

_BY_PEOPLE = (None, "thread_broadcast", "file_share")  # the subtypes of a message
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def tap_in(payload: dict[str, Any]) -> Message | None:
    if payload["type"] != "block_actions" or (action := payload["actions"][0])["type"] != "button":
        return None
    user, place = payload["user"]["id"], payload["container"]
    name, chat = f"tap {user} {action['action_ts']}", _chat(place["channel_id"], user)
    tap = Message(name, chat, user, quoted=place["message_ts"], button=action["value"])
    inputs = (payload.get("state") or {}).get("values") or {}
    values = {field: _entered(each.get("value") or {}) for field, each in inputs.items()}
    return tap._replace(values=values, sender_name=payload["user"].get("username"))


def message_in(event: dict[str, Any], bot: str) -> Message | None:
    """`bot` is our bot's member ID."""
    if event["type"] != "message":
        return None
    item, before, edit = event, event.get("previous_message") or {}, 0
    if is_deleted := event.get("subtype") == "message_deleted":
        item = before
    elif event.get("subtype") == "message_changed":
        item, edit = event["message"], int(event["ts"].replace(".", ""))
        if item.get("text") == before.get("text"):  # it has gained a reply or a link's preview
            return None
    if item.get("bot_id") or item.get("subtype") not in _BY_PEOPLE:
        return None
    user, written = item["user"], (item.get("text") or "").replace(f"<@{bot}>", "")
    # A thread's first message names itself as the thread.
    thread = item.get("thread_ts") if item.get("thread_ts") != item["ts"] else None
    is_in_others_thread = bool(thread) and item.get("parent_user_id", bot) not in (bot, user)
    is_forward = any(each.get("is_share") for each in item.get("attachments") or ())
    return Message(
        item["ts"],
        _chat(event["channel"], user),
        user,
        _as_typed(written),
        thread,
        at=float(item["ts"]),
        edit=edit,
        is_deleted=is_deleted,
        is_for_others=is_in_others_thread or is_forward or bool(re.search("<[@!]", written)),
        is_media=bool(item.get("files")),
    )


def _entered(state: dict[str, Any]) -> str:
    return (state.get("selected_option") or state).get("value") or ""


def _chat(channel: str, user: str) -> str:
    """A direct chat goes by its person, as in SLACK_CHANNEL."""
    return user if channel.startswith("D") else channel


def _as_typed(text: str) -> str:
    """Slack makes a link of anything like a host's name, such as model.pt, and escapes & < >."""
    text = _MARKUP.sub(lambda m: "#" * m[1].startswith("#") + m[2] if m[2] else m[1], text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
