"""Undo `%hitl away`: a question goes to the phone when you are idle, or leave it waiting.

examples:
  hitl back
"""

import argparse

from .._app import App


def magic(app: App, options: argparse.Namespace) -> None:
    app.front.is_away = False
    print("Back: a question goes to your phone when you are idle, or leave it waiting.")
