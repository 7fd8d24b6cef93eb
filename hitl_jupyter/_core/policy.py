"""How long a question waits, and what silence then means."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import Question, Resolution, State

SEVERITIES = {
    "low": "low",
    "normal": "normal",
    "critical": "critical",
    "warning": "low",
    "needs_decision": "normal",
}
FALLBACKS = ("provisional", "proceed", "arena", "block")
EXTENSION = 600.0
CARD_LIFETIME = 14 * 86400  # how long a card takes taps, and so how long its files are kept
LONG_STREAK = 5  # provisional choices in a row before the user is warned
_LATEST_ESCALATION = 300.0


def prefix(key: str) -> str:
    return key.partition("/")[0]


def with_terms(
    question: Question,
    *,
    timeout: float | None,
    fallback: str | None,
    has_default: bool = True,
    marked_irreversible: bool,
    too_many_provisional: bool,
    headless: bool,
    waits: Mapping[str, float],
    fallbacks: Mapping[str, str],
) -> Question:
    """Fill in the question's terms. `waits` and `fallbacks` are the settings, by severity."""
    severity = question.severity
    # A correction can be recommended where the code gave no default, but silence may not take it.
    if question.default is None or not has_default:
        must_answer = "no_default" if question.reversible else "irreversible"
    elif question.is_irreversible(question.default):
        must_answer = "irreversible"
    elif too_many_provisional and severity != "low":
        must_answer = "streak"
    else:
        must_answer = None
    if timeout is None:
        timeout = math.inf if must_answer and not headless else waits[severity]
    fallback = "block" if must_answer else fallback or fallbacks[severity]
    return replace(
        question,
        wait=None if math.isinf(timeout) else timeout,
        fallback=fallback,
        must_answer=must_answer,
        named_only=bool(must_answer or question.approvers) or marked_irreversible,
        # A question that can stop the run is worth a message, however minor.
        escalates=severity != "low" or fallback == "block" or bool(question.approvers),
    )


def is_worth_waking(state: State) -> bool:
    """Whether its message may make a sound during quiet hours."""
    question = state.question
    if state.decision is not None:
        return state.decision.status == "blocked" and not question.skips and state.review is None
    holds_the_run = question.fallback == "block" and question.blocking and not question.skips
    return holds_the_run or "critical" in (question.severity, question.risk)


def escalation_time(question: Question) -> float:
    """When a question goes to the phone although its owner seems to be there."""
    if question.approvers or (question.series and question.series.on_phone):
        return question.asked_at
    half = math.inf if question.wait is None else question.wait / 2
    return question.asked_at + min(half, _LATEST_ESCALATION)


class Streaks:
    """What one process remembers of each key prefix, to keep a loop from running away."""

    def __init__(self) -> None:
        self._provisional: Counter[str] = Counter()
        self._blocked: set[str] = set()
        self._told: set[str] = set()
        self._cell_run: object = None

    def provisional(self, key: str) -> int:
        return self._provisional[prefix(key)]

    def is_news(self, key: str) -> bool:
        """True once, when a streak has grown long."""
        if self.provisional(key) < LONG_STREAK or prefix(key) in self._told:
            return False
        self._told.add(prefix(key))
        return True

    def is_blocked(self, key: str, cell_run: object) -> bool:
        return cell_run == self._cell_run and prefix(key) in self._blocked

    def note(self, question: Question, decision: Resolution, cell_run: object) -> None:
        if cell_run != self._cell_run:
            self._cell_run, self._blocked = cell_run, set()
        if decision.status == "blocked":
            self._blocked.add(prefix(question.key))
        elif decision.status == "answered":
            self.reset(question.key)
        elif decision.status == "provisional" and question.severity != "low":
            self._provisional[prefix(question.key)] += 1

    def reset(self, key: str) -> None:
        """End the streak, since a person has answered or reviewed under this prefix."""
        self._provisional.pop(prefix(key), None)
        self._told.discard(prefix(key))
