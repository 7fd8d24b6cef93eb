"""Change a knob of a running experiment. It lands at the next step, and is logged.

examples:
  hitl set lr 5e-5
  hitl set lr=5e-5 --run sft
"""

import argparse

from . import steer

magic = steer.giving("set")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("setting", nargs="*", metavar="KNOB VALUE")
    steer.arguments(parser)
