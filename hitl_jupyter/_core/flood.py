"""Keeps a loop that asks a thousand times from sending a thousand cards."""

from collections import deque

from .model import Notice, State
from .words import say

_BURST = 12
_REFILL = 120.0  # seconds for each card after the burst
# Cards beyond that, for questions that would stop the run.
_RESERVE = 3
_LISTED = 8


class Flood:
    def __init__(self) -> None:
        self._allowance, self._counted_at = float(_BURST), 0.0
        self._held, self._latest = 0, deque[str](maxlen=_LISTED)
        self._digest = ""

    def admits(self, state: State, now: float) -> bool:
        """Whether this question may have a card now. If so, it is counted."""
        earned = max(0.0, now - self._counted_at) / _REFILL
        self._allowance, self._counted_at = min(_BURST, self._allowance + earned), now
        if self._allowance >= _BURST:  # calm again: the next flood gets a digest of its own
            self._held, self._digest = 0, ""
            self._latest.clear()
        question = state.question
        urgent = question.fallback == "block" or question.severity == "critical"
        if self._allowance < 1 - _RESERVE * urgent:
            return False
        self._allowance -= 1
        return True

    def answered(self) -> None:
        """Someone who keeps up with the cards is not flooded."""
        self._allowance = min(_BURST, self._allowance + 1)

    def hold(self, state: State, now: float) -> Notice:
        """Count a question that got no card, and give the digest as it now stands."""
        question = state.question
        self._held += 1
        self._digest = self._digest or f"digest {question.id}"
        self._latest.append(f"{question.id}: {' '.join(question.text.split())[:80]}")
        text = "\n".join([say(question.language, "digest", count=self._held), *self._latest])
        return Notice(self._digest, text, now, language=question.language, origin=question.origin)
