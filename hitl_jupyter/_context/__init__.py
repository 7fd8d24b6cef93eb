"""Takes a snapshot of context. It keeps no reference, so tensors and frames are free to go."""

import dataclasses
import itertools
import pprint
import traceback
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._core.errors import UsageError
from .._core.model import Block
from .._core.redaction import Redactor
from .excerpt import CELL, TEXT, Excerpt, as_fields
from .images import image_block, image_of, is_picture
from .keeping import Keeper
from .tables import is_frame, is_number, table_of

_FIELDS, _PARTS, _DEPTH = 50, 30, 4
_MOST_BYTES, _MOST_BLOCKS = 30_000_000, 200


def snapshot(context: object, redact: Redactor, names: Iterable[object] = ()) -> tuple[Block, ...]:
    """`names` are the options' labels and values. What they name is kept where the rest is cut."""
    parts = _Snapshot(redact, Excerpt(redact, Keeper(names))).blocks(context, "", ())
    blocks = tuple(itertools.islice(parts, _MOST_BLOCKS + 1))
    if len(blocks) > _MOST_BLOCKS or sum(len(block.text) for block in blocks) > _MOST_BYTES * 4 / 3:
        raise UsageError(
            f"The context is over the limit of {_MOST_BLOCKS} parts or {_MOST_BYTES // 10**6} MB. "
            "Give a summary, or fewer figures."
        )
    return blocks


class _Snapshot:
    def __init__(self, redact: Redactor, excerpt: Excerpt) -> None:
        self._redact, self._excerpt, self._text = redact, excerpt, excerpt.text

    def blocks(self, item: Any, title: str, within: tuple[int, ...]) -> Iterator[Block]:
        """`within` has the ids of what holds the item."""
        if item is None or id(item) in within:
            return
        try:
            yield from self._blocks(item, title, (*within, id(item)))
        except Exception as error:  # a question is worth more than its illustration
            note = f"(This {type(item).__name__} could not be shown: {error})"
            yield Block("text", title, self._text(note))

    def _blocks(self, item: Any, title: str, within: tuple[int, ...]) -> Iterator[Block]:
        if isinstance(item, Block):
            rows = tuple(tuple(map(self._redact, row)) for row in item.rows)
            text = item.text if item.kind == "image" else self._text(item.text)
            yield dataclasses.replace(item, title=self._redact(item.title), text=text, rows=rows)
        elif isinstance(item, str):
            if item and not item.isspace():
                yield Block("text", title, self._text(item))
        elif isinstance(item, BaseException):
            lines = traceback.format_exception(item, limit=-8)
            yield Block("code", title, self._text("".join(lines).rstrip()))
        elif found := table_of(item):
            table, note = self._excerpt.table(*found)
            yield Block("table", title, note, tuple(table))
        elif isinstance(fields := as_fields(item), Mapping):
            yield from self._fields(fields, title, within)
        elif isinstance(item, list | tuple) and len(within) <= _DEPTH and not _is_data(item):
            for part in self._excerpt.items(item, _PARTS):
                yield from self.blocks(part, title, within)
        elif (image := image_of(item)) is not None:
            yield image_block(image, title)
        else:
            text = pprint.pformat(self._excerpt.copy(item, TEXT), compact=True, sort_dicts=False)
            yield Block("code", title, self._text(text))

    def _fields(
        self, mapping: Mapping[Any, Any], title: str, within: tuple[int, ...]
    ) -> Iterator[Block]:
        rows, large, cell = [], [], self._excerpt.cell
        for name, value in self._excerpt.fields(mapping, _FIELDS):
            text = None if _needs_a_block(value) else cell(value)
            # Scores by trial, say, which one line would cut.
            is_long = text and len(text) >= CELL and not title and id(value) not in within
            if text is None or (is_long and (isinstance(value, Mapping) or table_of(value))):
                large.append((value, cell(name)))
            else:
                rows.append((cell(name), text))
        if rows:
            yield Block("fields", title, rows=tuple(rows))
        for value, name in large:
            yield from self.blocks(value, name or " ", within)


def _needs_a_block(item: object) -> bool:
    return is_frame(item) or is_picture(item) or isinstance(item, BaseException | Block)


def _is_data(items: list[Any] | tuple[Any, ...]) -> bool:
    """A list of losses is one thing to show, not many, and so is a list of lists."""
    ends = [*items[:_PARTS], *items[-_PARTS:]]
    if all(isinstance(item, list | tuple) for item in ends):
        inner = (each for item in ends for each in item[:_PARTS])
        return len(items) > 2 and not any(map(_needs_a_block, inner))
    return all(map(is_number, ends))
