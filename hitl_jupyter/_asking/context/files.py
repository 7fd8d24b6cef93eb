"""A path to an image, or to a small text or CSV file, stands for its content."""

import csv
import io
import os
from pathlib import Path

from ..._core.secret_names import is_secret_name
from ..._core.text import decode
from .images import SUFFIXES
from .tables import Table

_SMALL = 100_000  # bytes
_TABLES = {".csv": ",", ".tsv": "\t"}
_TEXTS = (".txt", ".md", ".log", ".out", ".err", ".json", ".yaml", ".yml", ".toml", *_TABLES)


def is_shown(item: object) -> bool:
    if not isinstance(item, os.PathLike):
        return False
    try:
        path = Path(item)
        is_text = path.suffix.lower() in _TEXTS and not is_secret_name(path.stem)
        is_small = is_text and 0 < path.stat().st_size <= _SMALL
        return (is_small or path.suffix.lower() in SUFFIXES) and path.is_file()
    except (OSError, ValueError):
        return False


def content(item: object) -> str | Table | None:
    """None unless it is a small text file."""
    if not (isinstance(item, os.PathLike) and is_shown(item)):
        return None
    if (suffix := Path(item).suffix.lower()) not in _TEXTS:
        return None
    text = decode(Path(item).read_bytes())
    if suffix not in _TABLES:
        return text
    names, *rows = [row for row in csv.reader(io.StringIO(text), delimiter=_TABLES[suffix]) if row]
    if not rows or any(len(row) != len(names) for row in rows):
        return text
    return Table(len(rows), names, lambda r, c: rows[r][c], lambda c: (row[c] for row in rows))
