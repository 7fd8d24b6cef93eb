"""Undo `%hitl away`: questions go to the phone only when you are idle.

examples:
  hitl back
"""

import argparse

from .. import _wiring


def magic(options: argparse.Namespace) -> None:
    _wiring.current().is_away = False
    print("Back: questions go to your phone only when you are idle.")
