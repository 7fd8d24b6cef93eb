"""Scan every cell before it runs. It catches accidents, and is no sandbox.

examples:
  hitl autoguard on
  hitl autoguard warn
"""

import argparse

from .._app import App
from .._config import places
from .._config.guard_settings import MODES
from .._core.errors import one_of
from .._guard import policy

_MEANS = {
    "off": "only cells that begin with %%hitl are guarded",
    "warn": "a destructive cell gets a note, and runs",
    "on": "a destructive cell asks first",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mode", nargs="?", metavar="off|warn|on", help="without it, show the mode")


def magic(app: App, options: argparse.Namespace) -> None:
    if options.mode is not None:
        traits = app.env.traits
        assert traits is not None
        traits.set_trait("autoguard", one_of("mode", options.mode, MODES))
    mode = policy.of(app.env).mode
    print(f"Autoguard is {mode}: {_MEANS[mode]}.")
    if options.mode is not None and mode != "off":
        print(
            f'To keep it {mode} after a restart, put "guard: {{autoguard: {mode}}}" in '
            f"{places.user_config()}, and keep %load_ext hitl_jupyter in the first cell."
        )
    app.env.shell.hitl_autoguard.check()
