"""Answer a needs_human.json that another program wrote, and file the decision for it.

The decision goes to auto_research/state/hitl_decisions.yaml, and the request to its history.
A request that is broken (exit 2) or unanswered (exit 3) is left in place.

examples:
  hitl serve-request
  hitl serve-request ~/paper/results/needs_human.json --timeout 8h
  hitl serve-request ~/paper --watch --json
"""

import argparse
import json
from pathlib import Path

from .._agents.blockers import files, records
from .._agents.blockers.ledger import Ledger, Record
from .._agents.blockers.server import Server
from .._app import App
from .._core import daytime
from .._core.errors import UsageError
from .._core.text import printable
from .parser import UNANSWERED


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", type=Path, metavar="PATH", help="the request, or its project's folder")
    add("--watch", action="store_true", help="keep serving requests as they appear")
    add("--timeout", metavar="T", help="in place of the request's: seconds, or 5m, 8h, never")
    add("--again", action="store_true", help="ask even if the blocker was deferred")
    add("--decisions", type=Path, metavar="FILE", help="in place of hitl_decisions.yaml")
    add("--json", action="store_true", help="print each outcome as one line of JSON")


def command(app: App, options: argparse.Namespace) -> int:
    path = _request_path((options.path or Path()).expanduser().absolute())
    timeout = None if options.timeout is None else daytime.read_timeout(options.timeout)
    project = path.parent.parent if path.parent.name == files.REQUEST.parent.name else Path.cwd()
    ledger = Ledger(options.decisions or project / files.LEDGER)
    file = files.RequestFile(path)
    server = Server(app.server(prompts=True), file, ledger, timeout, options.again)
    if options.watch:
        for result in server.watch():
            if isinstance(result, UsageError):
                app.env.say(str(result))
            else:
                _print(result, options.json)
    if file.version() is None:
        server.take_in_reviews()
        raise UsageError(f"There is no request at {path}. To wait for one, add --watch.")
    outcome = server.serve()
    _print(outcome, options.json)
    return UNANSWERED if "reason" in outcome else 0


def _request_path(given: Path) -> Path:
    if not given.is_dir():
        return given
    beside = given / files.REQUEST.name
    is_its_folder = given.name == files.REQUEST.parent.name or beside.exists()
    return beside if is_its_folder else given / files.REQUEST


def _print(outcome: Record, as_json: bool) -> None:
    words = outcome.get("reason") or records.words_of(outcome) or outcome["summary"]
    blocked = " (the work is blocked)" if outcome["work"] == "blocked" else ""
    line = f"{outcome['status']}: {words}{blocked}"
    print(json.dumps(outcome, default=str) if as_json else printable(line), flush=True)
