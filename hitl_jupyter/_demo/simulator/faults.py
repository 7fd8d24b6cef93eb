"""The faults that a test has ordered, waiting for a call to strike."""

from dataclasses import dataclass
from typing import Literal

from .errors import ApiError

ENDPOINTS = (
    "token",
    "send",
    "reply",
    "patch",
    "list",
    "get",
    "bot",
    "urgent",
    "image",
    "discover",
    "connection",
    "webhook",
    "registration",
)


@dataclass
class Fault:
    endpoint: str  # or "*"
    times: int | None  # None lasts until cleared
    error: ApiError | None = None
    gateway_status: int | None = None  # a bare HTTP error, with no JSON
    hang: Literal["before", "after"] | None = None


class Faults:
    def __init__(self) -> None:
        self._ordered: list[Fault] = []

    def add(self, fault: Fault) -> None:
        if fault.endpoint not in (*ENDPOINTS, "*"):
            raise ValueError(f"No endpoint {fault.endpoint!r}: use '*' or one of {ENDPOINTS}.")
        self._ordered.append(fault)

    def take(self, endpoint: str) -> Fault | None:
        for fault in self._ordered:
            if fault.endpoint in (endpoint, "*") and fault.times != 0:
                if fault.times is not None:
                    fault.times -= 1
                return fault
        return None

    def clear(self) -> None:
        self._ordered.clear()
