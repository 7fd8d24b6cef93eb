"""Who gets the cards, and whose answers count."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Audience:
    target: str
    id_type: str  # "open_id" or "chat_id"
    allowlist: tuple[str, ...] = ()

    @property
    def is_group(self) -> bool:
        return self.id_type == "chat_id"

    @property
    def allowed(self) -> tuple[str, ...]:
        return self.allowlist or (() if self.is_group else (self.target,))


def seal(users: tuple[str, ...]) -> str:
    """An allowlist short enough to ride on every button, for whichever process gets the tap."""
    return " ".join(map(_digest, users))


def is_in(sealed: str, user: str) -> bool:
    return _digest(user) in sealed.split()


def _digest(user: str) -> str:
    return hashlib.sha256(user.encode()).hexdigest()[:12]
