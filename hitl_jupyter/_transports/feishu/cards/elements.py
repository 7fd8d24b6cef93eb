"""The pieces of a Card 2.0. The service rejects a card for one property that it does not know."""

import re
from collections.abc import Sequence
from typing import Any

from ...._core.text import clip

Element = dict[str, Any]

RULE: Element = {"tag": "hr"}
_LABEL = 100  # characters


def plain(text: str) -> Element:
    return {"tag": "plain_text", "content": text}


def short(text: str, limit: int = _LABEL) -> str:
    """One line. The middle goes, since paths and run names differ at their ends."""
    return clip(" ".join(text.split()), limit, middle=True)


def line(text: str, size: str = "normal", colour: str = "default") -> Element:
    return {"tag": "div", "text": {**plain(text), "text_size": size, "text_color": colour}}


def note(text: str, colour: str = "grey") -> Element:
    return line(text, "notation", colour)


def mention(user: str) -> str:
    """For a markdown element. The phone shows the person's name, which no tap or event gives."""
    return f"<at id={re.sub(r'[^A-Za-z0-9_]', '', user)}></at>"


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
    return columns([[cell] for cell in cells])


def columns(each: Sequence[Sequence[Element]]) -> Element:
    return {"tag": "column_set", "horizontal_spacing": "8px", "columns": list(map(_column, each))}


def box(elements: Sequence[Element], background: str = "grey-50") -> Element:
    style = {"background_style": background, "padding": "8px 10px", "vertical_spacing": "4px"}
    return {"tag": "column_set", "columns": [{**_column(elements), **style}]}


def folded(title: str, elements: Sequence[Element]) -> Element:
    arrow = {"tag": "standard_icon", "token": "down-small-ccm_outlined", "size": "16px 16px"}
    header: Element = {"title": plain(title), "icon": arrow}
    header |= {"icon_position": "follow_text", "icon_expanded_angle": -180}
    return {
        "tag": "collapsible_panel",
        "expanded": False,
        "header": header,
        "elements": [*elements],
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
        shown = [{"tag": "text_tag", "text": plain(text), "color": hue} for text, hue in tags[:3]]
        header["text_tag_list"] = shown
    # The summary is not a plain_text element, so markup in it must be disarmed.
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
