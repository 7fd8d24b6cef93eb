"""Give later questions the values that an earlier run got, with no waiting and nothing sent.

examples:
  hitl replay .hitl/20260301-221500-k7m2p
  hitl replay night.json
  hitl replay off
"""

import argparse
from pathlib import Path

from .. import _wiring


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a log folder, a run's folder, an export or off"
    )


def magic(options: argparse.Namespace) -> None:
    runtime = _wiring.current()
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    if options.path == "off":
        runtime.restart_replay(None)
        print("Replay is off: questions go to a person again.")
    else:
        runtime.restart_replay(Path(options.path).expanduser().absolute())
        print(
            f"Replaying {options.path}. Irreversible work is asked afresh. To end: %hitl replay off"
        )
