"""The properties of Card 2.0 components, as data.

A rule is a type, a set of allowed values, a pattern, a range, a one-item list (an array of
that), a `Shape`, or `ELEMENT` (any component).
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """An object with these properties and no others."""

    properties: dict[str, object]
    required: tuple[str, ...]


def shape(*required: str, **properties: object) -> Shape:
    return Shape(properties, required)


ELEMENT = object()

_HUES = "blue wathet turquoise green yellow orange red carmine violet purple indigo"
_TEMPLATE = {*_HUES.split(), "grey", "default"}
_TAG_COLOUR = {*_HUES.split(), "lime", "neutral"}
_BOX = re.compile(r"(0|-?\d{1,2}px)( (0|-?\d{1,2}px)){0,3}")
_SPACING = re.compile(r"small|medium|large|extra_large|\d{1,2}px")
_WIDTH = re.compile(r"default|fill|\d{3,}px")
_ACROSS = {"left", "center", "right"}
_DOWN = {"top", "center", "bottom"}
_ID = re.compile(r"[A-Za-z]\w{0,19}", re.ASCII)
_LABEL = re.compile(r".{0,100}", re.DOTALL)

_STYLE = {"text_size": str, "text_color": str, "text_align": _ACROSS, "lines": int}
_PLAIN = shape("tag", "content", tag={"plain_text"}, content=str, i18n_content=dict)
_SHORT = shape("tag", "content", tag={"plain_text"}, content=_LABEL, i18n_content=dict)
_TITLE = shape("tag", "content", tag={"plain_text", "lark_md"}, content=str, i18n_content=dict)
_TEXT = shape("tag", "content", **_TITLE.properties, **_STYLE, element_id=_ID)
_ICON = shape(tag={"standard_icon", "custom_icon"}, token=str, color=str, img_key=str, size=str)
_URLS = {"pc_url": str, "ios_url": str, "android_url": str}
_LINK = shape(url=str, **_URLS)
_BEHAVIOUR = shape("type", type={"callback", "open_url"}, value=object, default_url=str, **_URLS)
_LAYOUT = {
    "elements": [ELEMENT],
    "direction": {"vertical", "horizontal"},
    "padding": _BOX,
    "horizontal_spacing": _SPACING,
    "vertical_spacing": _SPACING,
    "horizontal_align": _ACROSS,
    "vertical_align": _DOWN,
}
_INTERACTIVE = {
    "name": str,
    "disabled": bool,
    "disabled_tips": _PLAIN,
    "hover_tips": _PLAIN,
    "behaviors": [_BEHAVIOUR],
    "confirm": shape("title", "text", title=_PLAIN, text=_PLAIN),
}
_FIELD = {**_INTERACTIVE, "required": bool, "placeholder": _SHORT, "width": _WIDTH}
_SELECT = {
    **_FIELD,
    "type": {"default", "text"},
    "options": [shape("text", "value", text=_PLAIN, value=str, icon=_ICON)],
}


def _component(*required: str, **properties: object) -> Shape:
    return shape("tag", *required, **{"tag": str, "element_id": _ID, "margin": _BOX, **properties})


_COLUMN = _component(
    **_LAYOUT,
    tag={"column"},
    width=re.compile(r"auto|weighted|\d{2,3}px"),
    weight=range(1, 6),
    background_style=str,
    action=shape(multi_url=_LINK),
)

COMPONENTS = {
    "div": _component(
        text=_TEXT,
        fields=[shape("text", text=_TEXT, is_short=bool)],
        icon=_ICON,
        width=re.compile(r"fill|auto|\d{2,3}px"),
    ),
    "markdown": _component("content", content=str, text_size=str, text_align=_ACROSS, icon=_ICON),
    "hr": _component(),
    "img": _component(
        "img_key",
        "alt",
        img_key=str,
        alt=_PLAIN,
        title=_PLAIN,
        scale_type={"crop_center", "crop_top", "fit_horizontal"},
        size=re.compile(r"stretch|large|medium|small|tiny|\d+px \d+px"),
        corner_radius=re.compile(r"\d+(px|%)"),
        transparent=bool,
        preview=bool,
    ),
    "button": _component(
        **_INTERACTIVE,
        text=_SHORT,
        type={"default", "primary", "danger", "text", "laser"}
        | {"primary_text", "danger_text", "primary_filled", "danger_filled"},
        size={"tiny", "small", "medium", "large"},
        width=_WIDTH,
        icon=_ICON,
        form_action_type={"submit", "reset"},
    ),
    "input": _component(
        **_FIELD,
        default_value=str,
        label=_PLAIN,
        label_position={"top", "left"},
        input_type={"text", "multiline_text", "password"},
        rows=int,
        auto_resize=bool,
        max_rows=int,
        max_length=range(1, 1001),
        show_icon=bool,
    ),
    "select_static": _component(**_SELECT, initial_option=str, initial_index=int),
    "multi_select_static": _component(**_SELECT, selected_values=[str]),
    "checker": _component(
        **_INTERACTIVE,
        checked=bool,
        text=_TEXT,
        overall_checkable=bool,
        button_area=shape(pc_display_rule={"always", "on_hover"}, buttons=[ELEMENT]),
        checked_style=shape(show_strikethrough=bool, opacity=object),
        padding=_BOX,
    ),
    "column_set": _component(
        "columns",
        columns=[_COLUMN],
        flex_mode={"none", "stretch", "flow", "bisect", "trisect"},
        horizontal_spacing=_SPACING,
        horizontal_align=_ACROSS,
        background_style=str,
        action=shape(multi_url=_LINK),
    ),
    "form": _component("name", "elements", **_LAYOUT, name=str),
    "collapsible_panel": _component(
        "header",
        **_LAYOUT,
        expanded=bool,
        background_color=str,
        border=shape(color=str, corner_radius=str),
        header=shape(
            title=shape("tag", "content", tag={"plain_text", "markdown"}, content=str),
            background_color=str,
            width={"fill", "auto", "auto_when_fold"},
            vertical_align=_DOWN,
            padding=_BOX,
            icon=_ICON,
            icon_position={"left", "right", "follow_text"},
            icon_expanded_angle={-180, -90, 90, 180},
        ),
    ),
}

CARD = shape(
    "schema",
    schema={"2.0"},
    config=shape(
        update_multi={True},
        width_mode={"default", "compact", "fill"},
        summary=shape(content=str, i18n_content=dict),
        enable_forward=bool,
        enable_forward_interaction=bool,
        streaming_mode=bool,
        streaming_config=dict,
        locales=[str],
        use_custom_translation=bool,
        style=shape(text_size=dict, color=dict),
    ),
    card_link=_LINK,
    header=shape(
        "title",
        title=_TITLE,
        subtitle=_TITLE,
        template=_TEMPLATE,
        text_tag_list=[
            shape("tag", "text", tag={"text_tag"}, text=_PLAIN, color=_TAG_COLOUR, element_id=_ID)
        ],
        i18n_text_tag_list=dict,
        icon=_ICON,
        padding=_BOX,
    ),
    body=shape(**_LAYOUT),
)
