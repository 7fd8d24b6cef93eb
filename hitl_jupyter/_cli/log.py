"""List the decisions of every run in the log's folder, oldest first.

examples:
  hitl log
  hitl log --json
  hitl log --status provisional --since 12h
  hitl log --run last --export night.json
"""

import argparse
import fnmatch
import time
from datetime import datetime
from pathlib import Path

from .. import _wiring
from .._core.errors import UsageError, one_of
from .._core.times import seconds
from .._decisions import Decisions
from .._log import reader
from .._log.reader import Entry
from . import shared

_STATUSES = ("pending", "answered", "provisional", "blocked", "cancelled", "abandoned", "replayed")
_VERDICTS = ("confirmed", "overturned")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", help="a run's id, a part of it, or 'last'")
    add("--status", action="append", default=[], help=", ".join(_STATUSES + _VERDICTS))
    add("--key", help="a key, its prefix before the /, or a pattern with *")
    add("--since", metavar="WHEN", help="as in 12h (ago) or 2026-03-01T22:00")
    add("--until", metavar="WHEN", help="likewise")
    add("--export", type=Path, metavar="FILE", help="write them to a file that HITL_REPLAY takes")
    shared.add_force(parser)
    shared.add_json(parser)
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    if (table := magic(options)) is not None:
        print(table)
    return 0


def magic(options: argparse.Namespace) -> Decisions | None:
    entries = _chosen(options)
    if options.export is not None:
        shared.write(options.export, shared.as_json(entries), force=options.force)
    elif options.json:
        shared.print_json(entries)
    else:
        return Decisions(entries)
    return None


def _chosen(options: argparse.Namespace) -> list[Entry]:
    words = (word for given in options.status for word in given.split(","))
    statuses = {one_of("status", word, _STATUSES + _VERDICTS) for word in words}
    since = _moment(options.since, "--since") if options.since else float("-inf")
    until = _moment(options.until, "--until") if options.until else float("inf")

    def is_wanted(entry: Entry) -> bool:
        question, review = entry.state.question, entry.state.review
        if statuses and not statuses & {entry.status, review and review.verdict}:
            return False
        return since <= question.asked_at <= until and _has_key(question.key, options.key)

    entries = reader.entries(shared.roots(options), _wiring.current().warn)
    return list(filter(is_wanted, shared.of_run(entries, options.run)))


def _has_key(key: str, wanted: str | None) -> bool:
    if wanted is None or key == wanted or key.startswith(f"{wanted.rstrip('/')}/"):
        return True
    return "*" in wanted and fnmatch.fnmatchcase(key, wanted)


def _moment(text: str, name: str) -> float:
    """A time with no zone is local."""
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    except ValueError:
        pass
    try:
        return time.time() - seconds(text)
    except UsageError:
        raise UsageError(f"{name} {text!r} is not a time. Write 12h or 2026-03-01T22:00.") from None
