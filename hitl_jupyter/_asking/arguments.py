"""Checks a caller's arguments, and works out what kind of question they describe."""

import enum
import itertools
import operator
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from .._core import daytime, policy
from .._core.bounds import Bounds
from .._core.errors import UsageError, one_of, suggest
from .._core.model import RISKS, Choice
from .._core.values import PARSERS, alike, jsonable, label_of, native, same
from .option import Option, check_flag
from .request import UNSET, Request, parser_name

# Far above what a person can read, and low enough that a slip cannot fill the log or the page.
_MOST_TEXT, _MOST_OPTIONS = 20_000, 5000


def make_request(
    text: str, options: Iterable[Any] | None = None, default: object = UNSET, **terms: Any
) -> Request:
    """Raises UsageError unless the arguments make sense. `terms` are fields of Request."""
    if not isinstance(text, str) or not text.strip():
        raise UsageError(f"The question must be some text, not {text!r}.")
    checked = {name: _checked(name, value) for name, value in terms.items() if value is not None}
    default = native(default) if options is None else default
    request = Request(text=_text("The question", text), default=default, **checked)
    if options is None and not request.confirmation and (members := _members(request)):
        options, request = members, replace(request, type=None)
    request = _without_options(request) if options is None else _with_options(request, options)
    return _within_limits(_with_default(request))


def picks_of(request: Request, given: Any) -> tuple[int, ...] | None:
    """The options that a value names, or None if it stands for typed text."""
    wanted = [given]
    if request.multiple and _index(request.options, given) is None:
        many = isinstance(given, Iterable) and not isinstance(given, str)
        wanted = list(given) if many else wanted
    picks = set()
    for value in wanted:
        if (index := _index(request.options, value)) is not None:
            picks.add(index)
        elif request.other and not request.multiple:
            return None
        else:
            advice = suggest(label_of(value), (label_of(o.value) for o in request.options))
            raise UsageError(f"The default {value!r} is not one of the options. {advice}")
    return tuple(sorted(picks))


def _checked(name: str, value: Any) -> Any:
    match name:
        case "why" | "key":
            return _text(name, value)
        case "timeout":
            return daytime.read_timeout(value)
        case "severity":
            return policy.SEVERITIES[one_of(name, value, policy.SEVERITIES)]
        case "risk" | "fallback":
            return one_of(name, value, RISKS if name == "risk" else policy.FALLBACKS)
        case "max_provisional":
            if isinstance(limit := native(value), bool) or not isinstance(limit, int) or limit < 0:
                raise UsageError(f"{name} must be a whole number, 0 or more, not {limit!r}.")
            return limit
        case "min" | "max":
            return value  # checked once the type is known
        case "approvers":
            people = [value] if isinstance(value, str | int) else value
            people = list(people) if isinstance(people, Iterable) else []
            if not people or not all(type(native(each)) in (str, int) for each in people):
                raise UsageError(f"approvers must be a list of chat ids, not {value!r}.")
            return tuple(dict.fromkeys(map(str, people)))
        case "type" | "on_block":
            example = "float" if name == "type" else "save_checkpoint"
            if not callable(value):
                raise UsageError(f"{name} must be callable, as in {name}={example}, not {value!r}.")
            return value
    return check_flag(name, value)


def _text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{name} must be text, not {text!r}.")
    if len(text) > _MOST_TEXT:
        size = f"{name} has {len(text):,} characters, and the limit is {_MOST_TEXT:,}."
        raise UsageError(f"{size} Long text belongs in context=.")
    return text


def _members(request: Request) -> list[enum.Enum]:
    """An enum, given as the type or by its default, is its own list of options."""
    kind = type(request.default) if request.type is None else request.type
    return list(kind) if isinstance(kind, type) and issubclass(kind, enum.Enum) else []


def _without_options(request: Request) -> Request:
    """A confirmation, a yes or no, or a value to type."""
    if request.multiple:
        raise UsageError("multiple=True needs options to choose from.")
    default, yes_no = request.default, parser_name(request.type) == "bool"
    is_flag = default is UNSET or isinstance(default, bool | None)
    # Free text would make `if ask("Go on?")` true for "no".
    confirms = request.confirmation or (is_flag and request.type is None and not request.other)
    if confirms or yes_no:
        default = default if default is UNSET else check_flag("default", default)
        request = replace(request, options=(Option(True), Option(False)), type=None, other=False)
        return replace(request, default=default, confirmation=confirms, yes_no=yes_no)
    if request.type is not None:
        return request
    kind = str if isinstance(default, str) else type(default)
    is_readable = issubclass(kind, int | float | str | PurePath)
    if not (is_readable or request.other):
        raise UsageError("Give options, or a type= that can read the answer.")
    return replace(request, type=kind if is_readable else str)


