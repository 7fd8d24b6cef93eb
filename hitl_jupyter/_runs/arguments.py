"""Checks what `watch()`, `%hitl watch` and `hitl run` are given."""

from .._core.errors import UsageError
from .._core.times import seconds

_LONGEST_NAME = 60


def read_stall(value: object) -> float | None:
    if value is None:
        return None
    if (length := seconds(value, "stall")) == 0:
        raise UsageError("stall must be longer than 0. For no alarm, write 'never'.")
    return length


def read_name(value: object) -> str | None:
    if value is None:
        return None
    name = value.strip() if isinstance(value, str) else ""
    if not (name and name.isprintable() and len(name) <= _LONGEST_NAME):
        advice = f"Give one line of text, of at most {_LONGEST_NAME} characters."
        raise UsageError(f"{value!r:.80} is no name for a run. {advice}")
    return " ".join(name.split())
