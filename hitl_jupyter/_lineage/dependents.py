"""Follows a decision's value through the recorded cells."""

import json
from dataclasses import dataclass

from .._core.model import Json
from .._log.layout import RunFolder, writer_of


@dataclass(frozen=True)
class Cell:
    count: int | None  # the number in its prompt
    cell_id: str | None
    title: str
    asks: bool
    uses: tuple[str, ...]  # the names through which the value reaches it

    @property
    def depends(self) -> bool:
        return self.asks or bool(self.uses)


class History:
    """Reads each process's record once."""

    def __init__(self) -> None:
        self._records: dict[tuple[RunFolder, str], list[Json]] = {}

    def since(self, run: RunFolder, question_id: str) -> list[Cell] | None:
        """The cell that asked and those that ran after it, or None if they were not recorded."""
        place = run, writer_of(question_id)
        if place not in self._records:
            self._records[place] = _read(*place)
        try:
            return _follow(self._records[place], question_id)
        except (KeyError, TypeError, ValueError):
            return None


def _read(run: RunFolder, writer: str) -> list[Json]:
    try:
        lines = run.cells(writer).read_bytes().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith(b"\n")]
    except (OSError, ValueError):
        return []


def _follow(records: list[Json], question_id: str) -> list[Cell] | None:
    asked = next((i for i, each in enumerate(records) if each.get("asked") == question_id), None)
    start = max((i for i in range(asked or 0) if "statements" in records[i]), default=None)
    if asked is None or start is None:
        return None
    seed = records[asked]["statement"]
    tainted: set[str] = set()
    cells: dict[object, Cell] = {}
    for index, record in enumerate(records[start:]):
        if "statements" not in record:
            continue
        uses: set[str] = set()
        inherited = set(tainted)
        for number, (reads, replaces, changes) in enumerate(record["statements"]):
            uses |= inherited & set(reads)
            inherited -= set(replaces)
            if tainted & set(reads) or (index == 0 and number == seed):
                tainted |= {*replaces, *changes}
            else:
                tainted -= set(replaces)
        name = record["cell_id"] or index
        # A cell that was run again shows its latest number, and stays listed if it ever depended.
        earlier = cells.get(name)
        asks = index == 0 or bool(earlier and earlier.asks)
        uses.update(earlier.uses if earlier else ())
        cells[name] = Cell(
            record["count"], record["cell_id"], record["title"], asks, tuple(sorted(uses))
        )
    return list(cells.values())
