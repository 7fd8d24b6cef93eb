"""Run this cell only once a person approves. A denial also stops Run All.

examples:
  %%hitl "Delete the old checkpoints?" --risk high --show old_runs
  %%hitl "Start the long evaluation?" --reversible --timeout 10m
"""

import argparse
from typing import Any

from .. import _wiring
from .._approval import require_approval
from .._cli.parser import Help, Parser, split
from .._core.errors import UsageError, suggest
from .._core.model import Block
from .._core.words import say
from .._request import UNSET, Request


def make_parser() -> Parser:
    parser = Parser("%%hitl", __doc__)
    add = parser.add_argument
    add("why", nargs="*", metavar="WHY", help="the question")
    add("--risk", metavar="LEVEL", help="low, medium, high or critical")
    add("--show", action="append", default=[], metavar="VAR", help="show this variable too")
    add("--timeout", metavar="T", help="seconds, or 90s, 5m, 8h, never")
    add("--reversible", action="store_true", help="with no answer, run it all the same")
    add("--key", help="names the decision across runs")
    add("--private", action="store_true", help="send only the question's text to the phone")
    return parser


def pass_through(shell: Any, line: str, body: str) -> None:
    """Return if the body may run, and raise if not."""
    runtime = _wiring.current()
    try:
        options = make_parser().read(split(line))
        request = Request(
            " ".join(options.why) or say(runtime.settings().language, "run_cell"),
            default=True if options.reversible else UNSET,
            confirmation=True,
            key=options.key,
            timeout=options.timeout,
            risk=options.risk,
            reversible=options.reversible,
            private=options.private,
        )
        shown = _variables(shell, options)
    except (Help, UsageError) as error:
        runtime.front.before_raising()
        if isinstance(error, UsageError):
            raise
        print(error)
        raise UsageError("The cell was not run.") from None
    code = Block("code", text=body.strip("\n")) if body.strip() else None
    require_approval(request, [code, shown or None])


def _variables(shell: Any, options: argparse.Namespace) -> dict[str, object]:
    names = [name.strip() for given in options.show for name in given.split(",")]
    for name in names:
        if name not in shell.user_ns:
            known = [n for n in shell.user_ns if n not in shell.user_ns_hidden and n[0] != "_"]
            advice = suggest(name, known) if known else ""
            raise UsageError(f"--show: there is no variable {name!r}. {advice}".strip())
    return {name: shell.user_ns[name] for name in names}
