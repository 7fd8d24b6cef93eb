"""What a call needs to be let in: a token, and room in the rate limits and the monthly quota."""

import math
import secrets
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable

from .errors import ApiError, too_fast
from .model import App

TOKEN_LIFETIME = 2 * 3600
RENEWAL_WINDOW = 30 * 60


class Limits:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.throttling = True
        self.monthly_quota = 10_000
        self.exhausted = False
        self._clock = clock
        self._recent: defaultdict[tuple[str, int], deque[float]] = defaultdict(deque)
        self._spent: Counter[str] = Counter()

    def admit_call(self, app_id: str, endpoint: str) -> None:
        for limit, seconds in ((50, 1), (1000, 60)):
            if wait := self._wait(f"{app_id} {endpoint}", limit, seconds):
                raise too_fast(limit, math.ceil(wait))

    def admit_message(self, target: str) -> None:
        """Five a second to one chat, or to one message."""
        if self._wait(target, 5, 1):
            raise ApiError(230020)

    def admit_webhook(self) -> None:
        if self._wait("webhook", 5, 1) or self._wait("webhook", 100, 60):
            raise ApiError(11232)

    def check_quota(self) -> None:
        if self.exhausted or self._spent[self._month()] >= self.monthly_quota:
            raise ApiError(99991403)

    def spend(self) -> None:
        self._spent[self._month()] += 1

    def _month(self) -> str:
        return time.strftime("%Y-%m", time.gmtime(self._clock()))

    def _wait(self, key: str, limit: int, seconds: int) -> float:
        """Takes a place in a sliding window and returns 0, or returns the time until one frees."""
        if not self.throttling:
            return 0
        now, recent = self._clock(), self._recent[key, seconds]
        while recent and recent[0] + seconds <= now:
            recent.popleft()
        if len(recent) >= limit:
            return recent[0] + seconds - now
        recent.append(now)
        return 0


class Tokens:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._issued: dict[str, tuple[App, float]] = {}

    def issue(self, app: App) -> tuple[str, int]:
        """A token and its seconds left. A new token does not end the old one."""
        now = self._clock()
        for token, (owner, expiry) in self._issued.items():
            if owner is app and expiry - now >= RENEWAL_WINDOW:
                return token, int(expiry - now)
        token = f"t-{secrets.token_hex(20)}"
        self._issued[token] = (app, now + TOKEN_LIFETIME)
        return token, TOKEN_LIFETIME

    def owner(self, authorization: str) -> App:
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer" or not token:
            raise ApiError(99991661)
        if token not in self._issued or self._issued[token][1] <= self._clock():
            raise ApiError(99991663)
        return self._issued[token][0]

    def expire_all(self) -> None:
        self._issued.clear()
