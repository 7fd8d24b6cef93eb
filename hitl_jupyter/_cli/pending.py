"""List the questions that are waiting for an answer, oldest first.

examples:
  hitl pending
  hitl pending --json
"""

import argparse

from .._core import present
from .._log import reader
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_json(parser)
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    magic(options)
    return 0


def magic(options: argparse.Namespace) -> None:
    entries = reader.pending(shared.roots(options))
    if options.json:
        shared.print_json(entries)
        return
    texts = [
        f"{present.as_text(entry.state, context=True)}\n"
        f"{present.how_to_answer(entry.state.question)}"
        for entry in map(reader.with_context, entries)
    ]
    print("\n\n".join(texts) or "No open questions.")
