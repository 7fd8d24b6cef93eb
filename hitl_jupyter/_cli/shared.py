"""What several subcommands have in common."""

import argparse
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from .. import _wiring
from .._core.errors import UsageError
from .._decisions import row
from .._log.reader import Entry


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dir", type=Path, help="the log's folder, in place of the usual one")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def roots(options: argparse.Namespace) -> list[Path]:
    runtime = _wiring.current()
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    if options.dir is None:
        return runtime.roots()
    folder: Path = options.dir.expanduser()
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}.")
    return [folder / ".hitl" if (folder / ".hitl").is_dir() else folder]


def print_json(entries: Iterable[Entry]) -> None:
    # Where the stream cannot carry Chinese, escapes keep it valid JSON.
    escape = (sys.stdout.encoding or "").lower() != "utf-8"
    lines = (json.dumps(row(entry), ensure_ascii=escape) for entry in entries)
    body = ",\n".join(lines)
    print(f"[\n{body}\n]" if body else "[]")
