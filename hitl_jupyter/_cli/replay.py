"""Give later questions the values that an earlier run got, with no waiting and nothing sent.

examples:
  hitl replay .hitl/20260301-221500-k7m2p
  hitl replay night.json
  hitl replay off
"""

import argparse
from pathlib import Path

from .._app import App


def arguments(parser: argparse.ArgumentParser) -> None:
    means = "a log folder, a run's folder, an export or off"
    parser.add_argument("path", metavar="PATH", help=means)


def magic(app: App, options: argparse.Namespace) -> None:
    if options.path == "off":
        app.run.restart_replay(None)
        print("Replay is off: questions go to a person again.")
    else:
        app.run.restart_replay(Path(options.path).expanduser().absolute())
        advice = "Irreversible work is asked afresh. To end: %hitl replay off"
        print(f"Replaying {options.path}. {advice}")
