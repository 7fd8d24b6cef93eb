"""Ask a question. With no options and no --type, it is a confirmation.

examples:
  hitl ask "Learning rate?" 1e-4 5e-5 --type float --default 5e-5 --timeout 5m --key lr
  hitl ask "How many epochs?" --type int --default 10 --min 1 --max 100
  hitl ask "Pause which trials?" a b c --multiple --default none
  hitl ask "Overwrite results.csv?" --default no
"""

import argparse
import json
import re
from typing import Any

from .._app import App
from .._asking.arguments import make_request
from .._asking.option import Option
from .._asking.request import UNSET
from .._core import replies
from .._core.errors import UsageError, one_of
from .._core.values import PARSERS, No
from .parser import DENIED

_TYPES = {"int": int, "float": float, "str": str, "bool": bool}
# The flags that are passed on unchanged, as the arguments of `hitl.ask` with the same names.
_TERMS = (
    *("why", "key", "timeout", "severity", "risk", "reversible", "fallback", "max_provisional"),
    *("multiple", "other", "private"),
)


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION")
    add("options", nargs="*", metavar="OPTION")
    add("--default", metavar="VALUE", help="the recommendation, which silence picks")
    add("--why", metavar="TEXT", help="the reason for the default")
    add("--timeout", metavar="T", help="seconds, or 90s, 5m, 8h, never")
    add("--key", help="names the decision across runs")
    add("--type", help="int, float, str or bool")
    add("--min", metavar="N", help="the least that a typed number may be")
    add("--max", metavar="N", help="the most")
    add("--context", action="append", metavar="TEXT", help="shown with the question")
    add("--severity", metavar="LEVEL", help="low, normal or critical")
    add("--risk", metavar="LEVEL", help="low, medium, high or critical")
    add("--fallback", help="provisional, proceed, arena or block")
    add("--max-provisional", type=int, metavar="N", help="provisional choices allowed in a row")
    add("--reversible", action="store_const", const=True, help="silence may approve it")
    add("--irreversible", action="store_const", const=False, dest="reversible", help="it may not")
    add("--multiple", action="store_true", help="any number of options may be chosen")
    add("--other", action="store_true", help="typed text is an answer too")
    add("--private", action="store_true", help="send only the question's text to the phone")


def magic(app: App, options: argparse.Namespace) -> Any:
    text, words = _question_and_options(options.question, options.options)
    kind = options.type and one_of("type", options.type, _TYPES)
    choices = [Option(_convert(word, kind), word) for word in words]
    confirmation = not (choices or kind or options.other)
    default: Any = UNSET
    if options.default is not None:
        default = _default(options, choices, "bool" if confirmation else kind)
    terms = {name: getattr(options, name) for name in _TERMS}
    terms |= {"confirmation": confirmation, "type": _TYPES[kind] if kind else None}
    for name in ("min", "max"):
        if (limit := getattr(options, name)) is not None:
            terms[name] = _convert(limit, "int" if kind == "int" else "float")
    request = make_request(text, choices or None, default, **terms)
    return app.asker.submit(request, options.context).result()


def command(app: App, options: argparse.Namespace) -> int:
    value = magic(app, options)
    for item in value if options.multiple else [value]:
        print(item if isinstance(item, str) else json.dumps(item))
    return DENIED if value is False or isinstance(value, No) else 0


def _question_and_options(first: str, rest: list[str]) -> tuple[str, list[str]]:
    """A question that was not quoted runs up to its question mark."""
    words = [first, *rest]
    ends = (index for index, word in enumerate(words, 1) if word.endswith(("?", "？")))
    end = 1 if " " in first else next(ends, 1)
    return " ".join(words[:end]), words[end:]


def _convert(word: str, kind: str | None) -> Any:
    try:
        return PARSERS[kind or "str"](word)
    except ValueError as error:
        raise UsageError(f"{word!r} is not a valid {kind}: {error}.") from None


def _default(options: argparse.Namespace, choices: list[Option[Any]], kind: str | None) -> Any:
    written: str = options.default
    if not choices and kind == "bool" and replies.yes_or_no(written) is None:
        raise UsageError(f"The default {written!r} is neither yes nor no. Add options or --type.")
    labels = [choice.label for choice in choices]
    if not options.multiple or written in labels:
        return choices[labels.index(written)] if written in labels else _convert(written, kind)
    words = [] if written in ("none", "[]") else filter(None, re.split(r"\s*,\s*", written))
    return [_convert(word, kind) for word in words]
