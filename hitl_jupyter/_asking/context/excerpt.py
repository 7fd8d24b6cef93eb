"""Copies of the caller's objects that are short, and hold no secret.

The work is bounded by the room that is given, however large the object, and whatever it holds.
"""

import dataclasses
import itertools
import numbers
import traceback
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

from ..._core.redaction import MARK, Redactor
from ..._core.secret_names import Naming, is_secret_field, naming
from .selection import Selector, with_gaps
from .tables import Table, table_of

Ids = tuple[int, ...]  # of the containers around an item, by which a cycle is found
TEXT, CELL = 20_000, 300  # characters
_ROWS, _COLUMNS, _ITEMS, _DEPTH = 20, 12, 1000, 6
# Extra characters that are redacted with a cut text and then dropped, since half a secret would
# match no pattern. A secret is known by its start, and the longest, a private key, has 3,300.
_AHEAD, _BEHIND = 500, 4000


class _Unquoted(str):
    """Text that is printed without quotes, even inside a list or a dict."""

    def __repr__(self) -> str:
        return str(self)


class Excerpt:
    def __init__(self, redact: Redactor, names: Iterable[object] = ()) -> None:
        self.redact, self._positions = redact, Selector(names).positions

    def text(self, text: str, room: int = TEXT) -> str:
        """The text, redacted, and without its middle if it is longer than `room`."""
        half = room // 2
        if len(text) <= 2 * (room + _AHEAD + _BEHIND):
            head = tail = text = self.redact(text)
            if len(text) <= room:
                return text
        else:
            head = self.redact(text[: room + _AHEAD])[:-_AHEAD]
            tail = self.redact(text[-room - _BEHIND :])[_BEHIND:]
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
        kept = dict(with_gaps(self._positions(len(mapping), most, mapping, mapping.values())))
        for place, name in enumerate(mapping):
            if place in kept:
                if kept[place]:
                    yield _Unquoted(f"… {place - kept[place] + 1}–{place}"), _Unquoted("left out")
                value = mapping[name]
                yield name, MARK if is_secret_field(_name(name), value) else value

    def items(self, items: Sequence[Any], most: int) -> Iterator[Any]:
        """As `fields`, for a list."""
        for place, skipped in with_gaps(self._positions(len(items), most, items)):
            if skipped:
                yield _Unquoted(f"… {skipped} more …")
            name = _name_before(items, place)
            yield MARK if is_secret_field(name, items[place]) else items[place]

    def table(self, table: Table) -> tuple[list[tuple[str, ...]], str]:
        """Its rows, the heading first, and a note on what was left out."""
        names, has_index = table.columns, table.has_index
        columns = self._positions(len(names), _COLUMNS + has_index, names)
        rows = self._positions(table.height, _ROWS, *map(table.column, columns))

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

    def copy(self, value: Any, room: int, within: Ids = ()) -> Any:
        """Dicts, lists and plain values, of about `room` characters. Other objects stay as is."""
        if isinstance(value, str):  # redacted now, since repr's escapes could hide a secret
            return value if isinstance(value, _Unquoted) else self.text(value, max(room, CELL))
        within, content = (*within, id(value)), as_fields(value)
        if not isinstance(content, list | tuple) and (table := table_of(content)):
            return self.table(table)[0]
        if not isinstance(content, Mapping | list | tuple | deque | Set | MappingView):
            return self._without_its_secrets(value)
        if id(value) in within[:-1] or len(within) > _DEPTH or room < 4:
            return _Unquoted("…")
        most = max(2, min(_ITEMS, room // 3))
        if isinstance(content, Mapping):
            kept = list(self.fields(content, most))
            names = [self.copy(key, 0, within) if isinstance(key, str) else key for key, _ in kept]
            copies = self._copies([item for _, item in kept], room, within)
            return dict(zip(names, copies, strict=True))
        if isinstance(content, set | frozenset) and len(content) <= _ITEMS:
            content = sorted(content, key=str)  # the same in every run, or a form would not replay
        listed = content if isinstance(content, list | tuple) else list(content)
        copies = self._copies(list(self.items(listed, most)), room, within)
        return tuple(copies) if isinstance(content, tuple) else copies

    def _copies(self, items: list[Any], room: int, within: Ids) -> list[Any]:
        large = sum(not _is_small(item) for item in items)
        return [self.copy(item, room // max(1, large), within) for item in items]

    def _without_its_secrets(self, value: object) -> object:
        """Its repr may show a secret field's value without the name that marks it as secret."""
        fields = itertools.islice(getattr(value, "__dict__", {}).items(), _ITEMS)
        hidden = [v for name, v in fields if isinstance(v, str) and is_secret_field(_name(name), v)]
        return _Unquoted(Redactor(hidden)(self.text(repr(value)))) if hidden else value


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


def traceback_of(error: BaseException) -> str:
    return "".join(traceback.format_exception(error, limit=-8)).rstrip()


def _name(label: object) -> str:
    if isinstance(label, tuple):  # an index of several levels
        return " ".join(map(_name, label[:5]))
    if isinstance(label, bytes):
        return label[-100:].decode(errors="replace")
    return label[-100:] if isinstance(label, str) else ""


def _name_before(items: Sequence[Any], place: int) -> str:
    """What an item is called: by the flag before it in a command, or by a pair's first item."""
    word = items[place - 1] if place and isinstance(items[place - 1], str) else ""
    if word == "login" and _name(items[place - 2]) == "wandb":
        return "token"
    is_pair = isinstance(items, tuple) and len(items) == 2 and naming(word) is Naming.SURE
    return word if is_pair or (word[:2] == "--" and "=" not in word) else ""


def _is_small(item: object) -> bool:
    return len(item) <= CELL if isinstance(item, str) else isinstance(item, numbers.Number | None)
