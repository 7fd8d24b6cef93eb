"""`edit` and `label`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _app
from .._asking.arguments import make_request
from .._asking.form import Form
from .._asking.option import Option
from .._asking.series import Labelling
from .._asking.terms import Duration, Terms
from .._core.errors import UsageError
from .keywords import public

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class _Form(Terms, total=False):
    """
    reversible: if False, only a person can settle the question.
    """


@public(_Form)
def edit(question: str, values: T, **terms: "Unpack[_Form]") -> T:
    """Let a person change some settings in one form, and wait.

        cfg = hitl.edit("Settings for the next run?", {"lr": hitl.Field(1e-4, max=1), "amp": True})

    Args:
        question: the words that the person reads.
        values: a dict, a dataclass or an argparse.Namespace. A `Field` gives a value its limits.

    Returns:
        A copy with the changes. If nobody answers, it has the values as given, provisionally.

    Raises:
        Unanswered: nobody answered, and the question was marked as one that must be.
        Cancelled: a person pressed Stop.
        UsageError: an argument or a setting is wrong. Nobody was asked.
    """
    __tracebackhide__ = True
    given: dict[str, Any] = dict(terms)
    context, app = given.pop("context", None), _app.current()
    request = make_request(question, type=str, **given)
    form = Form(values, app.env.redactor(), app.env.settings().language)
    request = replace(request, fields=form.fields, type=form.read, default=form.read(""))
    changed: T = app.asker.submit(request, context).result()
    return changed


@public()
def label(
    question: str,
    items: Iterable[Any],
    options: Mapping[Any, Option[T] | T] | Iterable[Option[T] | T],
    *,
    show: Callable[[Any], object] | None = None,
    default: Iterable[Any] | Callable[[Any], object] | None = None,
    id: Callable[[Any], object] | None = None,
    timeout: Duration | None = None,
    key: str | None = None,
    context: object = None,
    private: bool = False,
) -> list[T | None]:
    """Have a person label each item, with one key or one tap, and wait.

        labels = hitl.label("What is it?", paths, ["cat", "dog"], show=Image.open, key="triage")

    Args:
        question: the words that the person reads.
        items: a list, an array or a data frame.
        options: the labels: any objects, `Option`s, or a dict from name to object.
        show: is given an item, and returns a picture, an array, a row or some text to show for it.
        default: one label for each item, or a function that is given an item.
        id: is given an item, and returns what tells it from the others. Unset, its content does.
        timeout: counts from the last label. The items that are left then take their defaults.
        key: a later call with the same key asks only about the items that no person has labelled.
        context: shown with every item, as for `ask`.
        private: only the question's text is sent to the phone.

    Returns:
        A label for each item, in their order. A skipped item has None, and so has one that was
        left with no default.

    Raises:
        Cancelled: a person pressed Stop. The labels so far are kept.
        UsageError: an argument or a setting is wrong. Nobody was asked.
    """
    __tracebackhide__ = True
    for name, function in (("show", show), ("id", id)):
        if function is not None and not callable(function):
            raise UsageError(f"{name} must be a function that takes an item, not {function!r}.")
    if options is None:
        raise UsageError("label() needs options, as in ['cat', 'dog'].")
    request = make_request(question, options, timeout=timeout, key=key, private=private)
    if any(option.value is None for option in request.options):
        raise UsageError("None cannot be a label, since it stands for a skipped item.")
    return Labelling(_app.current().asker, request, items, show, default, id, context).run()
