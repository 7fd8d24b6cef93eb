"""Reads a card as a person would: its words, its buttons and its forms."""

import html
import re
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]

FIELD_TAGS = ("input", "select_static", "multi_select_static", "checker")

_APP_DATA = frozenset({"behaviors", "value", "config"})
_OUT_OF_SIGHT = _APP_DATA | {"confirm", "alt", "hover_tips", "disabled_tips"}
_MARKUP = re.compile(r"\*\*|~~|`+|</?(?:font|text_tag)\b[^>]*>")


def is_v2(card: Node) -> bool:
    return card.get("schema") == "2.0"


def nodes(tree: object, skip: frozenset[str] = _APP_DATA) -> Iterator[Node]:
    """Every object that has a tag, in reading order."""
    if isinstance(tree, list):
        for item in tree:
            yield from nodes(item, skip)
    elif isinstance(tree, dict):
        if "tag" in tree:
            yield tree
        for key in sorted(tree, key=lambda name: name != "header"):
            if key not in skip:
                yield from nodes(tree[key], skip)


def visible_text(card: Node) -> str:
    return "\n".join(filter(None, map(_words, nodes(card, _OUT_OF_SIGHT))))


def _words(node: Node) -> str:
    if node["tag"] in ("markdown", "lark_md"):
        return html.unescape(_MARKUP.sub("", str(node.get("content", ""))))
    if node["tag"] in ("text", "a"):  # the pieces of a post
        return str(node.get("text", ""))
    return str(node.get("content", "")) if node["tag"] == "plain_text" else ""


def title(card: Node) -> str:
    return visible_text({"title": card.get("header", {}).get("title")})


def buttons(card: Node) -> list[Node]:
    return [node for node in nodes(card) if node["tag"] == "button"]


def label(button: Node) -> str:
    return visible_text({"text": button.get("text")})


def find_button(card: Node, wanted: str) -> Node:
    """The button with exactly this label, else the only one that ends with or contains it."""
    every = buttons(card)
    found = [b for b in every if label(b) == wanted]
    found = found or [b for b in every if label(b).endswith(f" {wanted}")]
    found = found or [b for b in every if wanted in label(b)]
    if len(found) != 1:
        labels = [label(button) for button in every]
        raise LookupError(f"{wanted!r} matches {len(found)} of the buttons {labels}.")
    return found[0]


def form_around(card: Node, element: Node) -> Node | None:
    forms = (node for node in nodes(card) if node["tag"] == "form")
    return next((form for form in forms if any(n is element for n in nodes(form))), None)


def initial_value(field: Node) -> object:
    """What a form field holds before anyone touches it; None for an empty choice."""
    if field["tag"] == "input":
        return field.get("default_value", "")
    if field["tag"] == "checker":
        return field.get("checked", False)
    if field["tag"] == "multi_select_static":
        return field.get("selected_values", [])
    for position, option in enumerate(field.get("options", []), start=1):
        if field.get("initial_index") == position or field.get("initial_option") == option["value"]:
            return option["value"]
    return None
