"""For testing code that asks questions."""

import contextlib as _contextlib
from collections.abc import Iterator as _Iterator
from collections.abc import Mapping as _Mapping

from ._core.errors import UsageError as _UsageError

__all__ = ["answers"]


@_contextlib.contextmanager
def answers(by_key: _Mapping[str, object], *, strict: bool = False) -> _Iterator[None]:
    """Answer questions at once, with nothing sent and nothing written to the log.

        with hitl.testing.answers({"lr": 1e-4, "Overwrite results.csv?": False}):
            train()

    A question's key is its text unless it has a `key=`. An iterator gives one answer each time.
    A question with no answer here meets silence without the wait: its default, or `Unanswered`.
    With `strict=True` it raises `UsageError`.
    """
    from . import _script  # it brings in the whole lifecycle, which importing the package need not

    if not isinstance(by_key, _Mapping):
        raise _UsageError(f"answers() takes a dict from key to answer, not {by_key!r}.")
    script = _script.Script(by_key, strict)
    _script.active.append(script)
    try:
        yield
    finally:
        _script.active.remove(script)
