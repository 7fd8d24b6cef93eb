"""For testing code that asks questions, and for testing a chat of your own."""

import contextlib as _contextlib
import typing as _typing
from collections.abc import Iterator as _Iterator
from collections.abc import Mapping as _Mapping

from .._core.errors import UsageError as _UsageError
from ._rig import Rig

if _typing.TYPE_CHECKING:
    from ._contract import ChannelContract as ChannelContract

# Without ChannelContract, so that `import *` needs no pytest.
__all__ = ["Rig", "answers"]


def __getattr__(name: str) -> _typing.Any:
    if name != "ChannelContract":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import pytest

    pytest.register_assert_rewrite(f"{__name__}._contract")
    from ._contract import ChannelContract

    return globals().setdefault(name, ChannelContract)


@_contextlib.contextmanager
def answers(by_key: _Mapping[str, object], *, strict: bool = False) -> _Iterator[None]:
    """Answer questions at once, with nothing sent and nothing written to the log.

        with hitl.testing.answers({"lr": 1e-4, "Overwrite results.csv?": False}):
            train()

    Args:
        by_key: the answer for each key. A question's key is its text unless it has a `key=`. An
            iterator gives one answer each time that its question is asked. `edit` takes a dict of
            changes, and `label` a list or a function of the item.
        strict: a question with no answer here raises `UsageError`. Otherwise it is treated as if
            nobody had answered, without the wait.

    Returns:
        A context manager. The answers hold inside it, in every thread.

    Raises:
        UsageError: `by_key` is no dict, or an answer does not fit its question.
    """
    from .. import _app
    from .._asking.script import Script

    if not isinstance(by_key, _Mapping):
        raise _UsageError(f"answers() takes a dict from key to answer, not {by_key!r}.")
    script = Script(by_key, strict)
    _app.scripts.append(script)
    try:
        yield
    finally:
        _app.scripts.remove(script)
