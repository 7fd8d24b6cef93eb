"""Follows a decision's value through the recorded cells."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from ..._core.model import Json
from ..._log.layout import writer_of
from ..._log.reader import Entry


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
    """The cells that were run. Each process's file is read once."""

    def __init__(self) -> None:
        self._read = functools.cache(_read)

    def since(self, entry: Entry) -> list[Cell] | None:
        """The cell that asked and those that ran after it, or None if they were not recorded."""
        question_id = entry.state.question.id
        try:
            return _follow(self._read(entry.run.cells(writer_of(question_id))), question_id)
        except (KeyError, TypeError, ValueError):
            return None


def _read(path: Path) -> list[Json]:
    try:
        lines = path.read_bytes().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith(b"\n")]
    except (OSError, ValueError):
        return []


def _follow(records: list[Json], question_id: str) -> list[Cell] | None:
    asked = next((i for i, each in enumerate(records) if each.get("asked") == question_id), None)
    start = max((i for i in range(asked or 0) if "statements" in records[i]), default=None)
    if asked is None or start is None:
        return None
    asking_statement = records[asked]["statement"]
    dependent: set[str] = set()  # the names whose values depend on the decision
    cells: dict[object, Cell] = {}
    for index, record in enumerate(records[start:]):
        if "statements" not in record:
            continue
        uses: set[str] = set()
        inherited = set(dependent)  # those of them that this cell has not yet replaced
        for number, (reads, replaces, changes) in enumerate(record["statements"]):
            uses |= inherited & set(reads)
            inherited -= set(replaces)
            if dependent & set(reads) or (index == 0 and number == asking_statement):
                dependent |= {*replaces, *changes}
            else:
                dependent -= set(replaces)
        key = record["cell_id"] or index
        # A cell that was run again shows its latest number, and stays listed if it ever depended.
        earlier = cells.get(key)
        asks = index == 0 or bool(earlier and earlier.asks)
        uses.update(earlier.uses if earlier else ())
        names = tuple(sorted(uses))
        cells[key] = Cell(record["count"], record["cell_id"], record["title"], asks, names)
    return list(cells.values())
