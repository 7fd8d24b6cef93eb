"""The pieces of a Card 2.0. The service rejects a card for one property that it does not know."""

from collections.abc import Sequence
from typing import Any

Element = dict[str, Any]

RULE: Element = {"tag": "hr"}
_LABEL = 100  # characters


def plain(text: str) -> Element:
    return {"tag": "plain_text", "content": text}


def short(text: str, limit: int = _LABEL) -> str:
    """One line. The middle goes, since paths and run names differ at their ends."""
    text = " ".join(text.split())
    half = (limit - 1) // 2
    return text if len(text) <= limit else f"{text[:half]}…{text[-half:]}"


def line(text: str, size: str = "normal", colour: str = "default") -> Element:
    return {"tag": "div", "text": {**plain(text), "text_size": size, "text_color": colour}}


def note(text: str, colour: str = "grey") -> Element:
    return line(text, "notation", colour)


def button(label: str, value: dict[str, object], kind: str = "default", **more: str) -> Element:
    return {
        "tag": "button",
        "text": plain(short(label) or "“ ”"),
        "type": kind,
        "width": "fill",
        "behaviors": [{"type": "callback", "value": value}],
        **more,
    }


def row(cells: Sequence[Element]) -> Element:
    columns = [_column([cell]) for cell in cells]
    return {"tag": "column_set", "horizontal_spacing": "8px", "columns": columns}


def box(elements: Sequence[Element], background: str = "grey-50") -> Element:
    style = {"background_style": background, "padding": "8px 10px", "vertical_spacing": "4px"}
    return {"tag": "column_set", "columns": [{**_column(elements), **style}]}


def folded(title: str, elements: Sequence[Element]) -> Element:
    arrow = {"tag": "standard_icon", "token": "down-small-ccm_outlined", "size": "16px 16px"}
    return {
        "tag": "collapsible_panel",
        "expanded": False,
        "header": {
            "title": plain(title),
            "icon": arrow,
            "icon_position": "follow_text",
            "icon_expanded_angle": -180,
        },
        "elements": list(elements),
    }


def card(
    title: str,
    subtitle: str,
    colour: str,
    summary: str,
    elements: Sequence[Element],
    tags: Sequence[tuple[str, str]] = (),
) -> Element:
    header: Element = {"title": plain(title), "template": colour}
    if subtitle:
        header["subtitle"] = plain(subtitle)
    if tags:
        header["text_tag_list"] = [
            {"tag": "text_tag", "text": plain(text), "color": hue} for text, hue in tags[:3]
        ]
    # The summary is not a plain_text element, so it is not trusted with a tag.
    preview = short(summary).replace("<", "‹").replace("](", "] (")
    return {
        "schema": "2.0",
        # A forwarded copy would have buttons that nobody keeps up to date.
        "config": {"update_multi": True, "enable_forward": False, "summary": {"content": preview}},
        "header": header,
        "body": {"vertical_spacing": "8px", "elements": list(elements)},
    }


def _column(elements: Sequence[Element]) -> Element:
    return {"tag": "column", "width": "weighted", "weight": 1, "elements": list(elements)}
