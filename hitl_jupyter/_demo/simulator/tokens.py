"""Tenant access tokens."""

import secrets
from collections.abc import Callable

from .errors import ApiError
from .model import App

LIFETIME = 2 * 3600
RENEWAL_WINDOW = 30 * 60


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
        self._issued[token] = (app, now + LIFETIME)
        return token, LIFETIME

    def owner(self, authorization: str) -> App:
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer" or not token:
            raise ApiError(99991661)
        if token not in self._issued or self._issued[token][1] <= self._clock():
            raise ApiError(99991663)
        return self._issued[token][0]

    def expire_all(self) -> None:
        self._issued.clear()
