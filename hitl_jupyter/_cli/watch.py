"""Tell your phone if a cell of this kernel fails, hangs or dies, with its message and its stack.

examples:
  hitl watch
  hitl watch --stall 10m --name sft
"""

import argparse

from .._app import App
from .._runs.arguments import read_name, read_stall


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stall", metavar="T", help="how long it may show no sign of life")
    parser.add_argument("--name", help="what cards and commands call this run")


def magic(app: App, options: argparse.Namespace) -> None:
    app.watch.ask_for(read_stall(options.stall), read_name(options.name))
    print(f"Watched: {app.watch.describe()[1]}")
