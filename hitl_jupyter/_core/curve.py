"""A metric's history in a fixed number of points, however long the run."""

import bisect
import math

POINTS = 200


class Curve:
    """Each point stands for `_width` values, and is the one that stands out, so spikes survive."""

    def __init__(self) -> None:
        self.points: list[tuple[float, float | None]] = []
        self._width = 1
        self._room = 0  # for more values in the last point
        self._merge_at = 1

    def add(self, step: float, value: float) -> None:
        points, point = self.points, (step, value if math.isfinite(value) else None)
        if points and step <= points[-1][0]:  # a resumed run takes these steps again
            del points[bisect.bisect_left(points, step, key=lambda each: each[0]) :]
            self._room, self._merge_at = 0, 1
            self._width = max(1, self._width * len(points) // POINTS)
        if self._room:
            self._room -= 1
            points[-1] = self._further(len(points) - 2, points[-1], point)
            return
        points.append(point)
        self._room = self._width - 1
        if len(points) > POINTS:
            index = self._merge_at
            self._width *= 2 if index == 1 else 1
            points[index : index + 2] = [self._further(index - 1, *points[index : index + 2])]
            # One pass halves the points that were there, and as many new ones follow them.
            self._merge_at = index % (POINTS // 2) + 1

    def _further(self, index: int, *two: tuple[float, float | None]) -> tuple[float, float | None]:
        base = self.points[max(0, index)][1] or 0.0
        return max(two, key=lambda each: math.inf if each[1] is None else abs(each[1] - base))
