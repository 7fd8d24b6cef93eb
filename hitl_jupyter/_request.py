"""Checks a caller's arguments, and stands between their objects and the plain question."""

from __future__ import annotations

import contextlib
import enum
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from ._core import policy, replies, times
from ._core.errors import UsageError, one_of, suggest
from ._core.model import RISKS, Answer, Choice, Json, Question
from ._core.redaction import Redactor
from ._core.values import PARSERS, alike, jsonable, label_of, native, no, same
from ._core.words import say
from ._option import Option, check_flag

_LABEL = 200
_FLAGS = ("reversible", "multiple", "other", "private", "collective")
# Far above what a person can read, and low enough that a slip cannot fill the log or the page.
_MOST_TEXT, _MOST_OPTIONS, _MOST_OPTION_BYTES = 20_000, 5000, 2_000_000


class _Unset:
    def __repr__(self) -> str:
        return "<no default>"


UNSET: Any = _Unset()


@dataclass
class Request:
    """What was asked for. Building one raises UsageError unless it makes sense."""

    text: str
    options: Any = None
    default: Any = UNSET
    confirmation: bool = False
    approvals: tuple[Option, ...] = ()  # a confirmation's other ways to say yes; values unused
    why: str | None = None
    key: str | None = None
    timeout: Any = None
    severity: str | None = None
    risk: str | None = None
    reversible: bool | None = None
    fallback: str | None = None
    type: Callable[[str], Any] | None = None
    multiple: bool = False
    other: bool = False
    private: bool = False
    secret: bool = False
    blocking: bool = True
    skips: bool = False
    collective: bool = False
    on_block: Callable[[], object] | None = None
    max_provisional: int | None = None
    _parsed: dict[str, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for name in _FLAGS:
            setattr(self, name, check_flag(name, getattr(self, name)))
        if self.options is None:  # else it is to be found among them, as it is
            self.default = native(self.default)
        self._check_plain_arguments()
        self._work_out_kind()
        self.options = [] if self.options is None else _options(self.options)
        if self.default is None and (self.multiple or self._index(None) is None):
            self.default = UNSET
        if self._infers_type:  # "0.5" beside the options 0.1 and 0.2 is a number too
            kinds = {type(jsonable(option.value)) for option in self.options}
            self.type = (
                int if kinds == {int} else float if kinds and kinds <= {int, float} else self.type
            )
        among_options = self.options and self.default is not UNSET
        self.default_picks = self._picks(self.default) if among_options else None
        self._heed_default()

    def question(self, blank: Question, redact: Redactor) -> Question:
        """Fill in a question that has only its identity so far."""
        text = redact(self.text.strip())
        kind: Any = "confirm" if self.confirmation else "choice" if self.options else "input"
        question = replace(
            blank,
            text=text,
            key=redact(self.key) if self.key else text,
            kind=kind,
            choices=self._choices(blank.language, redact),
            why=redact(self.why) if self.why else None,
            type=_kind_of(self.type) or label_of(self.type) if self.type else None,
            multiple=self.multiple,
            other=self.other,
            severity=self.severity or "normal",
            risk=self.risk,
            # Whoever asks for approval has something to lose, unless they say otherwise.
            reversible=not self.confirmation if self.reversible is None else self.reversible,
            private=self.private,
            secret=self.secret,
            blocking=self.blocking,
            skips=self.skips,
            collective=self.collective,
        )
        if self.default is UNSET:
            return question
        if self.default_picks is not None:
            return replace(question, default=question.pick(*self.default_picks))
        value = redact.data(jsonable(self.default))
        return replace(question, default=Answer(value, _label(self.default, redact)))

    def parse(self, text: str) -> Json:
        """The logged form of typed text. The object is kept, so the type is called only once."""
        assert self.type is not None
        try:
            kind = _kind_of(self.type)
            value = self.type(PARSERS[kind](text) if kind else text)
            logged = jsonable(value)
        except BaseException as error:  # argparse's types exit, and this may be the desk's thread
            raise ValueError(_complaint(error)) from None
        self._parsed[text] = value
        return logged

    def value(self, answer: Answer, typed: str | None = None) -> Any:
        """The caller's own object for an answer. `typed` is its text before redaction."""
        if self.confirmation:
            return answer.value
        values = [self.options[index].value for index in answer.picks]
        if (text := typed or answer.text) is not None:
            if text not in self._parsed:
                self.parse(text)
            values.append(self._parsed[text])
        if self.multiple:
            return values
        if not values:
            return self.default
        return no(values[0]) if answer.picks and answer.picks[0] in self._noes() else values[0]

    def _noes(self) -> set[int]:
        """The options that must be false, or `if ask("Wipe?", ["yes", "no"]):` would wipe."""
        names = [{label_of(option.value), label_of(option.label or "")} for option in self.options]
        return replies.noes(names, self.text)

    def _check_plain_arguments(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise UsageError(f"The question must be some text, not {self.text!r}.")
        for name, text in (("The question", self.text), ("why", self.why), ("key", self.key)):
            if isinstance(text, str) and len(text) > _MOST_TEXT:
                raise UsageError(
                    f"{name} has {len(text):,} characters, and the limit is {_MOST_TEXT:,}. "
                    "Long text belongs in context=."
                )
        for name in ("why", "key"):
            if not isinstance(getattr(self, name), str | None):
                raise UsageError(f"{name} must be text, not {getattr(self, name)!r}.")
        for name, example in (("type", "float"), ("on_block", "save_checkpoint")):
            if (value := getattr(self, name)) is not None and not callable(value):
                raise UsageError(f"{name} must be callable, as in {name}={example}, not {value!r}.")
        limit = self.max_provisional = native(self.max_provisional)
        if limit is not None and (
            isinstance(limit, bool) or not isinstance(limit, int) or limit < 0
        ):
            raise UsageError(f"max_provisional must be a whole number, 0 or more, not {limit!r}.")
        if self.timeout is not None:
            self.timeout = times.seconds(self.timeout)
        if self.risk is not None:
            self.risk = one_of("risk", self.risk, RISKS)
        if self.severity is not None:
            self.severity = policy.SEVERITIES[one_of("severity", self.severity, policy.SEVERITIES)]
        elif self.risk == "critical":
            self.severity = "critical"
        if self.fallback is not None:
            self.fallback = one_of("fallback", self.fallback, policy.FALLBACKS)

    def _work_out_kind(self) -> None:
        if self.options is None and (members := _enumeration(self.type, self.default)):
            self.options, self.type = members, None
        self._infers_type = self.other and self.type is None and self.options is not None
        self._yes_no = self.options is None and _kind_of(self.type) == "bool"
        if self.options is None:
            if self.multiple:
                raise UsageError("multiple=True needs options to choose from.")
            if self.type is None and not (self.confirmation or self.other):
                # Free text would make `if ask("Go on?")` true for "no".
                self.confirmation = isinstance(self.default, _Unset | bool | None)
        if self.confirmation or self._yes_no:
            self.options, self.type, self.other = [True, False], None, False
            if self.default is not UNSET:
                self.default = check_flag("default", self.default)
        elif self.type is None and (self.options is None or self.other):
            kind = str if isinstance(self.default, str) else type(self.default)
            known = self.options is None and issubclass(kind, int | float | str | PurePath)
            if self.options is None and not (known or self.other):
                raise UsageError("Give options, or a type= that can read the answer.")
            self.type = kind if known else str

    def answer_for(self, question: Question, value: object) -> Answer | None:
        """The answer that gives the code this value, if it is among the options."""
        try:
            picks = self._picks(value) if self.options else None
        except UsageError:
            return None
        return None if picks is None else question.pick(*picks)

    def _heed_default(self) -> None:
        """A default given as an Option keeps its warning, and one given as text is parsed."""
        given = (
            self.default
            if isinstance(self.default, list | tuple) and self.multiple
            else [self.default]
        )
        for option in given:
            if (
                isinstance(option, Option)
                and Choice(None, "", None, option.risk, option.reversible).is_final
            ):
                if (index := self._index(option)) is None:
                    self.reversible = False
                else:
                    self.options[index] = replace(self.options[index], reversible=False)
        if self.default_picks is None and isinstance(self.default, Option):
            self.default = self.default.value
        if (
            self.default_picks is None
            and isinstance(self.default, str)
            and self.type in (int, float)
        ):
            try:
                self.default = PARSERS[label_of(self.type)](self.default)
            except ValueError as error:
                raise UsageError(
                    f"The default {self.default!r} is no {label_of(self.type)}: {error}."
                ) from None

    def _index(self, wanted: object) -> int | None:
        if itself := [index for index, option in enumerate(self.options) if option is wanted]:
            return itself[0]
        wanted = wanted.value if isinstance(wanted, Option) else wanted
        values = [option.value for option in self.options]
        for matches in (operator.is_, same, alike):
            for index, value in enumerate(values):
                if matches(value, wanted):
                    return index
        return None

    def _picks(self, given: Any) -> tuple[int, ...] | None:
        wanted = [given]
        if self.multiple and self._index(given) is None:
            many = isinstance(given, Iterable) and not isinstance(given, str)
            wanted = list(given) if many else wanted
        picks = set()
        for value in wanted:
            if (index := self._index(value)) is not None:
                picks.add(index)
            elif self.other and not self.multiple:
                return None
            else:
                advice = suggest(label_of(value), (label_of(o.value) for o in self.options))
                raise UsageError(f"The default {value!r} is not one of the options. {advice}")
        return tuple(sorted(picks))

    def _choices(self, language: str, redact: Redactor) -> tuple[Choice, ...]:
        if self.confirmation or self._yes_no:
            yes, no = ("approve", "deny") if self.confirmation else ("yes", "no")
            more = (
                Choice(True, _label(o.label, redact), o.consequence and redact(o.consequence))
                for o in self.approvals
            )
            return Choice(True, say(language, yes)), Choice(False, say(language, no)), *more
        choices, seen, size = [], Counter[str](), 0
        for option in self.options:
            value = jsonable(option.value)
            size += len(str(value)) + len(str(option.consequence))
            if size > _MOST_OPTION_BYTES:
                raise UsageError(
                    f"The options come to over {_MOST_OPTION_BYTES:,} characters, and each is "
                    "logged. Give names as the options, and look the chosen one up."
                )
            label = _label(option.value if option.label is None else option.label, redact)
            seen[label] += 1
            choices.append(
                Choice(
                    redact.data(value),
                    label if seen[label] == 1 else f"{label} ({seen[label]})",
                    redact(str(option.consequence)) if option.consequence else None,
                    option.risk,
                    option.reversible,
                    _alias(option.value, redact),
                )
            )
        return tuple(choices)


def _options(given: Any) -> list[Option]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise UsageError(f"options must be a list, as in ['a', 'b'], not {given!r}.")
    if isinstance(given, Mapping):
        given = [
            replace(item, label=str(label))
            if isinstance(item, Option)
            else Option(item, str(label))
            for label, item in given.items()
        ]
    elif isinstance(given, Set) and not hasattr(given, "mapping"):
        given = sorted(given, key=label_of)  # the same menu in every run
    items = itertools.islice(given, _MOST_OPTIONS + 1)
    options = [item if isinstance(item, Option) else Option(item) for item in items]
    if len(options) > _MOST_OPTIONS:
        raise UsageError(f"There are over {_MOST_OPTIONS:,} options. Ask for a value, with type=.")
    if not options:
        raise UsageError("The list of options is empty, so there is nothing to choose.")
    return options


def _enumeration(kind: object, default: object) -> list[enum.Enum]:
    """An enum, given as the type or by its default, is its own list of options."""
    kind = type(default) if kind is None else kind
    return list(kind) if isinstance(kind, type) and issubclass(kind, enum.Enum) else []


def _kind_of(kind: object) -> str | None:
    """Which of PARSERS reads text for this type. NumPy's bool("no") is true too."""
    if not isinstance(kind, type) or kind.__module__ not in ("builtins", "numpy"):
        return None
    name = kind.__name__.lstrip("u").rstrip("_0123456789")
    return name if name in PARSERS else None


def _complaint(error: BaseException) -> str:
    with contextlib.suppress(Exception):
        if isinstance(error, Exception) and str(error):
            return str(error)
    return type(error).__name__


def _alias(value: object, redact: Redactor) -> str | None:
    named = value.value if isinstance(value, enum.Enum) else None
    return redact(named) if isinstance(named, str) else None


def _label(value: object, redact: Redactor) -> str:
    label = " ".join(redact(label_of(value)).split()) or repr(value)
    return label if len(label) <= _LABEL else label[: _LABEL - 1] + "…"
