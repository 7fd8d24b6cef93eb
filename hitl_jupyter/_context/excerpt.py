"""Copies of the caller's objects that are short, and hold no secret.

The work is bounded by the room that is given, however large the object, and whatever it holds.
"""

import dataclasses
import itertools
import numbers
from collections import deque
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

from .._core.redaction import MARK, Redactor
from .._core.secret_names import Naming, is_secret_field, naming
from .keeping import Keeper, with_gaps
from .tables import Table, table_of

TEXT, CELL = 20_000, 300
_ROWS, _COLUMNS, _ITEMS, _DEPTH = 20, 12, 1000, 6
# Read beyond a cut, and then dropped: half a secret would get past the patterns. What gives a
# secret away is at its start, and the longest, a private key, has 3,300 characters.
_AHEAD, _BEHIND = 500, 4000


class _Words(str):
    """Text that stands in a copy as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


class Excerpt:
    def __init__(self, redact: Redactor, keeper: Keeper | None = None) -> None:
        self._redact, self._keeper = redact, keeper or Keeper()

    def text(self, text: str, room: int = TEXT) -> str:
        """Its two ends."""
        half = room // 2
        if len(text) <= 2 * (room + _AHEAD + _BEHIND):
            head = tail = text = self._redact(text)
            if len(text) <= room:
                return text
        else:
            head = self._redact(text[: room + _AHEAD])[:-_AHEAD]
            tail = self._redact(text[-room - _BEHIND :])[_BEHIND:]
        if room <= CELL:
            return f"{head[:half]}…{tail[1 - half :]}"
        return f"{head[:half]}\n[… {len(text) - room} characters left out …]\n{tail[-half:]}"

    def cell(self, value: object, *names: object) -> str:
        """One short line. `names` are those of its field, or of its column and its row."""
        if any(is_secret_field(_name(name), value) for name in names):
            return MARK
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            number = float(value)
            return f"{number:,.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:.6g}"
        return self.text(value if isinstance(value, str) else str(self.copy(value, CELL)), CELL)

    def fields(self, mapping: Mapping[Any, Any], most: int) -> Iterator[tuple[Any, Any]]:
        """The entries that are kept, with one for each gap. Their values are not yet copies."""
        kept = dict(
            with_gaps(self._keeper.positions(len(mapping), most, mapping, mapping.values()))
        )
        for place, name in enumerate(mapping):
            if place in kept:
                if kept[place]:
                    yield _Words(f"… {place - kept[place] + 1}–{place}"), _Words("left out")
                value = mapping[name]
                yield name, MARK if is_secret_field(_name(name), value) else value

    def items(self, items: Sequence[Any], most: int) -> Iterator[Any]:
        """As `fields`, for a list."""
        for place, skipped in with_gaps(self._keeper.positions(len(items), most, items)):
            if skipped:
                yield _Words(f"… {skipped} more …")
            name = _name_before(items, place)
            yield MARK if is_secret_field(name, items[place]) else items[place]

    def table(self, table: Table, has_index: bool) -> tuple[list[tuple[str, ...]], str]:
        """Its rows, the heading first, and a note on what was left out."""
        names, keep = table.columns, self._keeper.positions
        columns = keep(len(names), _COLUMNS + has_index, names)
        rows = keep(table.height, _ROWS, *map(table.column, columns))

        def line(cells: list[str]) -> tuple[str, ...]:
            pairs = zip(with_gaps(columns), cells, strict=True)
            return tuple(c for (_, gap), cell in pairs for c in (["…", cell] if gap else [cell]))

        lines = [line([self.cell(names[column]) for column in columns])]
        for row, skipped in with_gaps(rows):
            lines += [("…",) * len(lines[0])] * bool(skipped)
            # In a table of settings, a row's name is its index, or else its first cell.
            labels = [_name(table.cell(row, column)) for column in columns[: 1 + has_index]]
            labels[has_index:] = [x if naming(x) is Naming.SURE else "" for x in labels[has_index:]]
            cells = [self.cell(table.cell(row, c), names[c], *labels[:c]) for c in columns]
            lines.append(line(cells))
        is_whole = len(rows) == table.height and len(columns) == len(names)
        return lines, "" if is_whole else f"{table.height} rows × {len(names) - has_index} columns"

    def copy(self, value: Any, room: int, within: tuple[int, ...] = ()) -> Any:
        """Dicts, lists and plain values, of about `room` characters. Other objects stay as is."""
        if isinstance(value, str):  # now, since its repr would escape what is looked for
            return value if isinstance(value, _Words) else self.text(value, max(room, CELL))
        within, nest = (*within, id(value)), as_fields(value)
        if not isinstance(nest, list | tuple) and (found := table_of(nest)):
            return self.table(*found)[0]
        if not isinstance(nest, Mapping | list | tuple | deque | Set | MappingView):
            return self._without_its_secrets(value)
        if id(value) in within[:-1] or len(within) > _DEPTH or room < 4:
            return _Words("…")
        most = max(2, min(_ITEMS, room // 3))
        if isinstance(nest, Mapping):
            kept = list(self.fields(nest, most))
            names = [
                self.copy(name, 0, within) if isinstance(name, str) else name for name, _ in kept
            ]
            copies = self._copies([item for _, item in kept], room, within)
            return dict(zip(names, copies, strict=True))
        listed = nest if isinstance(nest, list | tuple) else list(nest)  # type: ignore[arg-type]
        copies = self._copies(list(self.items(listed, most)), room, within)
        return tuple(copies) if isinstance(nest, tuple) else copies

    def _copies(self, items: list[Any], room: int, within: tuple[int, ...]) -> list[Any]:
        large = sum(not _is_small(item) for item in items)
        return [self.copy(item, room // max(1, large), within) for item in items]

    def _without_its_secrets(self, value: object) -> object:
        """An object may print a field without the name that gives it away."""
        fields = itertools.islice(getattr(value, "__dict__", {}).items(), _ITEMS)
        hidden = [v for name, v in fields if isinstance(v, str) and is_secret_field(_name(name), v)]
        return _Words(Redactor(hidden)(self.text(repr(value)))) if hidden else value


def as_fields(item: Any) -> Any:
    """Settings objects, such as argparse's, by field: a field's name can mark it as a secret."""
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, tuple) and hasattr(item, "_fields"):
        return dict(zip(item._fields, item, strict=True))
    if (names := getattr(getattr(item, "dtype", None), "names", None)) and item.ndim == 0:
        return dict(zip(names, item.item(), strict=True))
    is_namespace = type(item).__name__ in ("Namespace", "SimpleNamespace")
    return vars(item) if is_namespace or hasattr(type(item), "model_dump") else item


def _name(label: object) -> str:
    if isinstance(label, tuple):  # an index of several levels
        return " ".join(map(_name, label[:5]))
    if isinstance(label, bytes):
        return label[-100:].decode(errors="replace")
    return label[-100:] if isinstance(label, str) else ""


def _name_before(items: Sequence[Any], place: int) -> str:
    """A flag names the next of a command's words, as a pair's first item names its last."""
    word = items[place - 1] if place and isinstance(items[place - 1], str) else ""
    if word == "login" and _name(items[place - 2]) == "wandb":
        return "token"
    is_pair = isinstance(items, tuple) and len(items) == 2 and naming(word) is Naming.SURE
    return word if is_pair or (word[:2] == "--" and "=" not in word) else ""


def _is_small(item: object) -> bool:
    return len(item) <= CELL if isinstance(item, str) else isinstance(item, numbers.Number | None)
