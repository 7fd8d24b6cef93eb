"""Holds back notices that come too fast for the quota. The newest of each key always goes."""

import logging
import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from .._core.model import Notice
from .._core.protocols import ChannelError

_log = logging.getLogger("hitl_jupyter")
_KEYS = 500
_RETRY = 30.0

Deliver = Callable[[Notice], None]


@dataclass
class _Pace:
    """Allows a burst of updates, a second apart, and then one every five minutes."""

    burst: int
    _last: float = -float("inf")
    _rested: float = -float("inf")  # when the whole burst will be allowed again

    @property
    def due(self) -> float:
        return max(self._last + 1.0, self._rested - (self.burst - 1) * 300.0)

    def spend(self, now: float) -> None:
        self._last = now
        self._rested = min(max(self._rested, now) + 300.0, now + self.burst * 300.0)


@dataclass
class _Topic:
    deliver: Deliver
    pace: _Pace
    level: str = ""
    held: Notice | None = None
    retry_at: float = 0.0


class Notices:
    """`open_topic` is called once for each key, and gives the function that delivers it."""

    def __init__(self, open_topic: Callable[[], Deliver], burst: int) -> None:
        self._open_topic, self._burst = open_topic, burst
        self._topics: OrderedDict[str, _Topic] = OrderedDict()

    def offer(self, notice: Notice, now: float) -> None:
        if notice.key not in self._topics:
            self._topics[notice.key] = _Topic(self._open_topic(), _Pace(self._burst))
        topic = self._topics[notice.key]
        self._topics.move_to_end(notice.key)
        # A run that was going well and has now failed is news that cannot wait.
        if now >= topic.pace.due or notice.level not in (topic.level, "info"):
            topic.held = None
            _deliver(topic, notice, now)
        else:
            topic.held = notice
        if len(self._topics) > _KEYS:
            _release(self._topics.popitem(last=False)[1], now)

    def release(self, now: float, *, everything: bool = False) -> float:
        """Send what has waited long enough, and return when to be called again."""
        for topic in self._topics.values():
            if everything or now >= _due(topic):
                _release(topic, now)
        return min(map(_due, self._topics.values()), default=math.inf)


def _due(topic: _Topic) -> float:
    return math.inf if topic.held is None else max(topic.pace.due, topic.retry_at)


def _deliver(topic: _Topic, notice: Notice, now: float) -> None:
    topic.deliver(notice)
    topic.pace.spend(now)
    topic.level = notice.level


def _release(topic: _Topic, now: float) -> None:
    notice, topic.held = topic.held, None
    if notice is None:
        return
    try:
        _deliver(topic, notice, now)
    except ChannelError as error:
        if not (error.retry and topic.retry_at):
            _log.warning("hitl: a notice was not delivered: %s", error)
        if error.retry:
            topic.held, topic.retry_at = notice, now + max(_RETRY, error.after)
