"""List or revoke the rules that autoguard always allows in this folder.

examples:
  hitl allowed
  hitl allowed --revoke overwrite-file
  hitl allowed --everywhere --revoke all
"""

import argparse
import json
from dataclasses import asdict

from .._app import App
from .._core.errors import UsageError, suggest
from .._core.text import printable
from .._guard import grants
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revoke", nargs="+", metavar="RULE", help="ask about these again, or all")
    parser.add_argument("--everywhere", action="store_true", help="in every folder")
    shared.add_flags(parser, "--json")


def magic(app: App, options: argparse.Namespace) -> None:
    folder = app.env.folder
    found = grants.everywhere() if options.everywhere else grants.within(folder)
    if options.revoke:
        rules = sorted({grant.rule for grant in found})
        for name in sorted({*options.revoke} - {"all", *rules}):
            advice = suggest(name, rules) if rules else ""
            raise UsageError(f"{name!r} is not always allowed in {folder}. {advice}".strip())
        found = [grant for grant in found if {grant.rule, "all"} & {*options.revoke}]
        grants.revoke(found)
    if options.json:
        print(json.dumps([asdict(grant) for grant in found], indent=1))
        return
    for grant in found:
        since = f"since {grant.at[:10]}, by {grant.by or 'someone'} ({grant.decision})"
        state = "revoked" if options.revoke else f"allowed {since}"
        print(printable(f"{grant.rule} in {grant.folder}: {state}"))
    if not found:
        print(f"No rule is always allowed{'' if options.everywhere else f' in {folder}'}.")
