"""Check the set-up from the kernel to the phone, and name the fix for each fault.

It ends by sending a test question, which is kept out of the log. The exit status is 1 if a
check fails.

examples:
  hitl doctor
  hitl doctor --no-send --json
"""

import argparse
import json
import sys
from dataclasses import asdict

from .._app import App
from .._core.text import printable
from .._core.times import seconds
from .._setup import doctor
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-send", action="store_true", help="send no test question")
    parser.add_argument("--wait", default="2m", metavar="TIME", help="for its answer (2m)")
    shared.add_flags(parser, "--json")


def command(app: App, options: argparse.Namespace) -> int:
    wait = seconds(options.wait, "--wait")
    checks = []

    def say(text: str) -> None:
        print(printable(text), file=sys.stderr if options.json else sys.stdout, flush=True)

    for check in doctor.examine(app.watch, None if options.no_send else wait, say):
        checks.append(check)
        if not options.json:
            say(f"{check.status:<5} {check.name:<12} {check.detail}")
            if check.fix:
                say(f"{'':<19}Fix: {check.fix}")
    if options.json:
        print(json.dumps(list(map(asdict, checks)), indent=1))
    return int(any(check.status == "fail" for check in checks))


def magic(app: App, options: argparse.Namespace) -> None:
    command(app, options)
