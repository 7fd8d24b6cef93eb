"""Run this cell only once a person approves. A denial also stops Run All.

With no question or --risk, both come from a scan of the cell.

examples:
  %%hitl
  %%hitl --backup
  %%hitl --backup results.csv --timeout 1h --on-timeout skip
  %%hitl "Delete the old checkpoints?" --risk high --show old_runs
  %%hitl "Start the long evaluation?" --reversible --timeout 10m
"""

import argparse
import functools
from typing import Any

from .. import _app
from .._asking.arguments import make_request
from .._cli.parser import Help, Parser, split
from .._core.errors import Unanswered, UsageError, one_of, suggest
from .._guard import flow, policy
from .._guard.backup import Backup
from .._guard.cell import Cell
from .._guard.words import say


def make_parser() -> Parser:
    parser = Parser("%%hitl", __doc__)
    add = parser.add_argument
    add("why", nargs="*", metavar="WHY", help="the question")
    add("--risk", metavar="LEVEL", help="low, medium, high or critical")
    add("--show", action="append", default=[], metavar="VAR", help="show this variable too")
    add("--timeout", metavar="T", help="seconds, or 90s, 5m, 8h, never")
    add("--reversible", action="store_true", help="with no answer, run it all the same")
    skip = "skip leaves the cell unrun, and lets Run All go on"
    add("--on-timeout", default="raise", type=str.lower, metavar="raise|skip", help=skip)
    copy = "offer to copy this first; with no path, the files that the preview names"
    add("--backup", action="append", nargs="?", default=[], metavar="PATH", help=copy)
    add("--impact", metavar="TEXT", help="what running it will affect")
    add("--rollback", metavar="TEXT", help="how to undo it")
    add("--key", help="names the decision across runs")
    add("--private", action="store_true", help="send only the question's text to the phone")
    return parser


def may_skip(line: str) -> bool:
    try:
        return bool(make_parser().read(split(line)).on_timeout == "skip")
    except (Help, UsageError):
        return False  # pass_through will say what is wrong


def pass_through(
    shell: Any, line: str, body: str, first_line: int = 2, *, can_skip: bool = True
) -> bool:
    """True if the body may run, False if it is to be skipped. Otherwise it raises."""
    asker = _app.current().asker
    try:
        options = make_parser().read(split(line))
        language = asker.env.settings().language
        request = make_request(
            " ".join(options.why) or say(language, "run_cell"),
            default=True if options.reversible else None,
            confirmation=True,
            key=options.key,
            timeout=options.timeout,
            risk=options.risk,
            reversible=options.reversible,
            private=options.private,
            skips=options.on_timeout == "skip" and can_skip,
        )
        one_of("--on-timeout", options.on_timeout, ("raise", "skip"))
        if options.reversible and options.on_timeout == "skip":
            raise UsageError("With no answer, --reversible runs it and --on-timeout skip does not.")
        show, backup = _variables(shell, options) or None, _backup(shell, options.backup)
        impact, rollback = options.impact, options.rollback
        extras = flow.Extras(impact=impact, rollback=rollback, show=show, backup=backup)
    except (Help, UsageError) as error:
        asker.front.before_raising()
        if isinstance(error, UsageError):
            raise
        print(error)
        raise UsageError("The cell was not run.") from None
    cell = Cell(body, shell.user_ns, first_line)
    try:
        look = functools.partial(cell.subject, request, worded=bool(options.why))
        outcome = flow.require(asker, look, extras)
    except Unanswered as error:
        if options.on_timeout != "skip" or not can_skip:
            raise
        asker.env.say(say(language, "skipped", reason=error))
        return False
    run = shell.hitl_runs.begin(cell, policy.of(asker.env))
    run.request, run.offers_backup = request, backup is not None
    run.approve(outcome.subject.preview)
    return True


def _backup(shell: Any, paths: list[str | None]) -> Backup | None:
    # The question is never expanded, but a path is of little use unless it can be a variable.
    named = [shell.var_expand(path) for path in paths if path is not None]
    return Backup(named, takes_targets=None in paths) if paths else None


def _variables(shell: Any, options: argparse.Namespace) -> dict[str, object]:
    names = [name.strip() for given in options.show for name in given.split(",")]
    for name in names:
        if name not in shell.user_ns:
            known = [n for n in shell.user_ns if n not in shell.user_ns_hidden and n[0] != "_"]
            advice = suggest(name, known) if known else ""
            raise UsageError(f"--show: there is no variable {name!r}. {advice}".strip())
    return {name: shell.user_ns[name] for name in names}
