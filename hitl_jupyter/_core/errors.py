"""Our exceptions.

HitlError
├── Denied        a person said no to a guard
├── Unanswered    nobody answered, and no choice was safe
├── Cancelled     a person pressed Stop
└── UsageError    a bad argument or setting; nobody was asked
"""

from collections.abc import Iterable, Sequence


class HitlError(Exception):
    """The base of everything that hitl_jupyter raises."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback: the cause is not in the frames.
        return [f"{type(self).__name__}: {self}"]


class Denied(HitlError):
    """A guard was not approved, so its work did not run."""


class Unanswered(HitlError):
    """The deadline passed on a question that silence may not settle."""


class Cancelled(HitlError):
    """The question was stopped before it had an answer."""


class UsageError(HitlError, ValueError, TypeError):
    """An argument or a setting is wrong."""


# So that tracebacks and pickles name each one as users import it.
for _error in (HitlError, Denied, Unanswered, Cancelled, UsageError):
    _error.__module__ = "hitl_jupyter"


def suggest(word: object, known: Iterable[str]) -> str:
    """The sentence that follows "unknown X": the nearest spelling, else all of them."""
    import difflib

    names = list(known)
    near = difflib.get_close_matches(str(word).lower(), names, n=1)
    if near:
        return f"Did you mean {near[0]!r}?"
    return f"Choose from {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def check_keywords(function: str, given: Iterable[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f"{function}() has no argument {name!r}. {suggest(name, known)}")


def one_of(name: str, value: object, known: Iterable[str]) -> str:
    names = list(known)
    if isinstance(value, str) and value.strip().lower() in names:
        return value.strip().lower()
    raise UsageError(f"Unknown {name} {value!r}. {suggest(value, names)}")
