"""Keeps a loop that asks a thousand times from sending a thousand cards."""

from collections import deque
from dataclasses import replace

from .model import Block, Notice, State
from .words import say

_BURST = 12
_REFILL = 120.0  # seconds for each card after the burst
# Cards beyond that, for questions that would stop the run.
_RESERVE = 3
_LISTED = 8
_NOTICE_BURST, _NOTICE_KEYS = 30, 500


class _Allowance:
    """Cards that may be sent now. It starts full, and refills with time."""

    def __init__(self, most: int) -> None:
        self.left, self._most, self._counted_at = float(most), most, 0.0

    def add(self, cards: float) -> None:
        self.left = min(self._most, self.left + cards)

    def refill(self, now: float) -> None:
        self.add(max(0.0, now - self._counted_at) / _REFILL)
        self._counted_at = now


class Flood:
    """Limits questions' cards. Those over the limit are listed together, in a digest."""

    def __init__(self) -> None:
        self._allowance = _Allowance(_BURST)
        self._held, self._latest = 0, deque[str](maxlen=_LISTED)
        self._digest = ""

    def admits(self, state: State, now: float) -> bool:
        """Whether this question may have a card now. If so, it is counted."""
        if state.question.series:  # it moves on only as fast as a person labels
            return True
        self._allowance.refill(now)
        if self._allowance.left >= _BURST:  # refilled, so the next flood gets a new digest
            self._held, self._digest = 0, ""
            self._latest.clear()
        question = state.question
        urgent = question.fallback == "block" or question.severity == "critical"
        urgent |= bool(question.approvers)
        if self._allowance.left < 1 - _RESERVE * urgent:
            return False
        self._allowance.left -= 1
        return True

    def answered(self) -> None:
        """Each answer allows one more card, so someone who keeps up is never limited."""
        self._allowance.add(1)

    def hold(self, state: State, now: float) -> Notice:
        """Count a question that got no card, and give the digest as it now stands."""
        question = state.question
        self._held += 1
        self._digest = self._digest or f"digest {question.id}"
        self._latest.append(f"{question.id}: {' '.join(question.text.split())[:80]}")
        text = "\n".join([say(question.language, "digest", count=self._held), *self._latest])
        return Notice(self._digest, text, now, language=question.language, origin=question.origin)


class NoticeFlood:
    """Limits a loop that notifies with a new key each time: after a burst, they share a card."""

    def __init__(self) -> None:
        self._allowance = _Allowance(_NOTICE_BURST)
        self._keys: dict[str, None] = {}  # an ordered set of those that have a card

    def merged(self, notice: Notice) -> Notice:
        self._allowance.refill(notice.at)
        if notice.key in self._keys or notice.level != "info":
            return notice
        if self._allowance.left < 1:
            note = Block("text", text=say(notice.language, "notices_merged"))
            return replace(notice, key="the latest", context=(note, *notice.context))
        self._allowance.left -= 1
        self._keys[notice.key] = None
        if len(self._keys) > _NOTICE_KEYS:
            del self._keys[next(iter(self._keys))]
        return notice
