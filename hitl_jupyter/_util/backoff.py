"""How long to wait before trying again."""

from __future__ import annotations

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Backoff:
    """The pause after the first failure, the second, and so on. The last one repeats."""

    pauses: tuple[float, ...]
    jitter: tuple[float, float] = (1.0, 1.0)  # each pause is scaled by a factor in this range

    @classmethod
    def doubling(
        cls, first: float, longest: float, jitter: tuple[float, float] = (1.0, 1.0)
    ) -> Backoff:
        pauses = [first]
        while pauses[-1] < longest:
            pauses.append(min(2 * pauses[-1], longest))
        return cls(tuple(pauses), jitter)

    def pause(self, failures: int = 1, at_least: float = 0.0) -> float:
        """Seconds to wait after this many failures in a row. `at_least` is the service's wish."""
        pause = self.pauses[min(failures, len(self.pauses)) - 1]
        # Not the shared generator: drawing from it would change a seeded experiment.
        return max(pause * random.SystemRandom().uniform(*self.jitter), at_least)
