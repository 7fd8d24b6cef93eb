"""List the decisions of every run in the log's folder, oldest first, and how runs ended.

examples:
  hitl log
  hitl log --json
  hitl log --status provisional --since 12h
  hitl log --run last --export night.json
"""

import argparse
import contextlib
import fnmatch
import gc
import time
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from .._app import App
from .._core.errors import UsageError, one_of
from .._core.runs import Ending
from .._core.times import from_iso, seconds
from .._log import steered
from .._log.decisions import Decisions, Status, row
from .._log.index import Index
from .._log.reader import Entry
from .._log.steered import Steered
from .._review import runs
from . import shared

_STATUSES = (*get_args(Status), "confirmed", "overturned")
_NEED_ENTRIES = ("status", "key", "since", "until", "export")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--run", help="a run's name, its id, a part of its id, or 'last'")
    add("--status", action="append", default=[], help=", ".join(_STATUSES))
    add("--key", help="a key, its prefix before the /, or a pattern with *")
    add("--since", metavar="WHEN", help="as in 12h (ago) or 2026-03-01T22:00")
    add("--until", metavar="WHEN", help="likewise")
    add("--export", type=Path, metavar="FILE", help="write them to a file that HITL_REPLAY takes")
    shared.add_flags(parser, "--force", "--json", "--dir")


def command(app: App, options: argparse.Namespace) -> None:
    gc.disable()  # it would walk a long log's entries over and over, and find nothing
    try:
        _print(app, options)
    finally:
        gc.enable()


def _print(app: App, options: argparse.Namespace) -> None:
    if options.json and not any(getattr(options, name) for name in _NEED_ENTRIES):
        index, _, ids = _runs(app, options)
        shared.print_rows(index.rows(ids))
        return
    entries, endings, changed = _chosen(app, options)
    if (table := _listed(app, options, entries, changed)) is not None:
        print(table)
        if endings:
            print("", *endings, sep="\n")


def magic(app: App, options: argparse.Namespace) -> Decisions | None:
    entries, _, changed = _chosen(app, options)
    return _listed(app, options, entries, changed)


def _listed(
    app: App, options: argparse.Namespace, entries: list[Entry], changed: list[Steered]
) -> Decisions | None:
    if options.export is not None:
        # A later run that was not steered is needed too, or an earlier one would be replayed.
        more = map(asdict, changed if any(each.changes for each in changed) else ())
        text = shared.as_json([*map(row, entries), *more])
        shared.write(options.export, text, force=options.force)
    elif options.json:
        shared.print_json(map(row, entries))
    else:
        return Decisions(entries, app.env.language())
    return None


def _runs(app: App, options: argparse.Namespace) -> tuple[Index, list[runs.Record], set[str]]:
    index, records = runs.read(shared.roots(app, options), options.run, app.env.warn)
    return index, records, {record.id for record in records}


def _chosen(app: App, options: argparse.Namespace) -> tuple[list[Entry], list[str], list[Steered]]:
    """The decisions, a line for each ending, and the changes that a replay needs."""
    from .._review.run_description import ending_line

    words = (word for given in options.status for word in given.split(","))
    statuses = {one_of("status", word, _STATUSES) for word in words}
    since = _moment(options.since, "--since") if options.since else float("-inf")
    until = _moment(options.until, "--until") if options.until else float("inf")

    def is_wanted(entry: Entry) -> bool:
        question, review = entry.state.question, entry.state.review
        if statuses and not statuses & {entry.status, review and review.verdict}:
            return False
        return since <= question.asked_at <= until and _has_key(question.key, options.key)

    index, records, ids = _runs(app, options)
    entries, language = index.entries(ids), app.env.language()
    ended = [] if statuses or options.key else records  # those two filters ask for decisions
    endings = sorted(
        (each.event.at, ending_line(record, each.event, language))
        for record in ended
        for each in record.of(Ending)
        if since <= each.event.at <= until
    )
    logs = (log for record in ended for log in record.logs if log.events[-1].at >= since)
    changed = steered.in_logs(log for log in logs if log.events[0].at <= until)
    return list(filter(is_wanted, entries)), [line for _, line in endings], changed


def _has_key(key: str, wanted: str | None) -> bool:
    if wanted is None or key == wanted or key.startswith(f"{wanted.rstrip('/')}/"):
        return True
    return "*" in wanted and fnmatch.fnmatchcase(key, wanted)


def _moment(text: str, name: str) -> float:
    """A time with no zone is local."""
    with contextlib.suppress(ValueError):
        return from_iso(text)
    try:
        return time.time() - seconds(text)
    except UsageError:
        raise UsageError(f"{name} {text!r} is not a time. Write 12h or 2026-03-01T22:00.") from None
