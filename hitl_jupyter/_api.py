"""The calls that ask. Each builds a request and hands it to the desk."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from ._core.errors import UsageError, check_keywords
from ._core.redaction import Redactor, secrets_in
from ._request import UNSET, Request

if TYPE_CHECKING:
    from ._pending import Pending

P = ParamSpec("P")
T = TypeVar("T")
Duration = float | str | timedelta


def checks_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """Give a misspelt keyword the nearest right spelling."""
    code = function.__code__
    known = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        __tracebackhide__ = True
        check_keywords(function.__name__, kwargs, known)
        if len(args) > code.co_argcount:
            names = " and ".join(known[: code.co_argcount])
            raise UsageError(
                f"{function.__name__}() takes {names}, then keywords, such as timeout=."
            )
        try:
            return function(*args, **kwargs)
        except UsageError as error:  # it quotes the arguments, and is saved with the notebook
            error.args = (Redactor(secrets_in(os.environ))(str(error)),)
            raise

    return checked


def start(request: Request, context: object) -> Pending:
    from ._pending import Pending

    return Pending(request, context)


@checks_keywords
def ask(
    question: str,
    options: Iterable[Any] | None = None,
    *,
    default: Any = UNSET,
    why: str | None = None,
    timeout: Duration | None = None,
    key: str | None = None,
    context: object = None,
    severity: str = "normal",
    reversible: bool | None = None,
    fallback: str | None = None,
    type: Callable[[str], Any] | None = None,
    multiple: bool = False,
    other: bool = False,
    on_block: Callable[[], object] | None = None,
    max_provisional: int | None = None,
    private: bool = False,
    collective: bool = False,
) -> Any:
    """Ask, wait, and return the chosen option itself.

        lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m", key="lr")

    Args:
        options: any objects, or `Option`s. With no options, type or default, it is a confirmation.
        default: the recommendation, which silence picks, provisionally. Without one, or with
            `reversible=False`, silence raises `Unanswered`.
        why: the reason for the default.
        timeout: seconds, or "90s", "5m", "8h", "never".
        key: names the decision across runs; the question's text if not given.
        context: text, a dict, a DataFrame, an exception, a figure, an image, or a list of them.
        severity: "low", "normal" or "critical"; sets the usual wait and fallback.
        fallback: "provisional", "proceed", "arena" or "block", in place of the severity's.
        type: reads typed text: int, float, str, bool, or any callable that raises on bad input.
        multiple: any number of the options may be chosen, and a list is returned.
        other: typed text is an answer too.
        on_block: called once before `Unanswered` is raised, to save a checkpoint, say.
        max_provisional: after this many provisional choices in a row for the key's prefix, a
            person must answer.
        private: only the question's text is sent to the phone.
        collective: all ranks of a job that ask with this key share one question and one answer.
    """
    pending = _ask(locals(), blocking=True)
    __tracebackhide__ = True
    return pending.result()


@checks_keywords
def submit(
    question: str,
    options: Iterable[Any] | None = None,
    *,
    default: Any = UNSET,
    why: str | None = None,
    timeout: Duration | None = None,
    key: str | None = None,
    context: object = None,
    severity: str = "normal",
    reversible: bool | None = None,
    fallback: str | None = None,
    type: Callable[[str], Any] | None = None,
    multiple: bool = False,
    other: bool = False,
    on_block: Callable[[], object] | None = None,
    max_provisional: int | None = None,
    private: bool = False,
    collective: bool = False,
) -> Pending:
    """Ask without waiting. The arguments are those of `ask`.

        q = hitl.submit("Pause which trials?", trials, multiple=True, default=[])
        while training:
            step(paused=q.value)  # the default, then the answer, then any correction

    `q.done()` tells whether it is settled; `q.result()` and `await q` wait; `q.cancel()` withdraws.
    """
    return _ask(locals(), blocking=False)


def _ask(given: dict[str, Any], *, blocking: bool) -> Pending:
    arguments = dict(given)
    text, context = arguments.pop("question"), arguments.pop("context")
    return start(Request(text, **arguments, blocking=blocking), context)


@checks_keywords
def notify(text: str, *, key: str | None = None, context: object = None) -> None:
    """Send a message to the phone, without waiting. One with the same `key` updates its card.

    With no phone set up, it is printed on the error stream.
    """
    from . import _notices, _wiring

    if not isinstance(text, str) or not text.strip() or not isinstance(key, str | None):
        raise UsageError(
            f"notify() takes some text, and text as its key, not {text!r} and {key!r}."
        )
    runtime = _wiring.current()
    if not _notices.send(runtime, text.strip(), key, context, "info"):
        runtime.say(runtime.redactor()(text))
