"""List the questions that are waiting for an answer, oldest first.

examples:
  hitl pending
  hitl pending --all --json
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from .._app import App
from .._core.present import as_text, how_to_answer
from .._log import layout, reader
from .._log.decisions import row
from .._util import files
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also those of your runs elsewhere")
    shared.add_flags(parser, "--json", "--dir")


def magic(app: App, options: argparse.Namespace) -> None:
    entries = reader.pending([*shared.roots(app, options), *(_elsewhere() if options.all else ())])
    if options.json:
        shared.print_json(map(row, entries))
        return
    states = (reader.with_context(entry).state for entry in entries)
    texts = [f"{as_text(s, context=True)}\n{how_to_answer(s.question)}" for s in states]
    print("\n\n".join(texts) or "No open questions.")


def _elsewhere() -> Iterator[Path]:
    """The log folders of this user's processes, watched or not."""
    index = layout.index_entry("")
    entries = (files.read(index / name) for name in files.names(index))
    return iter({Path(entry["folder"]).parent for entry in entries if entry})
