"""Connect your phone, once. A second run only says what is in place.

Secrets are never arguments. Setup asks for them, or takes them from the environment or stdin.

examples:
  hitl setup
  hitl setup scan --project
  hitl setup app --app-id cli_a1b2 --target ou_c3d4 --yes
  hitl setup webhook
  hitl setup --redo
"""

import argparse
from typing import Any

from .. import _transports
from .._app import App
from .._setup.wizard import Wizard

_SWITCHES = {
    "--project": "remember it in this project's hitl.yaml",
    "--user": "remember it for all your projects",
    "--redo": "replace what is in place",
    "--yes": "take each default, and agree to saving secrets in credentials.env",
    "--secret-stdin": "read secrets from standard input, one a line",
    "--accept-recipients": "accept the recipients that the project's file names",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    ways = _transports.ways()
    parser.add_argument("way", nargs="*", metavar="WAY", help=f"one of {', '.join(ways)}")
    parser.add_argument("--target", metavar="ID", help="who gets the questions")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="ID", help="who may answer; repeatable"
    )
    parser.add_argument("--wait", default="10m", metavar="TIME", help="for a scan or a message")
    for flag, text in _SWITCHES.items():
        parser.add_argument(flag, action="store_true", help=text)
    for name, own in {n: f for way in ways.values() for n, f in way.flags.items()}.items():
        kind: dict[str, Any] = {"metavar": "ID"} if own.setting else {"action": "store_true"}
        parser.add_argument(f"--{name.replace('_', '-')}", help=own.help, **kind)


def magic(app: App, options: argparse.Namespace) -> None:
    Wizard(app.env, app.front, options).run()
