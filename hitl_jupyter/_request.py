"""Checks a caller's arguments, and stands between their objects and the plain question."""

from __future__ import annotations

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any

from ._core import policy, times
from ._core.errors import UsageError, one_of, suggest
from ._core.model import RISKS, Answer, Choice, Json, Question
from ._core.redaction import Redactor
from ._core.values import PARSERS, jsonable, label_of
from ._core.words import say
from ._option import Option, check_flag

_LABEL = 200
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
        self.default, self.reversible = (
            _native(self.default, self.options),
            _native(self.reversible),
        )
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
            type=label_of(self.type) if self.type else None,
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
        builtin = self.type in (int, float, str, bool)
        try:
            value = (PARSERS[self.type.__name__] if builtin else self.type)(text)
        except Exception as error:
            raise ValueError(str(error) or type(error).__name__) from None
        self._parsed[text] = value
        return jsonable(value)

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
        return values[0] if values else self.default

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
        for name in ("reversible", "multiple", "other", "private", "collective"):
            check_flag(name, getattr(self, name))
        for name, example in (("type", "float"), ("on_block", "save_checkpoint")):
            if (value := getattr(self, name)) is not None and not callable(value):
                raise UsageError(f"{name} must be callable, as in {name}={example}, not {value!r}.")
        limit = self.max_provisional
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
        self._infers_type = self.other and self.type is None and self.options is not None
        self._yes_no = self.options is None and self.type is bool
        if self.options is None:
            if self.multiple:
                raise UsageError("multiple=True needs options to choose from.")
            if self.type is None and not (self.confirmation or self.other):
                # Free text would make `if ask("Go on?")` true for "no".
                self.confirmation = isinstance(self.default, _Unset | bool | None)
        if self.confirmation or self._yes_no:
            self.options, self.type, self.other = [True, False], None, False
            if self.default is not UNSET:
                check_flag("default", self.default)
        elif self.type is None and (self.options is None or self.other):
            known = self.options is None and type(self.default) in (int, float, str)
            if self.options is None and not (known or self.other):
                raise UsageError("Give options, or a type= that can read the answer.")
            self.type = type(self.default) if known else str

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
        for same in (operator.is_, _equal, _nearly_equal):
            for index, value in enumerate(values):
                if same(value, wanted):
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


def _equal(a: Any, b: Any) -> bool:
    try:
        return isinstance(a, bool) == isinstance(b, bool) and bool(a == b)
    except Exception:  # arrays have no one truth value
        return False


def _nearly_equal(a: Any, b: Any) -> bool:
    """The 0.30000000000000004 of a linspace is the 0.3 that was typed, and NaN is NaN."""
    floats = isinstance(a, float) and isinstance(b, float)
    return floats and (math.isclose(a, b, rel_tol=1e-12) or (math.isnan(a) and math.isnan(b)))


def _native(value: Any, options: object = None) -> Any:
    """A numpy scalar as Python's own, unless it is to be found among options."""
    scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return value.item() if scalar and options is None else value


def _label(value: object, redact: Redactor) -> str:
    label = " ".join(redact(label_of(value)).split()) or repr(value)
    return label if len(label) <= _LABEL else label[: _LABEL - 1] + "…"
