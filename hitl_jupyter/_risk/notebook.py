"""Reads the code cells of a notebook file, in nbformat 3 or 4."""

import json
from dataclasses import dataclass
from pathlib import Path

from .._core.errors import UsageError
from .._core.model import Json
from .._core.text import decode


@dataclass(frozen=True)
class Notebook:
    language: str
    cells: list[tuple[int, str | None]]  # its place among all cells; None if it is damaged


def read(path: Path) -> Notebook:
    try:
        source = decode(path.read_bytes())
        content = json.loads(source)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    except RecursionError:
        raise UsageError(f"{path} is not a notebook: it is nested too deeply.") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path} is not a notebook: {_fault(source, error)}.") from None
    cells = _cells(content)
    if cells is None:
        raise UsageError(f"{path} is not a notebook in nbformat 3 or 4: it has no list of cells.")
    is_code = [_get(cell, "cell_type") not in ("markdown", "raw", "heading") for cell in cells]
    kept = [(index, _source(cell)) for index, cell in enumerate(cells) if is_code[index]]
    metadata = _get(content, "metadata")
    language = _get(metadata, "kernelspec", "language") or _get(metadata, "language_info", "name")
    return Notebook(str(language or "python").lower(), kept)


def _fault(source: str, error: json.JSONDecodeError) -> str:
    if not source.strip():
        return "it is empty"
    if source.startswith("version https://git-lfs"):
        return "it is a Git LFS pointer"
    if "\n<<<<<<< " in source:
        return "it has an unresolved merge conflict"
    return f"line {error.lineno} is not valid JSON ({error.msg})"


def _cells(content: Json) -> list[Json] | None:
    sheets = _get(content, "worksheets")
    lists = [_get(sheet, "cells") for sheet in (sheets if isinstance(sheets, list) else [content])]
    if not all(isinstance(cells, list) for cells in lists):
        return None
    return [cell for cells in lists for cell in cells]


def _source(cell: Json) -> str | None:
    source = _get(cell, "source")
    source = _get(cell, "input") if source is None else source
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        # The oldest files keep their lines without the endings.
        bare = "input" in cell and not any(line.endswith("\n") for line in source)
        return ("\n" if bare else "").join(source)
    return source if isinstance(source, str) else None


def _get(data: Json, *keys: str) -> Json:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
