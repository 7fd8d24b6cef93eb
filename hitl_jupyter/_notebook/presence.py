"""Whether anybody is at any page, from what the pages report."""

from collections.abc import Callable

PING = 2.0
# A closed page gets long enough to reload. A silent one is timed in unanswered pings, not seconds,
# so that a stalled kernel does not take it for closed.
_GRACE, _MISSED_PINGS = 8.0, 5


class Presence:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._last_input = float("-inf")
        self._pages: set[str] = set()
        self._closed_at: float | None = None
        self._unanswered = 0
        self._absence = 0.0

    def input(self, ago: float = 0.0) -> None:
        moment = self._now() - max(ago, 0.0)
        if moment > self._last_input:
            self._absence = max(self._absence, moment - self._last_input)
            self._last_input = moment

    def idle_for(self) -> float:
        return self._now() - self._last_input

    def take_absence(self) -> float:
        """The longest gap between inputs that has ended since this was last called."""
        absence, self._absence = self._absence, 0.0
        return absence

    def report(self, page: str, idle: float | None) -> None:
        """A page is there. `idle` is a duration, since its clock may differ; None if untouched."""
        self._pages.add(page)
        self._closed_at, self._unanswered = None, 0
        if idle is not None:
            self.input(idle)

    def closed(self, page: str) -> None:
        self._pages.discard(page)
        if not self._pages:
            self._closed_at = self._now()

    def pinged(self) -> None:
        self._unanswered += 1

    def away(self, idle_after: float) -> str | None:
        now, closed_at = self._now(), self._closed_at
        has_closed = closed_at is not None and now - closed_at >= _GRACE
        if has_closed or self._unanswered > _MISSED_PINGS:
            return "closed"
        return "idle" if now - self._last_input >= idle_after else None
