"""Selects what is shown of something long: both ends, and the items that the options name."""

import contextlib
import enum
import itertools
import os
import re
from collections.abc import Iterable, Iterator

from ..._core.values import label_of, native

_MOST_NAMED, _MOST_READ = 100, 500_000
_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)?(?:e-?\d+)?")


class Selector:
    def __init__(self, names: Iterable[object] = ()) -> None:
        """`names` are the options' labels and values."""
        self._exact = {key for name in names for key in _keys(name)}
        # The option "trial 12" also names the row numbered 12.
        words = (w for key in self._exact if isinstance(key, str) for w in _NUMBER.findall(key))
        self._wanted = self._exact | {key for word in words for key in _keys(word)}

    def positions(self, length: int, most: int, *labels: Iterable[object]) -> list[int]:
        """`most` places from the two ends, and the first place of each name in each of `labels`."""
        if length <= most:
            return list(range(length))
        ends = {*range(most - most // 2), *range(length - most // 2, length)}
        found = sorted(self._named(labels) if self._wanted else ())
        named = (place for *_, place in found if place not in ends)
        return sorted({*ends, *itertools.islice(named, _MOST_NAMED)})

    def _named(self, labels: Iterable[Iterable[object]]) -> Iterator[tuple[bool, int, int]]:
        """The matches. Sorted, exact names come before numbers found in a name, then by column."""
        cells = ((n, *cell) for n, column in enumerate(labels) for cell in enumerate(column))
        seen = set()
        for column, place, cell in itertools.islice(cells, _MOST_READ):
            for key in map(_key, cell[:5]) if isinstance(cell, tuple) else (_key(cell),):
                if key in self._wanted and (column, key) not in seen:
                    seen.add((column, key))
                    yield key not in self._exact, column, place


def with_gaps(positions: list[int]) -> Iterator[tuple[int, int]]:
    """Each place, and how many were left out just before it."""
    for before, place in itertools.pairwise([-1, *positions]):
        yield place, place - before - 1


def _key(cell: object) -> object:
    if isinstance(cell, str):
        return cell[:200].partition(": ")[0].casefold()  # as in "trial 12: diverged"
    if isinstance(cell, int | float):
        return cell
    return str(cell).casefold() if isinstance(cell, os.PathLike) else None


def _keys(name: object) -> list[object]:
    name = label_of(name) if callable(name) or isinstance(name, enum.Enum) else native(name)
    if isinstance(name, bool) or (key := _key(name)) is None:
        return []
    with contextlib.suppress(ValueError, OverflowError):
        return [key, str(key), float(str(key))]
    return [key]
