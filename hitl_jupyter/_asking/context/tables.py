"""Reads data frames, record arrays and lists of rows through one interface."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_FEWEST_ROWS = 3  # fewer dicts or lists read better one by one
_MOST_CHECKED, _LONGEST_CELL = 100, 300


@dataclass(frozen=True)
class Table:
    height: int
    columns: Sequence[Any]
    cell: Callable[[int, int], object]
    column: Callable[[int], Iterable[object]]
    has_index: bool = False  # as its first column


def is_frame(item: Any) -> bool:
    library = type(item).__module__.partition(".")[0]
    return library in ("pandas", "polars") and hasattr(item, "head")


def table_of(item: Any) -> Table | None:
    """The item as a table, if it is one."""
    if is_frame(item):
        frame = item.to_frame() if len(item.shape) == 1 else item
        if hasattr(frame, "iat"):
            return _pandas(frame)
        return Table(len(frame), frame.columns, frame.item, frame.to_series)  # polars
    if (fields := getattr(getattr(item, "dtype", None), "names", None)) and item.ndim == 1:
        return _listed(item, fields, range(len(fields)))
    return _rows(item) if isinstance(item, list | tuple) and len(item) >= _FEWEST_ROWS else None


def _pandas(frame: Any) -> Table:
    def cell(row: int, column: int) -> object:
        return frame.iat[row, column - 1] if column else frame.index[row]

    def column(number: int) -> Iterator[object]:
        yield from frame.iloc[:, number - 1] if number else frame.index

    heading = ", ".join(str(name) for name in frame.index.names if name is not None)
    return Table(len(frame), [heading, *frame.columns], cell, column, has_index=True)


def _rows(rows: Sequence[Any]) -> Table | None:
    """Dicts with the same keys, or lists of one length, with only plain values in them."""
    first = rows[0]
    if not isinstance(first, Mapping | list | tuple) or not first:
        return None
    keys = list(first) if isinstance(first, Mapping) else range(len(first))
    if any(type(row) is not type(first) or len(row) != len(keys) for row in rows):
        return None
    if isinstance(first, Mapping) and any(row.keys() != first.keys() for row in rows):
        return None
    ends = [*rows[:_MOST_CHECKED], *rows[-_MOST_CHECKED:]]
    if not all(_is_plain(row[key]) for row in ends for key in keys[:_MOST_CHECKED]):
        return None
    return _listed(rows, getattr(first, "_fields", keys), keys)


def _listed(rows: Any, names: Sequence[Any], keys: Sequence[Any]) -> Table:
    return Table(
        len(rows),
        names,
        lambda row, column: rows[row][keys[column]],
        lambda column: (row[keys[column]] for row in rows),
    )


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_CELL and "\n" not in value
    return value is None or is_number(value)


def is_number(value: object) -> bool:
    return hasattr(value, "__round__") and not is_frame(value)
