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

from .._setup.wizard import WAYS, Wizard

_SWITCHES = {
    "--project": "remember it in this project's hitl.yaml",
    "--user": "remember it for all your projects",
    "--redo": "replace what is in place",
    "--yes": "take each default, and agree to saving secrets in credentials.env",
    "--secret-stdin": "read secrets from standard input, one a line",
    "--accept-recipients": "accept the recipients that the project's file names",
    "--lark": "the existing app is on Lark (a scan finds that out itself)",
    "--group": "with a scan, send questions to a group, found by a message in it",
    "--buzz": "with a scan, also ask for the scope that buzzes for critical questions",
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("way", nargs="*", metavar="WAY", help=f"one of {', '.join(WAYS)}")
    parser.add_argument("--app-id", metavar="ID", help="an existing app's id")
    parser.add_argument("--target", metavar="ID", help="who gets the questions")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="ID", help="who may answer; repeatable"
    )
    parser.add_argument("--wait", default="10m", metavar="TIME", help="for a scan or a message")
    for flag, text in _SWITCHES.items():
        parser.add_argument(flag, action="store_true", help=text)


def command(options: argparse.Namespace) -> int:
    magic(options)
    return 0


def magic(options: argparse.Namespace) -> None:
    Wizard(options).run()
