"""Takes a snapshot of context. It keeps no reference, so tensors and frames can be freed."""

import dataclasses
import itertools
import pprint
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..._core.errors import UsageError
from ..._core.model import Block, Question
from ..._core.redaction import Redactor
from ..request import Request
from . import files
from .excerpt import CELL, TEXT, Excerpt, Ids, as_fields, traceback_of
from .images import image_block, is_picture
from .pictures import as_shown
from .tables import Table, is_frame, is_number, table_of

_FIELDS, _PARTS, _DEPTH = 50, 30, 4
_MOST_BYTES, _MOST_BLOCKS = 30_000_000, 200


def snapshot(context: object, redact: Redactor, names: Iterable[object] = ()) -> tuple[Block, ...]:
    """`names` are the options' labels and values. What they name is kept where the rest is cut."""
    return _limited(_Snapshot(redact, names).blocks(context, "", ()))


def attach(question: Question, request: Request, context: object, redact: Redactor) -> Question:
    """The question with its context, and then its options' previews."""
    taking = _Snapshot(redact, request.option_names())
    previews = (
        dataclasses.replace(block, title=question.choices[index].label, option=index)
        for index, option in enumerate(request.options)
        if option.preview is not None
        for block in taking.preview(option.preview)
    )
    if isinstance(context, Taken):
        parts: Iterator[Block] = iter(context)
    else:
        parts = taking.blocks(context, "", ())
    return dataclasses.replace(question, context=_limited(itertools.chain(parts, previews)))


class Taken(tuple[Block, ...]):
    """Blocks that `snapshot` has made already."""


def _limited(parts: Iterator[Block]) -> tuple[Block, ...]:
    blocks = tuple(itertools.islice(parts, _MOST_BLOCKS + 1))
    if len(blocks) > _MOST_BLOCKS or sum(len(block.text) for block in blocks) > _MOST_BYTES * 4 / 3:
        raise UsageError(
            f"The context is over the limit of {_MOST_BLOCKS} parts or {_MOST_BYTES // 10**6} MB. "
            "Give a summary, or fewer figures."
        )
    return blocks


class _Snapshot(Excerpt):
    def blocks(self, item: Any, title: str, within: Ids) -> Iterator[Block]:
        if item is None or id(item) in within:
            return
        try:
            yield from self._blocks(item, title, (*within, id(item)))
        except Exception as error:  # the question must be asked all the same
            note = f"(This {type(item).__name__} could not be shown: {error})"
            yield Block("text", title, self.text(note))

    def preview(self, item: Any) -> Iterator[Block]:
        try:
            item = as_shown(item)
        except Exception as error:
            item = f"(This {type(item).__name__} could not be shown: {error})"
        return self.blocks(item, "", ())

    def _blocks(self, item: Any, title: str, within: Ids) -> Iterator[Block]:
        if isinstance(item, Block):
            rows = tuple(tuple(map(self.redact, row)) for row in item.rows)
            text = item.text if item.kind == "image" else self.text(item.text)
            yield dataclasses.replace(item, title=self.redact(item.title), text=text, rows=rows)
        elif isinstance(item, str):
            if item and not item.isspace():
                yield Block("text", title, self.text(item))
        elif isinstance(item, BaseException):
            yield Block("code", title, self.text(traceback_of(item)))
        elif (content := files.content(item)) is not None:
            title = title or self.cell(str(item))
            if isinstance(content, str):
                yield Block("code", title, self.text(content))
            else:
                yield from self._blocks(content, title, within)
        elif table := item if isinstance(item, Table) else table_of(item):
            lines, note = self.table(table)
            yield Block("table", title, note, tuple(lines))
        elif isinstance(fields := as_fields(item), Mapping):
            yield from self._fields(fields, title, within)
        elif isinstance(item, list | tuple) and len(within) <= _DEPTH and not _is_data(item):
            for part in self.items(item, _PARTS):
                yield from self.blocks(part, title, within)
        elif image := image_block(item, title):
            yield image
        else:
            text = pprint.pformat(self.copy(item, TEXT), compact=True, sort_dicts=False)
            yield Block("code", title, self.text(text))

    def _fields(self, mapping: Mapping[Any, Any], title: str, within: Ids) -> Iterator[Block]:
        rows, large = [], []
        for name, value in self.fields(mapping, _FIELDS):
            text = None if _needs_a_block(value) else self.cell(value)
            # A long dict or table, such as scores by trial, gets a block, since a row would cut it.
            is_long = text and len(text) >= CELL and not title and id(value) not in within
            if text is None or (is_long and (isinstance(value, Mapping) or table_of(value))):
                large.append((value, self.cell(name)))
            else:
                rows.append((self.cell(name), text))
        if rows:
            yield Block("fields", title, rows=tuple(rows))
        for value, name in large:
            yield from self.blocks(value, name or " ", within)


def _needs_a_block(item: object) -> bool:
    is_large = is_frame(item) or is_picture(item) or files.is_shown(item)
    return is_large or isinstance(item, BaseException | Block)


def _is_data(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether it is one thing to show, like a list of losses, and not a list of things."""
    ends = [*items[:_PARTS], *items[-_PARTS:]]
    if all(isinstance(item, list | tuple) for item in ends):
        inner = (each for item in ends for each in item[:_PARTS])
        return len(items) > 2 and not any(map(_needs_a_block, inner))
    return all(map(is_number, ends))
