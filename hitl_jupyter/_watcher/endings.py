"""Logs how each process ended, and tells of it once. Every step can be repeated after a kill."""

import contextlib
import math
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .._core import life
from .._core.model import Block, Notice
from .._core.redaction import Redactor
from .._core.runs import Ending, Progress
from .._runs import cards, incidents, registry, stacks
from .._runs.record import History
from .._runs.registry import Member, WatchedRun
from .._runs.words import say
from .._util import files, records

_SETTLE = 1.0  # seconds for the run's other processes to end too, one perhaps with the real cause
_TERMINAL_NOISE = 2.0  # a shell may read its terminal as it draws the next prompt


def record_exit(member: Member, returncode: int | None, redact: Redactor, reason: str = "") -> None:
    """For a process that is gone, or about to be."""
    process = member.process
    if member.seen.ending or process.phase == "idle":
        return
    ending = member.judged(returncode, time.time(), reason)
    # A script that has finished can still crash on its way out, or hang there and be killed.
    is_cut_short = ending.reason == "killed" or (returncode and ending.is_bad)
    if process.ending and not (process.ending.state == "finished" and is_cut_short):
        return
    member.seen.ending, member.seen.is_told, member.seen.is_logged = ending, False, False
    if ending.state == "died":
        dump = files.end_of(member.folder.crash, 100_000).decode(errors="replace")
        crashed = redact(stacks.as_text(stacks.in_dump(dump, process.code)))
        title, stack = ("crashed_at", crashed) if crashed else ("last_seen_at", process.stack)
        where = [Block("code", say(process.language, title), stack)] if stack else []
        member.seen.details = (*cards.cell_block(process), *where)
    records.write(member.folder.seen, member.seen)


def settle(run: WatchedRun, tell: Callable[[Ending, Notice | None], None], hurry: bool) -> float:
    """Returns the seconds until there is more to do."""
    pause, now = math.inf, time.time()
    ended = [(ending, member) for member in run.members if (ending := _untold(member))]
    left = min((ending.at for ending, _ in ended), default=0.0) + _SETTLE - now
    if 0 < left <= _SETTLE and run.active and not hurry:
        return left
    for ending, member in sorted(ended, key=lambda each: life.by_cause(each[0])):
        due = _when_to_tell(run, member, ending)
        if due is not None and due > now and not hurry:
            pause = min(pause, 1.0)
            _log(run, member, ending)
            continue
        if member.process.wants_alarms:
            is_first = _is_first(run, member, ending) and due is not None
            tell(ending, _card(run, member, ending) if is_first else None)
            _log(run, member, ending)
        member.seen.is_told = True
        records.write(member.folder.seen, member.seen)
    return pause


def _untold(member: Member) -> Ending | None:
    """A kernel that is alive tells of its own cells, since only it knows who is at the page."""
    own = None if member.process.kind == "kernel" else member.process.ending
    return None if member.seen.is_told else member.seen.ending or own


def _when_to_tell(run: WatchedRun, member: Member, ending: Ending) -> float | None:
    """None if it is worth no card."""
    process = member.process
    if process.kind == "worker":
        # Pools end their workers in all kinds of ways, and the parent fails if it matters.
        is_routine = ending.reason == "vanished" or ending.what == "SIGTERM"
        if is_routine or run.lead.process.kind != "worker":
            return None
    if not process.is_asked_for and ending.state != "died" and ending.reason != "exception":
        return None  # an exit status may well be what the code meant
    if ending.state == "finished":
        is_long = process.long_run is not None and ending.at - run.began >= process.long_run
        is_last = run.ending is not None and run.ending.state == "finished"
        return 0.0 if is_long and is_last and _idle_at(member, ending) <= ending.at else None
    if ending.state == "failed":
        due = _idle_at(member, ending)
        return None if math.isinf(due) else due
    return 0.0 if ending.is_news else None


def _idle_at(member: Member, ending: Ending) -> float:
    """When whoever is at its terminal counts as away. Never, if they have typed since it ended."""
    try:
        last = os.stat(member.process.terminal or "").st_atime  # noqa: PTH116
    except OSError:
        return 0.0
    return math.inf if last > ending.at + _TERMINAL_NOISE else last + member.process.idle_after


def _is_first(run: WatchedRun, member: Member, ending: Ending) -> bool:
    process = member.process
    if process.kind == "worker" and _when_to_tell(run, member, ending) is None:
        return False
    if ending.state == "finished":
        if _when_to_tell(run, member, ending) is None:
            return False
        return incidents.claim(process, run.root, "finished", run.began, ending.at, 86400)
    if ending.state == "failed" and registry.follows_a_child(process, ending):
        return False
    return incidents.claim_ending(process, run.root, ending)


def _details(run: WatchedRun, member: Member, ending: Ending) -> tuple[Block, ...]:
    own = member.details
    wrapped = (each for each in run.members if each.ending and each.ending.at >= ending.at - 60)
    if member.process.kind == "wrapper" and ending.is_bad:  # its program may know more
        own = own or next((each.details for each in wrapped if each.details), ())
    return (*own, *cards.output_block(run.output, run.language)) if ending.is_news else own


def _card(run: WatchedRun, member: Member, ending: Ending) -> Notice:
    if ending.progress == Progress():
        ending = replace(ending, progress=run.reporter.process.progress)
    if ending.state == "finished":
        ending = replace(ending, began=run.began)
    process = replace(member.process, origin=run.origin)
    return cards.ending(process, run.name, ending, _details(run, member, ending))


def _log(run: WatchedRun, member: Member, ending: Ending) -> None:
    process = member.process
    is_minor = process.kind == "worker" or not process.is_steered
    if member.seen.is_logged or (is_minor and _when_to_tell(run, member, ending) is None):
        return
    member.seen.is_logged = True
    try:
        _append(run, member, ending)
    finally:
        records.write(member.folder.seen, member.seen)


def _append(run: WatchedRun, member: Member, ending: Ending) -> None:
    process = member.process
    if not Path(process.folder).is_dir():  # the project is gone, and must not come back
        return
    with contextlib.suppress(OSError):
        log = member.log
        log.append_start(process.start)
        log.append(ending, _details(run, member, ending))
        if history := records.read(member.folder.curves, History):
            log.write_curves(history.curves)
