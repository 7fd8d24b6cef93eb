"""The settings of the guard rails."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GuardSettings:
    pass
