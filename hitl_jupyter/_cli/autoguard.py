"""Scan every cell before it runs. It catches accidents, and is no sandbox.

examples:
  hitl autoguard on
  hitl autoguard warn
"""

import argparse

from .. import _wiring
from .._config.guard_settings import MODES
from .._core.errors import one_of
from .._guard import flow

_MEANS = {
    "off": "only cells that begin with %%hitl are scanned",
    "warn": "a destructive cell gets a note, and runs",
    "on": "a destructive cell asks before it runs",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mode", nargs="?", metavar="off|warn|on", help="without it, show the mode")


def magic(options: argparse.Namespace) -> None:
    if options.mode is not None:
        traits = _wiring.current().traits
        assert traits is not None
        traits.set_trait("autoguard", one_of("mode", options.mode, MODES))
    mode = flow.current_policy().mode
    print(f"Autoguard is {mode}: {_MEANS[mode]}.")
    _wiring.current().shell.hitl_autoguard.check()
