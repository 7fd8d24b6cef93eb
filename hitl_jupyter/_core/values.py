"""Between the caller's objects and the plain values that are shown and logged."""

import enum
import math
import numbers
import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from .model import Json
from .replies import yes_or_no

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def label_of(value: object) -> str:
    """A name that is the same in the next run, so no memory address."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str):
        return value
    name = getattr(value, "__name__", None) if callable(value) else None
    return name if isinstance(name, str) else _ADDRESS.sub("", str(value))


def jsonable(value: object, depth: int = 8) -> Json:
    """The value itself where JSON can hold it, else its label."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        value = value.item()  # type: ignore[attr-defined]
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
    if depth and isinstance(value, list | tuple):
        return [jsonable(item, depth - 1) for item in value]
    if depth and isinstance(value, Mapping):
        return {str(name): jsonable(item, depth - 1) for name, item in value.items()}
    return label_of(value)


def _number(text: str) -> Decimal:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip().rstrip(".。")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    try:
        number = Decimal(text)
        finite = number.is_finite() and math.isfinite(float(number))
    except InvalidOperation:
        finite = False
    if not finite:
        raise ValueError("it is not a number")
    return number


def _int(text: str) -> int:
    number = _number(text)
    if number != number.to_integral_value():
        raise ValueError("it is not a whole number")
    return int(number)


def _bool(text: str) -> bool:
    meaning = yes_or_no(text)
    if meaning is None:
        raise ValueError("it is neither yes nor no")
    return meaning


# What these types mean for typed text: bool("no") is True, and int("1e3") fails.
PARSERS: dict[str, Callable[[str], Any]] = {
    "int": _int,
    "float": lambda text: float(_number(text)),
    "str": str,
    "bool": _bool,
}
