"""Takes the caller's settings apart into a form's fields, and makes the changed copy."""

import contextlib
import copy
import dataclasses
import enum
import functools
import math
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import KW_ONLY, dataclass
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any

from .._core import forms
from .._core.bounds import Bounds
from .._core.errors import UsageError
from .._core.model import FormField, Json
from .._core.redaction import Redactor
from .._core.secret_names import is_secret_field
from .._core.values import ADDRESS, native
from .._core.words import say
from .context.excerpt import Excerpt
from .option import checking_keywords
from .request import parser_name

_MOST_FIELDS, _DEPTH, _LONGEST = 500, 8, 1000
_BLANKS: dict[object, Json] = {bool: False, int: 0, float: 0.0, str: ""}


@checking_keywords
@dataclass(frozen=True)
class Field:
    """A value for `edit`, with the limits that a change must keep to.

    Args:
        value: what it is now. With None, the field starts empty and may stay so.
        min: the least that a number, or each number of a list, may be.
        max: the most.
        choices: the only values that it may have.
        type: int, float, bool or str, where `value` does not show it.
    """

    value: Any = None
    _: KW_ONLY
    min: float | None = None
    max: float | None = None
    choices: Iterable[Any] | None = None
    type: Callable[..., Any] | None = None


class Form:
    """Raises UsageError unless there is something to edit."""

    def __init__(self, given: object, redact: Redactor, language: str) -> None:
        if _parts(given) is None:
            kinds = "a dict, a dataclass or an argparse.Namespace"
            raise UsageError(f"edit() takes {kinds}, not a {type(given).__name__}.")
        self._given, self._redact, self._language = given, redact, language
        self._kinds: dict[str, tuple[Any, Any]] = {}  # the caller's types, of an item and a list
        by_name: dict[str, FormField] = {}
        for name, value, hint in _leaves(given, "", ()):
            if name in by_name:
                raise UsageError(f"Two fields have the name {name!r}. Rename one.")
            if len(by_name) == _MOST_FIELDS:
                raise UsageError(
                    f"There are over {_MOST_FIELDS} fields. Give edit() a part of them."
                )
            try:
                by_name[name] = self._field(name, value, hint)
            except UsageError as why:
                raise UsageError(f"The field {name!r} {why}.") from None
        self.fields = tuple(by_name.values())
        if not any(field.type for field in self.fields):
            raise UsageError("No field can be edited: give numbers, text, bools or lists of them.")

    def read(self, text: str) -> Any:
        """A copy with these changes. No __init__ runs, since it could change other fields."""
        changes = forms.read(self.fields, text)
        own = {name: self._own(name, value) for name, value in changes.items()}
        return _rebuilt(self._given, "", (), own)

    def _own(self, name: str, value: Json) -> Any:
        """As the caller's type. Raises ValueError if that would be another value."""
        kind, container = self._kinds[name]
        if isinstance(value, list):
            return container(self._own(name, each) for each in value)
        if value is None or kind is None:
            return value
        with contextlib.suppress(Exception):
            own = kind[value] if issubclass(kind, enum.Enum) else kind(value)
            # Path("") is the working folder, and a narrow float may become 0 or infinite.
            is_lost = isinstance(value, float) and not math.isclose(own, value, rel_tol=0.01)
            if not (is_lost or (value == "" and isinstance(own, PurePath))):
                return own
        words = {"name": name, "text": value, "type": kind.__name__}
        raise ValueError(say(self._language, "field_unfit", **words))

    def _field(self, name: str, given: Any, hint: Any) -> FormField:
        spec = given if isinstance(given, Field) else Field(given)
        value, (hint, optional) = spec.value, _without_none(hint)
        origin = typing.get_origin(hint) or hint
        is_list = type(value) in (list, tuple) or (value is None and origin in (list, tuple))
        if is_list:
            hint = next(iter(typing.get_args(hint)), None)
        items = list(value or ()) if is_list else [] if value is None else [value]
        choices = spec.choices
        if choices is None and typing.get_origin(hint) is typing.Literal:
            listed = typing.get_args(hint)
            fits = len(set(map(type, listed))) == 1 and all(each in listed for each in items)
            choices = listed if fits else None
        if isinstance(choices, Iterable) and not isinstance(choices, str):
            choices = list(choices)
            optional |= any(each is None for each in choices)
            choices = [each for each in choices if each is not None]
        if spec.type is not None and spec.type not in _BLANKS:
            raise UsageError(f"takes int, float, bool or str as its type, not {spec.type!r}")
        samples = [*items, *(choices if isinstance(choices, list) else ())]
        kind = spec.type or _common_type(samples, hint)
        if isinstance(kind, type) and issubclass(kind, enum.Enum):
            choices = list(kind) if choices is None else choices
        plain = [_plain(each) for each in items]
        shown = plain if is_list and value is not None else _plain(value)
        blank = _blank(kind)
        has_range = (spec.min, spec.max) != (None, None)
        is_unknown = not samples and kind in (None, Any, object)
        if (blank is None and not is_unknown) or not self._may_show(name, shown, blank):
            if has_range or spec.choices is not None:
                raise UsageError("cannot be edited, so it takes no min, max or choices")
            text = Excerpt(self._redact).cell(value, name)
            return FormField(self._redact(name), ADDRESS.sub("", text))
        allowed = list(map(_plain, choices)) if isinstance(choices, list) else choices
        sample = blank if blank is not None else 0.0 if has_range else ""
        bounds = Bounds.around(sample, spec.min, spec.max, allowed)
        try:
            for each in plain:
                bounds.check(each)
        except ValueError as why:
            raise UsageError(f"has a value that does not fit: {why}") from None
        is_tuple = (origin if value is None else type(value)) is tuple
        self._kinds[name] = None if blank is None else kind, tuple if is_tuple else list
        limits = bounds.min, bounds.max, bounds.choices, optional or value is None, is_list
        return FormField(name, shown, "any" if blank is None else bounds.type, *limits)

    def _may_show(self, name: str, value: Json, blank: Json) -> bool:
        """Whether a one-line box can hold it exactly, and it is no secret."""
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str | int | float | None) for each in parts):
            return False
        if any(isinstance(each, float) and not math.isfinite(each) for each in parts):
            return False
        text = forms.text_of(value)
        # An empty one may be filled in with a secret.
        probe = "a1b2c3d4" * 3 if value in (None, "") and blank in (None, "") else value
        is_secret = (
            is_secret_field(name, probe) or self._redact(f"{name} {text}") != f"{name} {text}"
        )
        return len(text) <= _LONGEST and text.isprintable() and not is_secret


