"""What several subcommands have in common."""

import argparse
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._app import App
from .._core.errors import UsageError
from .._core.model import Json
from .._log.reader import log_folder

_FLAGS: dict[str, dict[str, Any]] = {
    "--force": {"action": "store_true", "help": "write over another file"},
    "--json": {"action": "store_true", "help": "print a JSON list"},
    "--dir": {"type": Path, "help": "the log's folder, in place of the usual one"},
}


def add_flags(parser: argparse.ArgumentParser, *flags: str) -> None:
    for flag in flags:
        parser.add_argument(flag, **_FLAGS[flag])


def roots(app: App, options: argparse.Namespace) -> list[Path]:
    app.run.flush()
    if options.dir is None:
        return app.env.roots()
    folder: Path = options.dir.expanduser()
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}.")
    return [log_folder(folder)]


def as_json(rows: Iterable[Json]) -> str:
    """A JSON list, with one row on each line."""
    return _listing(json.dumps(row, ensure_ascii=False) for row in rows)


def _listing(rows: Iterable[str]) -> str:
    body = ",\n".join(rows)
    return f"[\n{body}\n]\n" if body else "[]\n"


def print_json(rows: Iterable[Json]) -> None:
    print_rows(json.dumps(row, ensure_ascii=False) for row in rows)


def print_rows(rows: Iterable[str]) -> None:
    """Each is JSON already."""
    # Where the stream cannot carry Chinese, escapes keep it valid JSON.
    if (sys.stdout.encoding or "").lower() != "utf-8":
        rows = (r if r.isascii() and "\x7f" not in r else json.dumps(json.loads(r)) for r in rows)
    print(_listing(rows), end="")


def write(path: Path, text: str, encoding: str = "utf-8", *, force: bool, mark: str = "") -> None:
    """`mark` is text by which an earlier version is known, if it lists no decisions."""
    target, content = path.expanduser(), text.encode(encoding)
    try:
        if not force and target.is_file() and not _is_updated_by(target, content, mark):
            raise UsageError(f"{path} exists. Give another name, or --force to write over it.")
        target.write_bytes(content)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}")


def _is_updated_by(path: Path, content: bytes, mark: str) -> bool:
    """Whether the file is empty, or an earlier listing whose decisions are all in `content`."""
    with path.open("rb") as file:
        old = file.read(4 * len(content))
        if file.read(1):
            return False
    id_pattern = rb"(?<![\w-])[b-df-hj-np-tv-z][b-df-hj-np-tv-z2-9]{4}-\d+"
    ids, new_ids = (set(re.findall(id_pattern, each)) for each in (old, content))
    is_ours = old[:6] == content[:6] and bool(ids or (mark and mark.encode() in old))
    return old in (b"", content) or (is_ours and ids <= new_ids)
