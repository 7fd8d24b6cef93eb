"""Holds back notices that come too fast for the quota. The newest of each key always goes."""

import logging
import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._core.model import Notice
from .._core.protocols import ChannelError
from .._util.backoff import Backoff

_log = logging.getLogger("hitl_jupyter")
_KEYS = 500
_RETRY = Backoff((30.0,))


@dataclass
class ChatNotice:
    """A chat's message for the notices with one key. The chat may set its last two fields."""

    notice: Notice
    level: str = ""  # of the last one that was delivered
    message_id: str | None = None
    memo: Any = None  # for the chat's own use


@dataclass
class _Topic:
    """Allows a burst of updates, a second apart, and then one every five minutes."""

    item: ChatNotice
    is_held: bool = False
    allowed_at: float = -math.inf  # when the next update may go
    refilled_at: float = -math.inf  # when the whole burst will be allowed again
    retry_at: float = 0.0

    @property
    def due(self) -> float:
        return max(self.allowed_at, self.retry_at) if self.is_held else math.inf

    def spend(self, now: float, burst: int) -> None:
        self.refilled_at = min(max(self.refilled_at, now) + 300.0, now + burst * 300.0)
        self.allowed_at = max(now + 1.0, self.refilled_at - (burst - 1) * 300.0)


class Notices:
    def __init__(self, show: Callable[[ChatNotice], None], burst: int) -> None:
        self._show, self._burst = show, burst
        self._topics: OrderedDict[str, _Topic] = OrderedDict()

    def offer(self, notice: Notice, now: float) -> None:
        topic = self._topics.setdefault(notice.key, _Topic(ChatNotice(notice)))
        self._topics.move_to_end(notice.key)
        topic.item.notice = notice
        # A change to success or failure cannot wait.
        is_routine = notice.is_paced and notice.level in (topic.item.level, "info")
        topic.is_held = now < topic.allowed_at and is_routine
        if not topic.is_held:
            self._deliver(topic, now)
        if len(self._topics) > _KEYS:
            self._release(self._topics.popitem(last=False)[1], now)

    def release(self, now: float, *, everything: bool = False) -> float:
        """Send what has waited long enough, and return when to be called again."""
        for topic in self._topics.values():
            if everything or now >= topic.due:
                self._release(topic, now)
        return min((topic.due for topic in self._topics.values()), default=math.inf)

    def _deliver(self, topic: _Topic, now: float) -> None:
        self._show(topic.item)
        topic.spend(now, self._burst)
        topic.item.level = topic.item.notice.level

    def _release(self, topic: _Topic, now: float) -> None:
        if not topic.is_held:
            return
        topic.is_held = False
        try:
            self._deliver(topic, now)
        except ChannelError as error:
            if not (error.retry and topic.retry_at):
                _log.warning("hitl: a notice was not delivered: %s", error)
            if error.retry:
                topic.is_held, topic.retry_at = True, now + _RETRY.pause(at_least=error.after)
