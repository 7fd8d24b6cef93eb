"""Whether an earlier answer was given to this very question: its key, words and options.

Replay, resume, corrections, labels, standing answers and restarted jobs all decide it here.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .model import Json, Question
from .values import label_of


@dataclass(frozen=True)
class Asked:
    key: str
    text: str
    values: Sequence[Json]
    labels: Sequence[str] | None  # None where they were not kept, as in an early export
    subject: str | None = None  # as in Question

    @classmethod
    def of(cls, question: Question) -> Asked:
        values = [choice.value for choice in question.choices]
        labels = [choice.label for choice in question.choices]
        return cls(question.key, question.text, values, labels, question.subject)

    def is_same(self, other: Asked, *, any_words: bool = False) -> bool:
        """`any_words` is for a person who has said that an answer holds for the whole key."""
        other = replace(other, text=self.text) if any_words else other
        return self.key == other.key and self.has_options_of(other) and self.has_words_of(other)

    def has_options_of(self, other: Asked) -> bool:
        """In any order. A form's values and a series' items count among them."""
        if self.subject != other.subject:
            return False
        return sorted(map(canonical, self.values)) == sorted(map(canonical, other.values))

    def has_words_of(self, other: Asked) -> bool:
        if self.text.split() != other.text.split():
            return False
        # The labels of True and False are ours and vary by language, so they are not compared.
        ours = all(isinstance(value, bool) for value in self.values)
        comparable = None not in (self.labels, other.labels) and self.has_options_of(other)
        return ours or not comparable or self._menu() == other._menu()

    def _menu(self) -> list[tuple[str, str]]:
        labels = map(_without_noise, self.labels or ())
        return sorted(zip(map(canonical, self.values), labels, strict=False))


def canonical(value: Json) -> str:
    """As JSON, where 1 and true differ."""
    return json.dumps(value, sort_keys=True)


def _without_noise(label: str) -> str:
    """A number's label as it is rounded now. Early logs may hold 9.999999999999999e-06."""
    with contextlib.suppress(ValueError):
        return label_of(float(label))
    return label