def _with_options(request: Request, given: object) -> Request:
    options, kind = _options(given), request.type
    if request.other and kind is None:  # "0.5" beside the options 0.1 and 0.2 is a number too
        kinds = {type(jsonable(option.value)) for option in options}
        kind = int if kinds == {int} else float if kinds <= {int, float} else str
    return replace(request, options=options, type=kind)


def _options(given: Any) -> tuple[Option[Any], ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise UsageError(f"options must be a list, as in ['a', 'b'], not {given!r}.")
    if isinstance(given, Mapping):
        given = [replace(_as_option(item), label=str(label)) for label, item in given.items()]
    elif isinstance(given, Set) and not hasattr(given, "mapping"):
        given = sorted(given, key=label_of)  # the same menu in every run
    options = tuple(map(_as_option, itertools.islice(given, _MOST_OPTIONS + 1)))
    if len(options) > _MOST_OPTIONS:
        raise UsageError(f"There are over {_MOST_OPTIONS:,} options. Ask for a value, with type=.")
    if not options:
        raise UsageError("The list of options is empty, so there is nothing to choose.")
    return tuple(_showing_itself(option, number) for number, option in enumerate(options, 1))


def _showing_itself(option: Option[Any], number: int) -> Option[Any]:
    """A figure has no name worth reading, and is its own preview."""
    is_picture = any(hasattr(type(option.value), name) for name in ("savefig", "getpalette"))
    if option.preview is not None or not is_picture:
        return option
    return replace(option, label=option.label or f"Figure {number}", preview=option.value)


def _within_limits(request: Request) -> Request:
    if request.approvers and request.default is True:
        raise UsageError(
            "With approvers, silence cannot approve. Drop default=True or reversible=."
        )
    if request.min is None and request.max is None:
        return request
    kind = parser_name(request.type)
    if kind not in ("int", "float") or (request.options and not request.other):
        raise UsageError("min and max are for a typed number. Give type=int or type=float.")
    try:
        bounds = Bounds.around(0 if kind == "int" else 0.0, request.min, request.max, None)
    except UsageError as why:
        raise UsageError(f"The question {why}.") from None
    try:
        if request.default is not UNSET and request.default_picks is None:
            bounds.check(request.default)
    except ValueError as why:
        raise UsageError(f"The default does not fit: {why}.") from None
    return replace(request, min=bounds.min, max=bounds.max)


def _as_option(item: object) -> Option[Any]:
    return item if isinstance(item, Option) else Option(item)


def _with_default(request: Request) -> Request:
    """Finds the default among the options, or else reads it as the type would."""
    default, options = request.default, list(request.options)
    none_is_an_option = not request.multiple and _index(options, None) is not None
    if default is UNSET or (default is None and not none_is_an_option):
        return replace(request, default=UNSET)
    picks, reversible = picks_of(request, default) if options else None, request.reversible
    # An Option that is marked irreversible stays so, even if only the default carries the mark.
    for each in default if request.multiple and isinstance(default, list | tuple) else [default]:
        if isinstance(each, Option) and Choice(None, "", None, each.risk, each.reversible).is_final:
            if (index := _index(options, each)) is None:
                reversible = False
            else:
                options[index] = replace(options[index], reversible=False)
    if picks is None and isinstance(default, Option):
        default = default.value
    if picks is None and isinstance(default, str) and request.type in (int, float):
        kind = label_of(request.type)
        try:
            default = PARSERS[kind](default)
        except ValueError as error:
            raise UsageError(f"The default {default!r} is no {kind}: {error}.") from None
    request = replace(request, options=tuple(options), reversible=reversible)
    return replace(request, default=default, default_picks=picks)


def _index(options: Sequence[Option[Any]], wanted: object) -> int | None:
    if itself := [index for index, option in enumerate(options) if option is wanted]:
        return itself[0]
    wanted = wanted.value if isinstance(wanted, Option) else wanted
    for matches in (operator.is_, same, alike):
        for index, option in enumerate(options):
            if matches(option.value, wanted):
                return index
    return None
