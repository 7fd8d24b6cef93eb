"""Tells the items of a series apart by what they are, and never by where they stand."""

import dataclasses
import enum
import hashlib
import itertools
import numbers
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from .._core.errors import UsageError
from .._core.values import native
from .context.tables import is_frame

MOST = 100_000
_FILE_END, _DEPTH = 65536, 12


def listed(given: Any) -> list[Any]:
    """A data frame's items are its rows."""
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise UsageError(f"items must be a list, an array or a data frame, not a {_kind(given)}.")
    if is_frame(given) and len(getattr(given, "shape", ())) == 2:
        frame: Any = given
        is_pandas = hasattr(frame, "iterrows")
        if is_pandas and frame.dtypes.nunique() > 1:
            frame = frame.astype(object)  # or an int beside a float would be rounded to one
        given = (row for _, row in frame.iterrows()) if is_pandas else frame.iter_rows(named=True)
    items = list(itertools.islice(given, MOST + 1))
    if len(items) > MOST:
        raise UsageError(
            f"There are over {MOST:,} items, which is the limit. Label a part of them."
        )
    return items


def digests(items: list[Any], identify: Callable[[Any], object] | None) -> list[str]:
    """Raises UsageError unless each is different."""
    found: dict[str, int] = {}
    for place, item in enumerate(items):
        digest = hashlib.sha256()
        try:
            for part in _content(identify(item) if identify else item, identify is None, _DEPTH):
                data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
                digest.update(b"%d:%b" % (len(data), data))
        except Exception as error:
            why = error if isinstance(error, UsageError) else repr(error)
            advice = "Give id=, a function that returns a different text or number for each item."
            raise UsageError(
                f"Item {place} cannot be told from the others: {why}. {advice}"
            ) from None
        if (first := found.setdefault(digest.hexdigest()[:24], place)) != place:
            cause = "id= gives both the same" if identify else "they have the same content"
            advice = "Drop one, or give an id= that differs."
            raise UsageError(f"Items {first} and {place} cannot be told apart: {cause}. {advice}")
    return list(found)


def _content(item: Any, reads_files: bool, depth: int) -> Iterator[str | bytes]:
    item = native(item)
    parts: Iterable[object] = ()
    if not depth:
        raise UsageError("it is nested too deeply")
    if isinstance(item, enum.Enum):
        yield from ("enum", item.name)
    elif isinstance(item, str | bytes):
        yield from ("text" if isinstance(item, str) else "bytes", item)
    elif isinstance(item, numbers.Number | date | time | timedelta | uuid.UUID | None):
        yield from ("value", str(item))
    elif isinstance(item, os.PathLike):
        yield from ("path", os.fsdecode(item), _sample(Path(item)) if reads_files else b"")
    elif is_frame(item):  # without its own name or number, which is a position
        parts = [item.to_dict("list") if len(item.shape) == 2 else item.to_dict()]
    elif isinstance(item, Mapping):
        parts = ["mapping", *sorted(item.items(), key=lambda pair: str(pair[0]))]
    elif isinstance(item, list | tuple):
        parts = [len(item), *item]
    elif dataclasses.is_dataclass(item):
        parts = [{field.name: getattr(item, field.name) for field in dataclasses.fields(item)}]
    elif hasattr(item, "getpalette"):  # a PIL image
        parts = [item.mode, item.size, item.tobytes(), bytes(item.getpalette() or ())]
    elif hasattr(item, "detach"):  # a tensor
        parts = [item.detach().cpu().double().numpy()]
    elif hasattr(item, "dtype") and hasattr(item, "tobytes"):
        # The bytes of an array of objects are their addresses.
        data = item.tolist() if item.dtype.hasobject else item.tobytes()
        yield f"{item.dtype.str} {item.shape}"
        parts = [data]
    elif type(item).__name__ == "NAType":
        yield "missing"
    else:
        raise UsageError(f"the content of a {_kind(item)} is not known")
    for part in parts:
        yield from _content(part, reads_files, depth - 1)


def _sample(path: Path) -> bytes:
    """A file's size and both ends, so that a new picture under an old name is a new item."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            size, start = os.fstat(file.fileno()).st_size, file.read(_FILE_END)
            file.seek(max(len(start), size - _FILE_END))
            return b"%d %b%b" % (size, start, file.read(_FILE_END))
    except OSError:
        return b""


def _kind(item: object) -> str:
    return type(item).__name__
