"""Reads a reply to a form. One bad field refuses the whole of it."""

import contextlib
import difflib
import json
import re
from collections.abc import Iterator, Mapping, Sequence

from .bounds import Bounds
from .model import FormField, Json
from .redaction import MARK
from .replies import plain
from .sameness import canonical
from .text import clip
from .values import label_of
from .words import say

_STRING = r'"(?:\\.|[^"\\])*"'
_QUOTED = rf"{_STRING}|'[^']*'|“[^”]*”"
# A bare value holds no "=", since "name=a,amp=no" could be one field or two.
_VALUE = rf'({_QUOTED}|\[(?:{_STRING}|[^\]"])*\]|[^\s=＝]*?)(?:[,，;；]?(?:\s+|$))'
_FLOAT = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_NO_CHANGE = ("keep", "default", "ok", "保留", "默认")


def text_of(value: Json) -> str:
    """What a field's box holds before anyone types in it."""
    if value is None:
        return ""
    # Text is quoted where `read` would take the spaces or the quotes off its ends.
    is_quoted = isinstance(value, str) and (value != value.strip() or re.fullmatch(_QUOTED, value))
    is_json = is_quoted or isinstance(value, list | bool)
    return json.dumps(value, ensure_ascii=False) if is_json else label_of(value)


def describe(field: FormField, language: str) -> str:
    if field.type is None:
        return say(language, "fixed")
    has_range = (field.min, field.max) != (None, None)
    allowed = _bounds(field, "float" if field.type == "any" and has_range else None).describe(
        language
    )
    allowed = say(language, "bounds_list", item=allowed) if field.is_list else allowed
    return say(language, "bounds_optional", allowed=allowed) if field.optional else allowed


def menu(field: FormField) -> list[str]:
    """The few values that it can have, as `read` takes them. Empty where it takes typed text."""
    values = list(field.choices or ((True, False) if field.type == "bool" else ()))
    return (
        [] if field.is_list or not values else [*map(text_of, values), *["None"] * field.optional]
    )


def in_words(fields: Sequence[FormField], values: Mapping[str, Json]) -> str:
    """Those of these values that are changes, as `read` takes them back exactly."""
    changed = (f for f in fields if canonical(values.get(f.name, f.value)) != canonical(f.value))
    return as_reply({field.name: values[field.name] for field in changed})


def as_reply(values: Mapping[str, Json], prefix: str = "") -> str:
    """A dict of changes, which may be nested, in words."""
    return " ".join(
        as_reply(value, f"{prefix}{name}.")
        if isinstance(value, Mapping)
        else f"{prefix}{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in values.items()
    )


def read(fields: Sequence[FormField], text: str, language: str = "en") -> dict[str, Json]:
    """The changed fields' new values. Raises ValueError, with words for the person."""
    by_name = {field.name: field for field in fields}
    changes, seen, problems = dict[str, Json](), set(), []
    for name, typed in _pairs(fields, text.strip(), language):
        try:
            if (field := by_name.get(name)) is None:
                near = ", ".join(difflib.get_close_matches(name[:100], by_name, 3, 0))
                raise ValueError(say(language, "field_unknown", name=clip(name, 60), names=near))
            if name in seen:
                raise ValueError(say(language, "field_twice", name=name))
            seen.add(name)
            if typed != text_of(field.value):
                value = _value(field, typed.strip(), language)
                changes |= {} if canonical(value) == canonical(field.value) else {name: value}
        except ValueError as why:
            problems.append(str(why))
    if problems:
        raise ValueError(" ".join(problems[:5]))
    return changes


def _pairs(fields: Sequence[FormField], text: str, language: str) -> Iterator[tuple[str, str]]:
    """From words, or from JSON: a card's list of [position, text], or an object."""
    if plain(text[:20]) in _NO_CHANGE:
        return
    with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
        data = json.loads(text, object_pairs_hook=tuple)
        named = data if isinstance(data, tuple) else [(fields[at].name, v) for at, v in data]
        if isinstance(data, list | tuple):
            yield from [(name, v if isinstance(v, str) else json.dumps(v)) for name, v in named]
            return
    known = sorted((re.escape(field.name) for field in fields), key=len, reverse=True)
    setting, position = re.compile(rf"({'|'.join(known)}|[^\s=＝]+)(?: +[=＝] +|[=＝]){_VALUE}"), 0
    while position < len(text):
        if (found := setting.match(text, position)) is None:
            raise ValueError(say(language, "hint_form"))
        yield found[1], found[2]
        position = found.end()


def _value(field: FormField, text: str, language: str) -> Json:
    if field.type is None:
        raise ValueError(say(language, "field_fixed", name=field.name))
    if field.optional and text in ("", "None", "null") and text not in field.choices:
        return None
    if field.optional and text.lower() in ("none", "null") and text not in field.choices:
        if field.type in ("str", "any"):
            raise ValueError(say(language, "field_none", name=field.name, text=text))
        return None
    is_list = field.is_list or (field.type == "any" and text.startswith("["))
    if is_list and field.type != "str" and _groups_thousands(re.sub(_QUOTED, "''", text)):
        raise ValueError(say(language, "field_commas", name=field.name, text=text))
    try:
        if is_list:
            return [_item(field, each) for each in _items(text)]
        return _item(field, text)
    except ValueError:
        words = {"name": field.name, "text": text, "allowed": describe(field, language)}
        raise ValueError(say(language, "field_bad", **words)) from None


def _groups_thousands(text: str) -> bool:
    """As "1,024" and "64, 1,536" seem to, but not "128,256"."""
    first = r"\d" if re.search(r"[,，]\s", text) else "0"
    return bool(re.search(rf"(?<![\w.])\d{{1,3}}[,，]{first}\d\d(?!\d)", text))


def _items(text: str) -> list[str]:
    """Of "[1, 2]", "(1, 2)" or "1,2"."""
    inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "()") else text
    item, position, items = re.compile(rf"\s*({_QUOTED}|[^,，\[\]()]+)\s*(?:[,，]|$)"), 0, []
    while inner[position:].strip():
        if (found := item.match(inner, position)) is None:
            raise ValueError(text)
        items.append(found[1].strip())
        position = found.end()
    return items


def _item(field: FormField, text: str) -> Json:
    if MARK in text:  # what is left of a secret
        raise ValueError(text)
    is_number = (field.min, field.max) != (None, None)
    if re.fullmatch(_QUOTED, text):
        bare = text[1:-1]
        with contextlib.suppress(ValueError):
            bare = json.loads(text)
        if field.type in ("str", "any") and not is_number:
            return _bounds(field, "str").check(bare)
        text = bare
    kind = field.type
    if kind == "any":  # it had no value to take a type from, so it is read as Python would
        kind = "bool" if text.lower() in ("true", "false", "yes", "no") else "str"
        kind = "float" if is_number or re.fullmatch(_FLOAT, text) else kind
        kind = "int" if re.fullmatch(r"[-+]?\d+|\d{1,3}(_\d{3})+", text) else kind
    return _bounds(field, kind).read(text)


def _bounds(field: FormField, kind: str | None) -> Bounds:
    return Bounds(kind or str(field.type), field.min, field.max, field.choices)
