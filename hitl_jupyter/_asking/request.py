"""What was asked for, once it has been checked. `arguments.make_request` makes one."""

import enum
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .._core.errors import UsageError
from .._core.model import Answer, Choice, FormField, Question, Resolution, Series
from .._core.redaction import Redactor
from .._core.sameness import canonical
from .._core.text import clip
from .._core.values import PARSERS, jsonable, label_of
from .._core.words import say
from .._util.files import digest
from .option import Option

_LABEL = 200
_MOST_OPTION_BYTES = 2_000_000


class _Unset:
    def __repr__(self) -> str:
        return "<no default>"


UNSET: Any = _Unset()


@dataclass(frozen=True, kw_only=True)
class Request:
    """It holds the caller's own objects. `question` gives the plain data to show and log."""

    text: str
    options: tuple[Option[Any], ...] = ()
    default: object = UNSET
    default_picks: tuple[int, ...] | None = None  # None unless the default is among the options
    confirmation: bool = False
    yes_no: bool = False  # it asks for a bool, which approves nothing
    approvals: tuple[Option[None], ...] = ()  # a confirmation's other ways to say yes
    type: Callable[[str], Any] | None = None
    multiple: bool = False
    other: bool = False
    why: str | None = None
    key: str | None = None
    timeout: float | str | None = None  # see `daytime.read_timeout`
    severity: str | None = None
    risk: str | None = None
    reversible: bool | None = None
    fallback: str | None = None
    max_provisional: int | None = None
    on_block: Callable[[], object] | None = None
    private: bool = False
    collective: bool = False
    min: float | None = None
    max: float | None = None
    approvers: tuple[str, ...] = ()
    # No public call takes these. Question describes them.
    secret: bool = False
    blocking: bool = True
    skips: bool = False
    fields: tuple[FormField, ...] = ()
    series: Series | None = None
    subject: str | None = None
    settled: Resolution | None = None  # for the end of a series, which is logged and not asked
    scripted: object = UNSET  # for an item, what a test's script has for it

    def question(self, blank: Question, redact: Redactor) -> Question:
        """Fill in a question that has only its identity so far."""
        text = redact(self.text.strip())
        question = replace(
            blank,
            text=text,
            key=redact(self.key) if self.key else text,
            kind="confirm" if self.confirmation else "choice" if self.options else "input",
            choices=tuple(self._choices(blank.language, redact)),
            why=redact(self.why) if self.why else None,
            type=parser_name(self.type) or label_of(self.type) if self.type else None,
            multiple=self.multiple,
            other=self.other,
            severity=self.severity or ("critical" if self.risk == "critical" else "normal"),
            risk=self.risk,
            # Whoever asks for approval has something to lose, unless they say otherwise.
            reversible=not self.confirmation if self.reversible is None else self.reversible,
            private=self.private,
            secret=self.secret,
            blocking=self.blocking,
            skips=self.skips,
            collective=self.collective,
            min=self.min,
            max=self.max,
            approvers=self.approvers,
            series=self.series,
            subject=self.subject,
        )
        if self.fields:
            values = {field.name: field.value for field in self.fields}
            subject = digest(canonical(values))
            default = Answer(values, say(blank.language, "as_given"))
            return replace(
                question, type="form", fields=self.fields, subject=subject, default=default
            )
        if self.default is UNSET:
            return question
        if self.default_picks is not None:
            return replace(question, default=question.pick(*self.default_picks))
        value = redact.data(jsonable(self.default))
        return replace(question, default=Answer(value, _label(self.default, redact)))

    def option_names(self) -> Iterator[object]:
        return (name for option in self.options for name in (option.label, option.value))

    def _choices(self, language: str, redact: Redactor) -> Iterator[Choice]:
        if self.confirmation or self.yes_no:
            yield Choice(True, say(language, "approve" if self.confirmation else "yes"))
            yield Choice(False, say(language, "deny" if self.confirmation else "no"))
            for way in self.approvals:
                consequence = way.consequence and redact(way.consequence)
                yield Choice(True, _label(way.label, redact), consequence)
            return
        seen, size = Counter[str](), 0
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
            alias = option.value.value if isinstance(option.value, enum.Enum) else None
            yield Choice(
                redact.data(value),
                label if seen[label] == 1 else f"{label} ({seen[label]})",
                redact(str(option.consequence)) if option.consequence else None,
                option.risk,
                option.reversible,
                redact(alias) if isinstance(alias, str) else None,
            )


def parser_name(kind: object) -> str | None:
    """Which of PARSERS reads text for this type. NumPy's need one too: bool_("no") is true."""
    if not isinstance(kind, type) or kind.__module__ not in ("builtins", "numpy"):
        return None
    name = kind.__name__.lstrip("u").rstrip("_0123456789")
    return name if name in PARSERS else None


def _label(value: object, redact: Redactor) -> str:
    return clip(" ".join(redact(label_of(value)).split()) or repr(value), _LABEL)
