"""Has all ranks of a job take an order at the same step, through the log's folder.

Each rank's thread writes where its loop is, and that loop then waits at its next call until all
have. The order lands at the first call past the furthest of them. A rank that is waiting for the
others in a collective can still write, so there is no deadlock, and no collective of ours.
"""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._asking.cluster import job
from .._util import files, records
from . import orders
from .meter import Meter
from .orders import Order

Position = tuple[int, float, int]
_PATIENCE = 10.0  # seconds for all ranks to respond
_KEPT = 14 * 86400


@dataclass(frozen=True)
class Agreement:
    after: Position | None = None
    problem: str = ""  # a key of our words


class Ranks:
    """Those that use progress, a knob or should_stop. Any others are not affected."""

    def __init__(self, root: Path, rank: job.Rank, meter: Meter) -> None:
        self._folder = root / ".writers" / "steering" / files.digest(f"{rank.count} {rank.launch}")
        self._rank, self._meter, self._began = rank, meter, job.began()
        self.is_first = rank.number == 0
        self._proposed: dict[str, float] = {}
        for part in ("orders", "places"):
            files.prune(self._folder / part, _KEPT)
        files.append(self._folder / "ranks" / str(rank.number), b"", sync=False)

    def announce(self, order: Order) -> str:
        records.write(self._folder / "orders" / (name := orders.new_name()), order)
        return name

    def news(self) -> Iterator[tuple[str, Order]]:
        """The caller must make its loop wait for each of these before it takes the next."""
        for name in files.names(self._folder / "orders"):
            is_ours = int(name.partition("-")[0]) / 1e9 >= self._began  # not an earlier launch's
            if name in self._proposed or not is_ours:
                continue
            self._proposed[name] = time.monotonic()
            if order := records.read(self._folder / "orders" / name, Order):
                yield name, order
                place = [self._meter.has_progress, self._meter.position]
                files.write_json(self._path(name, self._rank.number), place, sync=False)

    def agreement(self, name: str) -> Agreement | None:
        """None while a rank has yet to respond. The first to reach one decides for all."""
        path = self._path(name, "agreed")
        if agreed := records.read(path, Agreement):
            return agreed
        members = files.names(self._folder / "ranks")
        places = [files.read(self._path(name, number)) for number in members]
        is_late = time.monotonic() - self._proposed[name] > _PATIENCE
        if not (places and all(places)):
            agreed = Agreement(problem="ranks_silent") if is_late else None
        elif len({has_progress for has_progress, _ in places}) > 1:
            agreed = Agreement(problem="ranks_differ")
        else:
            agreed = Agreement(max(position for _, position in places))
        with contextlib.suppress(OSError):
            if agreed is not None:
                files.create_once(path, vars(agreed))
        fallback = Agreement(problem="ranks_silent") if is_late else None
        return records.read(path, Agreement) or fallback

    def leave(self) -> None:
        files.remove(self._folder / "ranks" / str(self._rank.number))

    def _path(self, name: str, part: object) -> Path:
        return self._folder / "places" / f"{name}.{part}"
