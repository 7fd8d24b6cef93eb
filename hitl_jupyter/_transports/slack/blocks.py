"""Draws a post in Block Kit, with no part in which Slack would look for mentions or markup."""

import html
from collections.abc import Sequence
from typing import Any

from ...channels import Button, Field, Post

_PREVIEW = 300  # characters of the notification


def content(post: Post) -> dict[str, Any]:
    """The arguments that sending and updating have in common."""
    words = {"type": "rich_text_section", "elements": [{"type": "text", "text": post.text}]}
    text = {"type": "rich_text", "elements": [words]}
    blocks = [text, *map(_input, post.fields), *map(_row, post.buttons)]
    preview = html.escape(post.text[:_PREVIEW], quote=False)
    return {"blocks": blocks, "text": preview, "parse": "none"}


def _input(field: Field) -> dict[str, Any]:
    """While a block keeps its id, Slack keeps what was typed in it when the message is updated."""
    options = [{"text": _plain(choice), "value": choice} for choice in field.choices]
    kind = (
        {"type": "static_select", "options": options} if options else {"type": "plain_text_input"}
    )
    element = {**kind, "action_id": "value", "placeholder": _plain(field.value)}
    block = {"type": "input", "block_id": field.id, "label": _plain(field.label)}
    return {**block, "element": element, "optional": True}


def _row(buttons: Sequence[Button]) -> dict[str, Any]:
    elements = [
        {"type": "button", "text": _plain(label), "action_id": data, "value": data}
        for label, data in buttons
    ]
    return {"type": "actions", "elements": elements}


def _plain(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": text, "emoji": False}
