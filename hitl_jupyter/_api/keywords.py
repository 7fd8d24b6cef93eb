"""Shows a public call's keywords in its help, and gives a one-line error for a slip in them."""

import dataclasses
import functools
import inspect
import os
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .._asking.request import Request
from .._asking.terms import Terms
from .._core.errors import UsageError, check_keywords
from .._core.redaction import Redactor, secrets_in

P = ParamSpec("P")
T = TypeVar("T")


def public(terms: Any = None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`terms` is the TypedDict of the function's `**terms`. Its docstring describes them."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = _spelt_out(inspect.signature(function), terms)
        known, count = list(signature.parameters), function.__code__.co_argcount
        keywords = (p for p in signature.parameters.values() if p.kind is p.KEYWORD_ONLY)
        required = [each.name for each in keywords if each.default is each.empty]

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            __tracebackhide__ = True
            check_keywords(function.__name__, kwargs, known)
            if len(args) > count:
                first = f"{' and '.join(known[:count])}, then" if count else "only"
                example = "timeout" if terms or count == len(known) else known[count]
                usage = f"{function.__name__}() takes {first} keywords"
                raise UsageError(f"{usage}, such as {example}=.")
            if missing := [name for name in required if name not in kwargs]:
                raise UsageError(f"{function.__name__}() needs {missing[0]}=.")
            try:
                return function(*args, **kwargs)
            except UsageError as error:  # it quotes the arguments, and is saved with the notebook
                error.args = (Redactor(secrets_in(os.environ))(str(error)),)
                raise

        vars(checked)["__signature__"] = signature
        if terms is not None:
            described = textwrap.indent(f"{inspect.getdoc(terms)}\n{inspect.getdoc(Terms)}", "    ")
            before, heading, after = str(inspect.getdoc(function)).partition("\n\nReturns:")
            checked.__doc__ = f"{before}\n{described}{heading}{after}"
        return checked

    return decorate


def _spelt_out(signature: inspect.Signature, terms: Any) -> inspect.Signature:
    """With each keyword in place of `**terms`, so that Shift-Tab shows them."""
    defaults = {field.name: field.default for field in dataclasses.fields(Request)}
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    hints = terms.__annotations__ if terms else {}
    for name in sorted(hints, key=lambda name: name in Terms.__annotations__):  # its own first
        keyword = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hints[name])
        parameters.append(keyword.replace(default=defaults.get(name)))
    return signature.replace(parameters=parameters)
