"""The settings of the arena."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ArenaSettings:
    pass
