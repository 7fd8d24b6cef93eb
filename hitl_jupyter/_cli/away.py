"""Send questions to the phone at once, until `%hitl back`.

examples:
  hitl away
"""

import argparse

from .. import _transports, _wiring


def magic(options: argparse.Namespace) -> None:
    runtime = _wiring.current()
    runtime.is_away = True
    if _transports.chosen(runtime.settings()) == "none":
        print("Away, but no phone is set up, so questions stay here. To add one: %hitl setup")
    else:
        print("Away: questions go to your phone at once, until %hitl back.")
