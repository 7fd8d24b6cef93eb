"""What several subcommands have in common."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from .. import _wiring
from .._core.errors import UsageError, suggest
from .._core.model import Json
from .._decisions import row
from .._log.reader import Entry, log_folder

Extras = Callable[[Entry], dict[str, Json]]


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
    return [log_folder(folder)]


def of_run(entries: list[Entry], wanted: str | None) -> list[Entry]:
    if wanted is None or (wanted == "last" and not entries):
        return entries
    runs = list(dict.fromkeys(entry.state.question.run for entry in entries))
    if wanted == "last" and wanted not in runs:
        # Earlier releases logged the answers of `testing.answers` too.
        real = [
            e for e in entries if not (e.state.decision and e.state.decision.decided_by == "script")
        ]
        wanted = (real or entries)[-1].state.question.run
    found = [wanted] if wanted in runs else [run for run in runs if wanted in run]
    if len(found) != 1:
        problem = f"{len(found)} runs match" if found else "No run matches"
        advice = suggest(wanted, (found or runs)[::-1]) if runs else "The log is empty."
        raise UsageError(f"{problem} {wanted!r}. {advice}")
    return [entry for entry in entries if entry.state.question.run == found[0]]


def as_json(entries: Iterable[Entry], extras: Extras = lambda _: {}, escape: bool = False) -> str:
    body = ",\n".join(json.dumps(row(e) | extras(e), ensure_ascii=escape) for e in entries)
    return f"[\n{body}\n]\n" if body else "[]\n"


def print_json(entries: Iterable[Entry], extras: Extras = lambda _: {}) -> None:
    # Where the stream cannot carry Chinese, escapes keep it valid JSON.
    print(as_json(entries, extras, (sys.stdout.encoding or "").lower() != "utf-8"), end="")


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="write over another file")


def write(path: Path, text: str, encoding: str = "utf-8", *, force: bool) -> None:
    target, content = path.expanduser(), text.encode(encoding)
    try:
        if not force and target.is_file() and not _is_updated_by(target, content):
            raise UsageError(f"{path} exists. Give another name, or --force to write over it.")
        target.write_bytes(content)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}")


def _is_updated_by(path: Path, content: bytes) -> bool:
    """Whether it is empty, or an earlier listing of the same kind, with no decision to lose."""
    with path.open("rb") as file:
        old = file.read(4 * len(content))
        if file.read(1):
            return False
    pattern = rb"(?<![\w-])[b-df-hj-np-tv-z][b-df-hj-np-tv-z2-9]{4}-\d+"
    ids, new_ids = (set(re.findall(pattern, each)) for each in (old, content))
    return old in (b"", content) or (old[:6] == content[:6] and set() < ids <= new_ids)
