"""`retry`."""

import contextlib
import functools
import gc
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, cast

from .. import _app
from .._asking.arguments import make_request
from .._asking.asked import AskedQuestion
from .._asking.option import Option
from .._asking.pending import Pending
from .._asking.request import Request
from .._asking.terms import Duration
from .._core.errors import HitlError, Unanswered, UsageError
from .._runs.words import say
from .keywords import public

F = TypeVar("F", bound=Callable[..., Any])
_AGAIN, _GIVE_UP = "Try again", "Give up"


@public()
def retry(
    *,
    on: type[Exception] | tuple[type[Exception], ...],
    fixes: Mapping[str, Callable[[], object]] | None = None,
    default: str | None = None,
    attempts: int = 3,
    timeout: Duration | None = None,
    key: str | None = None,
) -> Callable[[F], F]:
    """A decorator: when the function raises, ask what to do, and call it again.

        @hitl.retry(on=MemoryError, fixes={"Halve the batch": halve}, default="Halve the batch")
        def train(): ...

    The question shows the exception, and offers each fix, "Try again" and "Give up". The failed
    call's frames are released before the next try.

    Args:
        on: the exception types to ask about. Any other is raised as usual.
        fixes: what to offer, from a label to a function that takes no arguments.
        default: the label to take if nobody answers. With none, the exception is raised.
        attempts: the most calls in all. After that, the exception is raised.
        timeout: how long each question waits.
        key: names the decision across runs.

    Returns:
        The decorator, for an ordinary or an async function.

    Raises:
        UsageError: an argument is wrong.
    """
    retrying = _Retrying(on, {} if fixes is None else fixes, default, attempts, timeout, key)

    def decorate(function: F) -> F:
        is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
        if is_generator or not callable(function):
            raise UsageError("retry() takes a function that is no generator.")
        name = getattr(function, "__name__", type(function).__name__)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            for attempt in range(1, attempts):
                try:
                    return function(*args, **kwargs)
                except on as error:
                    chosen = _GIVE_UP
                    with contextlib.suppress(Unanswered):
                        if question := retrying.ask(name, error, attempt):
                            chosen = question.result()
                    if not retrying.goes_on(chosen, error):
                        raise
                retrying.fix(chosen)
            return function(*args, **kwargs)

        @functools.wraps(function)
        async def call_async(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            for attempt in range(1, attempts):
                try:
                    return await function(*args, **kwargs)
                except on as error:
                    chosen = _GIVE_UP
                    with contextlib.suppress(Unanswered):
                        if question := retrying.ask(name, error, attempt):
                            chosen = await Pending(question)
                    if not retrying.goes_on(chosen, error):
                        raise
                retrying.fix(chosen)
            return await function(*args, **kwargs)

        return cast(F, call_async if inspect.iscoroutinefunction(function) else call)

    return decorate


class _Retrying:
    def __init__(
        self, on: Any, fixes: Any, default: Any, attempts: Any, timeout: Any, key: Any
    ) -> None:
        kinds = on if isinstance(on, tuple) else (on,)
        if not (kinds and all(isinstance(k, type) and issubclass(k, Exception) for k in kinds)):
            raise UsageError(f"on must be an exception's type, or a tuple of them, not {on!r}.")
        named = fixes.items() if isinstance(fixes, Mapping) else [(None, None)]
        if not all(isinstance(label, str) and callable(fix) for label, fix in named):
            raise UsageError("fixes must be a dict from a label to a function.")
        if taken := {_AGAIN, _GIVE_UP} & set(fixes):
            raise UsageError(f"{taken.pop()!r} is offered anyway. Give that fix another label.")
        if type(attempts) is not int or attempts < 1:
            raise UsageError(f"attempts must be a whole number, 1 or more, not {attempts!r}.")
        self._fixes, self._default, self._attempts = dict(fixes), default, attempts
        self._timeout, self._key = timeout, key
        self._request("?", "", "en")  # so that a slip shows now, and not when the code fails

    def ask(self, name: str, error: Exception, attempt: int) -> AskedQuestion | None:
        if isinstance(error, HitlError):  # a denial must not get a second try
            return None
        if isinstance(error, MemoryError) or "Memory" in type(error).__name__:
            _release(error)  # asking needs some. Otherwise they are kept for a debugger.
        app, kind = _app.current(), type(error).__name__
        language = app.env.language()
        text = say(language, "retry", name=name, error=kind, attempt=attempt, of=self._attempts)
        return app.asker.submit(self._request(text, name, language), error)

    def goes_on(self, chosen: str, error: Exception) -> bool:
        if chosen != _GIVE_UP:
            _release(error)
        return chosen != _GIVE_UP

    def fix(self, chosen: str) -> None:
        gc.collect()  # tensors are often in cycles
        if chosen != _AGAIN:
            self._fixes[chosen]()

    def _request(self, text: str, name: str, language: str) -> Request:
        ours = {_AGAIN: say(language, "retry_again"), _GIVE_UP: say(language, "retry_give_up")}
        options = [*self._fixes, *(Option(value, label=label) for value, label in ours.items())]
        key = f"{name}/retry" if self._key is None else self._key
        return make_request(text, options, self._default, timeout=self._timeout, key=key)


def _release(error: BaseException) -> None:
    """Its traceback can still be printed."""
    for each in _chain(error, set()):
        traceback.clear_frames(each.__traceback__)


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        for linked in (error.__cause__, error.__context__):
            yield from _chain(linked, seen)