def _parts(item: Any) -> dict[Any, Any] | None:
    """The fields of something that can be copied with other values in them."""
    if isinstance(item, MutableMapping):
        return dict(item)
    if dataclasses.is_dataclass(item) and not isinstance(item, type | Field):
        names = (field.name for field in dataclasses.fields(item))
        return {name: getattr(item, name) for name in names if hasattr(item, name)}
    kinds = {kind.__name__ for kind in type(item).__mro__}
    return dict(vars(item)) if kinds & {"Namespace", "SimpleNamespace"} else None


def _inner(item: Any, within: tuple[int, ...]) -> dict[Any, Any] | None:
    return None if id(item) in within or len(within) > _DEPTH else _parts(item)


def _leaves(item: Any, prefix: str, within: tuple[int, ...]) -> Iterator[tuple[str, Any, Any]]:
    """Each field's dotted name, its value and its annotation."""
    hints: dict[str, Any] = {}
    within = (*within, id(item))
    if dataclasses.is_dataclass(item):
        with contextlib.suppress(Exception):  # a name in them may not be defined
            hints = typing.get_type_hints(type(item))
    for key, value in (_parts(item) or {}).items():
        if _inner(value, within):
            yield from _leaves(value, f"{prefix}{key}.", within)
        else:
            yield f"{prefix}{key}", value, hints.get(key)


def _rebuilt(item: Any, prefix: str, within: tuple[int, ...], changes: Mapping[str, Any]) -> Any:
    made, within = copy.copy(item), (*within, id(item))
    if isinstance(item, MutableMapping) and not isinstance(item, dict):
        made = copy.deepcopy(item)  # a shallow copy may share the dict that holds its values
    if (attributes := getattr(item, "__dict__", {})) is item:  # a dict whose keys are attributes
        made.__dict__ = made
    for name in attributes:
        if isinstance(getattr(type(item), str(name), None), functools.cached_property):
            vars(made).pop(name, None)  # it was worked out from the old values
    for key, value in (_parts(item) or {}).items():
        if _inner(value, within):
            value = _rebuilt(value, f"{prefix}{key}.", within, changes)
        else:
            value = changes.get(
                f"{prefix}{key}", value.value if isinstance(value, Field) else value
            )
            value = value.copy() if type(value) in (list, dict) else value
        if isinstance(made, MutableMapping):
            made[key] = value
        else:
            object.__setattr__(made, key, value)  # it may be frozen
    return made


def _without_none(hint: Any) -> tuple[Any, bool]:
    if typing.get_origin(hint) not in (typing.Union, UnionType):
        return hint, False
    rest = [each for each in typing.get_args(hint) if each is not NoneType]
    rest = [float] if set(rest) == {int, float} else rest
    return rest[0] if len(rest) == 1 else None, NoneType in typing.get_args(hint)


def _common_type(samples: list[Any], hint: Any) -> Any:
    kinds = {type(native(each)) for each in samples}
    if kinds == {int, float} or (kinds == {int} and hint is float):
        return float
    return hint if not kinds else type(samples[0]) if len(kinds) == 1 else None


def _blank(kind: Any) -> Json:
    """A value of the plain type that stands for this one, or None if none does."""
    if not isinstance(kind, type) or issubclass(kind, enum.Flag):  # a menu cannot combine flags
        return None
    if issubclass(kind, enum.Enum | PurePath | str):
        return ""
    if kind.__module__ == "numpy":
        return {"bool": False, "int": 0, "float": 0.0}.get(str(parser_name(kind)))
    return _BLANKS.get(kind)


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(native(value), float) and not isinstance(value, float):
        return float(str(value))  # a float32's 0.1 is not 0.10000000149
    return str(value) if isinstance(value, PurePath | str) else native(value)
