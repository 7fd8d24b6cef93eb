"""Refuses the cards that the service refuses."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from .card_read import is_v2, nodes
from .card_schema import CARD, COMPONENTS, ELEMENT, Shape
from .errors import ApiError, bad_card
from .model import Json

MAX_ELEMENTS = 200
MAX_NESTING = 5

_ONLY_IN_V1 = ("action", "note")
_CONTAINERS = ("form", "column_set", "column", "collapsible_panel")
_MARKDOWN_IMAGE = re.compile(r"!\[[^\]]*\]\(([^)]*)\)")


def check_card(card: Json, image_keys: Container[str]) -> None:
    if is_v2(card):
        _match(card, CARD, "card")
        _check_limits(card)
        _check_placement(card.get("body", {}).get("elements", []), ())
        _check_unique("name", (node.get("name") for node in nodes(card)))
        _check_unique("element_id", (node.get("element_id") for node in nodes(card)))
    else:
        _check_v1(card)
    for node in nodes(card):
        keys = [node["img_key"]] if "img_key" in node else []
        if node["tag"] == "markdown":
            keys += _MARKDOWN_IMAGE.findall(str(node.get("content")))
        for key in keys:
            if str(key) not in image_keys:
                raise bad_card(200570, f"image key {key}")


def check_replacement(old: Json, new: Json, image_keys: Container[str]) -> None:
    if is_v2(old) and not is_v2(new):
        raise bad_card(200830)
    check_card(new, image_keys)


def is_shared(card: Json) -> bool:
    """Only a card that looks the same to everyone can be patched."""
    return card.get("config", {}).get("update_multi", is_v2(card)) is True


def _check_v1(card: Json) -> None:
    # Card 1.0 ignores what it does not know.
    if "body" in card or not ("elements" in card or "header" in card):
        raise _invalid("card", 'a 1.0 card needs "elements", and a 2.0 card needs "schema"')
    for key, kind in (("elements", list), ("header", dict), ("config", dict)):
        _match(card.get(key, kind()), kind, f"card.{key}")


def _invalid(path: str, problem: str) -> ApiError:
    return bad_card(200621, f"{problem}, path: {path}")


def _match(value: Any, rule: Any, path: str) -> None:
    if rule is ELEMENT:
        _match(value, _component_of(value, path), path)
    elif isinstance(rule, Shape):
        _match(value, dict, path)
        for key in rule.required:
            if key not in value:
                raise _invalid(path, f"missing property {key}")
        for key, item in value.items():
            if key not in rule.properties:
                raise _invalid(path, f"unknown property {key}")
            _match(item, rule.properties[key], f"{path}.{key}")
    elif isinstance(rule, list):
        _match(value, list, path)
        for index, item in enumerate(value):
            _match(item, rule[0], f"{path}[{index}]")
    elif not _allows(rule, value):
        raise _invalid(path, f"invalid value {value!r:.120}")


def _allows(rule: Any, value: object) -> bool:
    if isinstance(rule, re.Pattern):
        return isinstance(value, str) and rule.fullmatch(value) is not None
    if isinstance(rule, (set, range)):
        # By type too, since True == 1.
        return any(value == allowed and type(value) is type(allowed) for allowed in rule)
    return rule is object or type(value) is rule


def _component_of(element: Any, path: str) -> Shape:
    _match(element, dict, path)
    tag = str(element.get("tag"))
    if tag in _ONLY_IN_V1:
        raise bad_card(200861, f"tag {tag}, path: {path}")
    if tag not in COMPONENTS:
        raise _invalid(path, f"the simulator knows no component {tag}")
    return COMPONENTS[tag]


def _check_limits(card: Json) -> None:
    count = sum(1 for _ in nodes(card))
    if count > MAX_ELEMENTS:
        raise bad_card(11310, f"{count} elements, at most {MAX_ELEMENTS}")
    if len(card.get("header", {}).get("text_tag_list", [])) > 3:
        raise _invalid("card.header.text_tag_list", "more than 3 tags")


def _check_placement(elements: list[Json], parents: tuple[str, ...]) -> None:
    for element in elements:
        tag = element["tag"]
        path = " > ".join((*parents, tag))
        if tag == "form":
            if parents:
                raise _invalid(path, "a form must be at the root")
            if not any(node.get("form_action_type") == "submit" for node in nodes(element)):
                raise _invalid(path, "a form needs a submit button")
        if "form" not in parents and "form_action_type" in element:
            raise _invalid(path, "form_action_type outside a form")
        if "form" not in parents and tag == "multi_select_static":
            raise _invalid(path, "multi_select_static outside a form")
        _check_unique("option value", (option["value"] for option in element.get("options", [])))
        if tag in _CONTAINERS:
            if len(parents) == MAX_NESTING:
                raise bad_card(11310, f"nested more than {MAX_NESTING} deep, path: {path}")
            children = element.get("columns") or element.get("elements", [])
            _check_placement(children, (*parents, tag))


def _check_unique(what: str, values: Iterable[str | None]) -> None:
    for value, count in Counter(filter(None, values)).items():
        if count > 1:
            raise _invalid("card", f"duplicate {what} {value}")
