"""A row of the table, and the ways in which two things are compared."""

import statistics
from dataclasses import dataclass

HEADING = "| Measure | Ours | Beside | Ratio | Target | Holds |\n|---|---|---|---|---|---|"
_UNITS = {"s": 1, "ms": 1e3, "ns": 1e9, "%": 100, "MB": 1e-6, "kB": 1e-3, "calls": 1}


@dataclass
class Row:
    measure: str
    unit: str
    ours: float
    theirs: float
    beside: str
    target: float

    def __str__(self):
        ratio = self.ours / self.theirs
        cells = (
            self.measure,
            self._figure(self.ours),
            f"{self.beside}: {self._figure(self.theirs)}",
            f"{ratio:.3f}x",
            f"{self.target:g}x",
            "yes" if ratio <= self.target else "**no**",
        )
        return f"| {' | '.join(cells)} |"

    def _figure(self, value):
        return f"{float(f'{value * _UNITS[self.unit]:.4g}'):g} {self.unit}"


def in_turn(rounds, *measures):
    """Each measure's median. They take turns, and turns at going first, so that noise is shared.

    A measure gives a number, or a tuple of them.
    """
    samples = {measure: [] for measure in measures}
    for number in range(rounds):
        for measure in measures[:: -1 if number % 2 else 1]:
            samples[measure].append(measure())
    return [_median(taken) for taken in samples.values()]


def _median(samples):
    if isinstance(samples[0], tuple):
        return tuple(map(statistics.median, zip(*samples, strict=True)))
    return statistics.median(samples)
