"""Between the caller's objects and the plain values that are shown and logged."""

import enum
import math
import numbers
import os
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from .model import Json
from .redaction import MARK
from .replies import number, plain, yes_or_no
from .secret_names import is_secret_field

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class No(str):
    """The negative of a yes/no pair: an ordinary string, except that it is falsy."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False


def no(value: Any) -> Any:
    """Wrap text in `No`. Any other object is returned unchanged."""
    if type(native(value)) is not str:
        return value
    import yaml

    # PyYAML refuses or tags a subclass, and a choice often ends up in a config file.
    for dumper in (yaml.representer.SafeRepresenter, yaml.representer.Representer):
        dumper.add_representer(No, lambda out, text: out.represent_str(str(text)))
    return No(value)


def native(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    is_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return value.item() if is_scalar else value


def label_of(value: object) -> str:
    """A name that is the same in the next run, so no memory address."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str):
        return str(value)
    name = getattr(value, "__name__", None) if callable(value) else None
    return name if isinstance(name, str) else ADDRESS.sub("", str(_rounded(value)))


def _rounded(value: Any, depth: int = 3) -> Any:
    """Without the noise of arithmetic: a logspace's 9.999999999999999e-06 is 1e-05."""
    if isinstance(item := native(value), float):
        return float(f"{item:.{12 if isinstance(value, float) else 6}g}")  # else it is 32 bits
    if depth and type(value) in (list, tuple):
        return type(value)(_rounded(each, depth - 1) for each in value)
    if depth and type(value) is dict:
        return {name: _rounded(each, depth - 1) for name, each in value.items()}
    return item if isinstance(item, int | str) else value


def same(a: Any, b: Any) -> bool:
    """Equal, where 1 is not True."""
    a, b = native(a), native(b)
    try:
        return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)
    except Exception:  # comparing arrays gives no single bool
        return False


def alike(a: Any, b: Any) -> bool:
    """One value written two ways: 0.3 and 0.1 * 3, a path and its text, a member and its name."""
    if isinstance(b, enum.Enum | os.PathLike) and not isinstance(a, enum.Enum | os.PathLike):
        a, b = b, a
    if isinstance(a, enum.Enum):
        return same(a.value, b) or same(a.name, b)
    if isinstance(a, os.PathLike):
        return isinstance(b, str | os.PathLike) and PurePath(a) == PurePath(b)
    if isinstance(native(a), float) and isinstance(native(b), float):
        return label_of(a) == label_of(b)
    return type(a) in (list, tuple, dict) and same(_rounded(a), _rounded(b))


def jsonable(value: object, depth: int = 8) -> Json:
    """The value itself where JSON can hold it, else its label."""
    value = native(value)
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if depth and isinstance(value, tuple) and hasattr(value, "_fields"):  # a list keeps no names
        pairs = zip(value._fields, value, strict=True)
        return [MARK if is_secret_field(n, v) else jsonable(v, depth - 1) for n, v in pairs]
    if depth and isinstance(value, list | tuple):
        return [jsonable(item, depth - 1) for item in value]
    if depth and isinstance(value, Mapping):
        return {str(name): jsonable(item, depth - 1) for name, item in value.items()}
    return label_of(value)


def _number(text: str) -> Decimal:
    value = number(plain(text))
    if value is None or not math.isfinite(float(value)):
        raise ValueError("it is not a number")
    return value


def _int(text: str) -> int:
    value = _number(text)
    if value != value.to_integral_value():
        raise ValueError("it is not a whole number")
    return int(value)


def _bool(text: str) -> bool:
    meaning = yes_or_no(text)
    if meaning is None:
        raise ValueError("it is neither yes nor no")
    return meaning


# Our own parsers for typed text, since bool("no") is True and int("1e3") fails.
PARSERS: dict[str, Callable[[str], Any]] = {
    "int": _int,
    "float": lambda text: float(_number(text)),
    "str": str,
    "bool": _bool,
}
