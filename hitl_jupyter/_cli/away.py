"""Send questions to the phone at once, until `%hitl back`.

examples:
  hitl away
"""

import argparse

from .. import _transports
from .._app import App


def magic(app: App, options: argparse.Namespace) -> None:
    app.front.is_away = True
    if _transports.chosen(app.env.settings()) == "none":
        print("Away, but no phone is set up, so questions stay here. To add one: %hitl setup")
    else:
        print("Away: questions go to your phone at once, until %hitl back.")
