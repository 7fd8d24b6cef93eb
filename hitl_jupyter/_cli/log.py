"""List the decisions of every run in the log's folder, oldest first.

examples:
  hitl log
  hitl log --json
"""

import argparse

from .. import _wiring
from .._decisions import Decisions
from .._log import reader
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_json(parser)
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    if (table := magic(options)) is not None:
        print(table)
    return 0


def magic(options: argparse.Namespace) -> Decisions | None:
    entries = reader.entries(shared.roots(options), _wiring.current().warn)
    if not options.json:
        return Decisions(entries)
    shared.print_json(entries)
    return None
