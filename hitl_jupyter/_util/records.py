"""Dataclasses to and from JSON, for state files that different releases read and write.

Adding a field with a default needs nothing more: an earlier release ignores it, and a later
one fills it in. For any other change, raise the class's `VERSION` (1 if it has none), and earlier
releases will leave the file alone. A file with no version counts as version 1.
"""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from .._core.model import Json
from . import files

T = TypeVar("T")
# A Literal takes any text, since a later release may have added a value.
_PLAIN: dict[Any, tuple[type, ...]] = {Any: (object,), float: (float, int), Literal: (str,)}


def write(path: Path, record: Any, *, sync: bool = False) -> None:
    """Whole or not at all, and for this user alone. Raises OSError."""
    data = {**_as_dict(record), "version": _version(type(record))}
    files.write(path, files.encode(data, _as_dict), sync=sync)


def read(path: Path, kind: type[T]) -> T | None:
    """None if the file is absent, damaged, or of a later version."""
    data = files.read(path)
    try:
        return load(kind, data) if data.get("version", 1) <= _version(kind) else None
    except (AttributeError, TypeError, ValueError):
        return None


def load(kind: type[T], data: Json, **given: object) -> T:
    """Build a dataclass from JSON, and from `given` fields that need no conversion.

    A missing field with no default, or a field of the wrong type, raises TypeError or ValueError.
    """
    _expect(dict, data)
    # By our own names, since Python matches those to arguments much faster than those from JSON.
    for name, field in _fields(kind).items():  # type: ignore[arg-type]
        if name in data and name not in given:
            value = data[name]
            # Tested here as well, since a call for each field slows the reading of a long log.
            given[name] = value if isinstance(value, field.plain) else field(value)
    return kind(**given)


def _as_dict(record: Any) -> dict[str, Json]:
    """Not `asdict`, whose deep copy would be most of what watching costs a run."""
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _version(kind: type) -> int:
    return getattr(kind, "VERSION", 1)


@dataclasses.dataclass(frozen=True)
class _Loader:
    plain: tuple[type, ...] = ()  # values of these types need no conversion
    convert: Callable[[Json], Any] | None = None

    def __call__(self, value: Json) -> Any:
        if self.convert and not isinstance(value, self.plain):
            return self.convert(value)
        return _expect(self.plain, value)


@functools.cache
def _fields(kind: type) -> dict[str, _Loader]:
    hints = get_type_hints(kind)
    return {field.name: _loader(hints[field.name]) for field in dataclasses.fields(kind)}


def _loader(hint: Any) -> _Loader:
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _Loader(convert=functools.partial(load, hint))
    origin, arguments = get_origin(hint), get_args(hint)
    if origin not in (Union, UnionType, dict, list, tuple):
        return _Loader(_PLAIN.get(origin or hint, (hint,)))
    parts = [_loader(part) for part in arguments if part is not ...]
    if origin is dict:
        return _Loader(convert=lambda v: {k: parts[1](x) for k, x in _expect(dict, v).items()})
    if origin is list or ... in arguments:
        return _Loader(convert=lambda v: origin(map(parts[0], _expect((list, tuple), v))))
    if origin is tuple:
        return _Loader(convert=lambda v: tuple(f(x) for f, x in zip(parts, v, strict=True)))
    plain = tuple(kind for part in parts for kind in part.plain)
    return _Loader(plain, next((part.convert for part in parts if part.convert), None))


def _expect(kind: type | tuple[type, ...], value: Json) -> Json:
    if not isinstance(value, kind):
        raise TypeError(f"unexpected {type(value).__name__}")
    return value
