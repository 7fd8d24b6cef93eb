"""An option with more to say than its value."""

import functools
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Generic, TypeVar

from .._core.errors import UsageError, check_keywords, one_of
from .._core.model import RISKS
from .._core.values import native
from .terms import Risk

T = TypeVar("T", covariant=True)
K = TypeVar("K")


def checking_keywords(kind: type[K]) -> type[K]:
    """Has a public dataclass name the nearest keyword to a mistyped one."""
    initialise: Callable[..., None] = kind.__init__

    @functools.wraps(initialise)
    def checked(self: Any, *args: Any, **kwargs: Any) -> None:
        check_keywords(kind.__name__, kwargs, [each.name for each in fields(self)])
        initialise(self, *args, **kwargs)

    kind.__init__ = checked  # type: ignore[method-assign]
    return kind


@checking_keywords
@dataclass(frozen=True)
class Option(Generic[T]):
    """An option with more to say than its value.

    Args:
        value: what the code gets when this option is chosen.
        label: what the person sees. It is made from the value if not given.
        consequence: a sentence on what choosing it will do.
        risk: "low", "medium", "high" or "critical". The last takes a typed phrase or a second tap.
        reversible: if False, silence never picks it, even as the default.
        preview: a figure, an image, a table or some text. Previews stand side by side.

    Raises:
        UsageError: an argument is wrong.
    """

    value: T
    label: str | None = None
    _: KW_ONLY
    consequence: str | None = None
    risk: Risk | None = None
    reversible: bool | None = None
    preview: object = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.risk is not None:
            object.__setattr__(self, "risk", one_of("risk", self.risk, RISKS))
        object.__setattr__(self, "reversible", check_flag("reversible", self.reversible))


def check_flag(name: str, value: object) -> bool | None:
    # Not by truth value: reversible="no" must not read as yes.
    if not isinstance(flag := native(value), bool | None):
        raise UsageError(f"{name} must be True or False, not {value!r}.")
    return flag
