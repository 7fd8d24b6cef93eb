"""A typed value within limits, and how it is read from what a person types."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .errors import UsageError
from .model import Json
from .replies import plain
from .text import clip
from .values import PARSERS, alike, label_of, native
from .words import say

_LONGEST = 1000  # characters
_SWITCH = dict.fromkeys(["on", "1", "开"], True) | dict.fromkeys(["off", "0", "关"], False)


@dataclass(frozen=True)
class Bounds:
    type: str  # a key of PARSERS
    min: float | None = None
    max: float | None = None
    choices: tuple[Json, ...] = ()

    @classmethod
    def around(cls, value: object, low: Any, high: Any, choices: Iterable[Any] | None) -> "Bounds":
        """The bounds that the code gave with this first value. Raises UsageError."""
        if (kind := _type_of(value)) is None:
            raise UsageError(f"must be an int, a float, a bool or a str, not {_shown(value)}")
        low, high = _limit("min", low), _limit("max", high)
        if (low, high) != (None, None) and kind not in ("int", "float"):
            raise UsageError(f"is a {kind}, which takes no min or max")
        if low is not None and high is not None and low > high:
            raise UsageError(f"has a min of {low} above its max of {high}")
        bounds = cls(kind, low, high)
        if choices is None:
            return bounds
        if isinstance(choices, str) or not isinstance(choices, Iterable):
            raise UsageError(f"takes a list as its choices, not {_shown(choices)}")
        try:
            kept = tuple(map(bounds.check, choices))
        except ValueError as why:
            raise UsageError(f"has a choice that does not fit: {why}") from None
        if not kept:
            raise UsageError("has no choices. Give some, or leave choices out")
        return cls(kind, low, high, kept)

    def check(self, value: object) -> Json:
        """The value as our type. Raises ValueError, with the reason."""
        kind = _type_of(value)
        if kind != self.type and (kind, self.type) != ("int", "float"):
            raise ValueError(f"{_shown(value)} is not of the type {self.type}")
        given: Any = native(value)
        given = float(given) if self.type == "float" else given
        if isinstance(given, float) and not math.isfinite(given):
            raise ValueError(f"{given} is not a finite number")
        if isinstance(given, str) and len(given) > _LONGEST:
            raise ValueError(f"the text is over the limit of {_LONGEST:,} characters")
        is_low = self.min is not None and given < self.min
        is_high = self.max is not None and given > self.max
        is_listed = given in self.choices or any(alike(given, each) for each in self.choices)
        if is_low or is_high or (self.choices and not is_listed):
            raise ValueError(f"{_shown(given)} is not {self.describe()}")
        return given

    def read(self, text: str) -> Json:
        """Raises ValueError."""
        text = text.strip()
        if len(text) > _LONGEST:
            raise ValueError(f"the text is over the limit of {_LONGEST:,} characters")
        for spell in (str, plain):
            named = [each for each in self.choices if spell(label_of(each)) == spell(text)]
            if len(named) == 1:
                return named[0]
        if self.type == "bool" and plain(text) in _SWITCH:
            return self.check(_SWITCH[plain(text)])
        return self.check(PARSERS[self.type](text))

    def describe(self, language: str = "en") -> str:
        if self.choices:
            return say(language, "bounds_choices", choices=", ".join(map(label_of, self.choices)))
        kind = say(language, f"bounds_{self.type}")
        key = "bounds" + "_from" * (self.min is not None) + "_to" * (self.max is not None)
        return say(language, key, kind=kind, min=label_of(self.min), max=label_of(self.max))


def _type_of(value: object) -> str | None:
    kind = type(native(value))
    return kind.__name__ if kind in (bool, int, float, str) else None


def _limit(name: str, given: Any) -> float | None:
    limit = native(given)
    if limit is not None and (_type_of(limit) not in ("int", "float") or math.isnan(limit)):
        raise UsageError(f"takes a number as its {name}, not {_shown(given)}")
    return limit if limit is not None and math.isfinite(limit) else None


def _shown(value: object) -> str:
    return clip(repr(native(value)), 60)
