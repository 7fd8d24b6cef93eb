"""An option with more to say than its value."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from ._core.errors import UsageError, check_keywords, one_of
from ._core.model import RISKS
from ._core.values import native


@dataclass(frozen=True)
class Option:
    """An option with more to say than its value. The code that asked gets `value`.

    Silence never picks one marked `reversible=False`, even as the default.
    """

    value: Any
    label: str | None = None
    _: KW_ONLY
    consequence: str | None = None
    risk: str | None = None
    reversible: bool | None = None

    def __post_init__(self) -> None:
        if self.risk is not None:
            object.__setattr__(self, "risk", one_of("risk", self.risk, RISKS))
        object.__setattr__(self, "reversible", check_flag("reversible", self.reversible))


def _spelt(initialise: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(initialise)
    def checked(self: Option, *args: Any, **kwargs: Any) -> None:
        check_keywords("Option", kwargs, [each.name for each in fields(Option)])
        initialise(self, *args, **kwargs)

    return checked


Option.__init__ = _spelt(Option.__init__)  # type: ignore[method-assign]


def check_flag(name: str, value: object) -> bool | None:
    # Not by truth value: reversible="no" must not read as yes.
    if not isinstance(flag := native(value), bool | None):
        raise UsageError(f"{name} must be True or False, not {value!r}.")
    return flag
