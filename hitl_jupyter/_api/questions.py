"""`ask`, `submit` and `notify`."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from .. import _app
from .._asking.arguments import make_request
from .._asking.option import Option
from .._asking.pending import Pending
from .._asking.terms import Terms
from .._core.errors import UsageError
from .keywords import public

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Wrapped = Mapping[Any, Option[T]] | Iterable[Option[T]]


class _Range(Terms, total=False):
    min: float | None
    max: float | None


class _Choice(_Range, total=False):
    default: object


class _Several(_Choice):
    multiple: Literal[True]


class _Any(_Choice, total=False):
    """
    type: reads typed text: int, float, str, bool, or any callable that raises on bad input.
    min: the least that a typed number may be.
    max: the most.
    multiple: any number of the options may be chosen.
    other: typed text is an answer too.
    reversible: if False, only a person can settle the question.
    """

    type: Callable[[str], Any] | None
    multiple: bool
    other: bool


@overload
def ask(question: str, options: Wrapped[T], **terms: "Unpack[_Choice]") -> T: ...
@overload
def ask(question: str, options: Mapping[Any, T], **terms: "Unpack[_Choice]") -> T: ...
@overload
def ask(question: str, options: Iterable[T], **terms: "Unpack[_Choice]") -> T: ...
@overload
def ask(question: str, options: Wrapped[T], **terms: "Unpack[_Several]") -> list[T]: ...
@overload
def ask(question: str, options: Mapping[Any, T], **terms: "Unpack[_Several]") -> list[T]: ...
@overload
def ask(question: str, options: Iterable[T], **terms: "Unpack[_Several]") -> list[T]: ...
@overload
def ask(question: str, *, type: Callable[[str], T], **terms: "Unpack[_Choice]") -> T: ...
@overload
def ask(question: str, *, default: bool | None = ..., **terms: "Unpack[Terms]") -> bool: ...
@overload
def ask(question: str, *, default: T, **terms: "Unpack[_Range]") -> T: ...
@overload
def ask(question: str, options: Iterable[Any] | None = ..., **terms: "Unpack[_Any]") -> Any: ...
@public(_Any)
def ask(question: str, options: Iterable[Any] | None = None, **terms: Any) -> Any:
    """Ask a person, and wait for the answer.

        lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m", key="lr")

    Args:
        question: the words that the person reads.
        options: any objects, `Option`s, or a dict from label to object. With no options, type or
            default, the question is a confirmation.
        default: the recommendation. If nobody answers, the code gets it, provisionally.

    Returns:
        The chosen object itself, a list of them with `multiple`, the typed value, or a bool for a
        confirmation.

    Raises:
        Unanswered: nobody answered, and there is no default that is safe to take.
        Cancelled: a person pressed Stop.
        UsageError: an argument or a setting is wrong. Nobody was asked.
    """
    __tracebackhide__ = True
    context = terms.pop("context", None)
    request = make_request(question, options, **terms)
    return _app.current().asker.submit(request, context).result()


@public(_Any)
def submit(question: str, options: Iterable[Any] | None = None, **terms: "Unpack[_Any]") -> Pending:
    """Ask a person, and go on without waiting.

        q = hitl.submit("Pause which trials?", trials, multiple=True, default=[])
        while training:
            step(paused=q.value)  # the default, then the answer, then any correction

    Args:
        question: the words that the person reads.
        options: any objects, `Option`s, or a dict from label to object.
        default: the recommendation, which `q.value` gives until there is an answer.

    Returns:
        A `Pending`. `q.done()` tells whether it is decided, `q.result()` and `await q` wait for
        it, and `q.cancel()` withdraws it.

    Raises:
        UsageError: an argument or a setting is wrong. Nobody was asked.
    """
    given: dict[str, Any] = dict(terms)
    context = given.pop("context", None)
    request = make_request(question, options, blocking=False, **given)
    return Pending(_app.current().asker.submit(request, context))


@public()
def notify(text: str, *, key: str | None = None, context: object = None) -> None:
    """Send a message to the phone. With no phone set up, print it on the error stream.

    Args:
        text: the message.
        key: a later message with the same key replaces this one's card.
        context: what to show with it, as for `ask`.

    Returns:
        None, at once. A message that cannot be delivered gets a warning later.

    Raises:
        UsageError: an argument or a setting is wrong.
    """
    if not isinstance(text, str) or not text.strip() or not isinstance(key, str | None):
        raise UsageError(
            f"notify() takes some text, and text as its key, not {text!r} and {key!r}."
        )
    _app.current().asker.notify(text, key, context)
