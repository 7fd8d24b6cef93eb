"""Reads this host's watched processes back, and joins those of one run."""

import contextlib
import functools
import math
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .._core import life
from .._core.model import Block
from .._core.runs import Ending, Progress, RunState
from .._log import lease
from .._log.events import RunLog
from .._log.layout import RunFolder
from .._util import files, records
from . import folders, traces
from .folders import ProcessFolder, WatcherFolder
from .record import History, KnobState, Process, Seen

_KEPT = 7 * 86400
_ROLES = {"wrapper": 0, "worker": 2}


@dataclass
class Member:
    """One process of a run."""

    folder: ProcessFolder
    process: Process
    seen: Seen
    is_alive: bool

    @property
    def watcher(self) -> WatcherFolder:
        return WatcherFolder(folders.watchers() / self.process.watcher)

    @property
    def log(self) -> RunLog:
        return log_of(self.process)

    @property
    def is_worth_listing(self) -> bool:
        """Once it has ended. Not if nobody asked for it to be watched, and nothing happened."""
        is_news = self.process.wants_alarms and self.ending is not None and self.ending.is_news
        is_news = is_news and self.process.phase != "idle"
        return self.process.is_steered or is_news or self.seen.is_logged

    @property
    def is_active(self) -> bool:
        return self.ending is None

    @property
    def ending(self) -> Ending | None:
        """One that no watcher has seen yet is judged here, from the traces."""
        if time.monotonic() >= self.must_be_gone_by:
            return None
        if known := self.seen.ending or self.process.ending:
            return known
        if self.process.phase == "idle":
            return Ending("finished", self._last_heard())
        return None if self.is_alive else self.judged(None, self._last_heard())

    @property
    def must_be_gone_by(self) -> float:
        """A script that has finished can still hang, in a handler that runs at exit after ours."""
        process, is_there = self.process, self.is_alive and self.seen.ending is None
        has_finished = process.ending is not None and process.ending.state == "finished"
        if is_there and has_finished and process.kind == "script" and process.limit:
            return process.written_at + process.limit
        return math.inf

    @property
    def was_lost(self) -> bool:
        """A worker that was killed at its work. Its pool may now wait for it for ever."""
        ending = self.seen.ending
        is_killed = ending is not None and ending.reason in (
            "memory",
            "signal",
            "segfault",
            "crash",
        )
        return is_killed and self.process.kind == "worker"

    @property
    def details(self) -> tuple[Block, ...]:
        return self.seen.details or self.process.details

    def judged(self, returncode: int | None, at: float, reason: str = "") -> Ending:
        """The ending of a process that is gone, and told of none."""
        process = self.process
        exit = traces.exit_of(
            process.likely_status if process.is_leaving and returncode is None else returncode
        )
        exit = replace(exit, in_cell=process.kind == "kernel")
        ending = life.ending(traces.completed(exit, self.folder, process), at)
        if ending.reason == "vanished" and not reason and not lease.is_here(process.owner):
            reason = "restarted"
        ending = replace(ending, reason=reason or ending.reason, progress=process.progress)
        return replace(ending, cell=process.cell, began=process.began)

    def _last_heard(self) -> float:
        try:
            return self.folder.record.stat().st_mtime
        except OSError:
            return self.process.began


def log_of(process: Process) -> RunLog:
    return RunLog(RunFolder(Path(process.log)), process.writer)


def read(name: str, *, is_alive: bool | None = None) -> Member | None:
    """`is_alive` is for a caller that knows it already."""
    folder = ProcessFolder(folders.processes() / name)
    if (process := records.read(folder.record, Process)) is None:
        return None
    if is_alive is None and not (is_alive := lease.is_held(process.owner, folder.record)):
        process = records.read(folder.record, Process) or process  # it may have ended just now
    return Member(folder, process, records.read(folder.seen, Seen) or Seen(), bool(is_alive))


class WatchedRun:
    """What a person means by a run: a process with its wrapper, its other ranks and its workers."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.members = sorted(members, key=_precedence)
        self.lead = self.members[0]
        lead, processes = self.lead.process, [each.process for each in self.members]
        self.id, self.root = Path(lead.log).name, Path(lead.log).parent
        # Of a sweep under `hitl run`, a button or a command is for the program that is running.
        steered = lead if self.reporter.process.kind == "worker" else self.reporter.process
        self.key, self.steered_since = steered.key, steered.began
        self.keys = [each.process.key for each in self.active or self.members]
        self.language, self.began = lead.language, lead.began
        given = next(filter(None, (each.origin.name for each in processes)), "")
        self.origin = replace(lead.origin, name=given)
        self.name = self.origin.title

    @property
    def is_steered(self) -> bool:
        return any(each.process.is_steered for each in self.members)

    @property
    def is_worth_listing(self) -> bool:
        return any(each.is_worth_listing or each.is_alive for each in self.members)

    @property
    def alive_at(self) -> float:
        """Output counts, unless the program reports progress and the limit is not the wrapper's."""
        lead, processes = self.lead.process, [each.process for each in self.members]
        reports = any(each.process.reports_progress for each in self.active)
        is_ignored = lead.kind == "wrapper" and reports and not lead.has_own_limit
        return max(each.alive_at for each in processes[is_ignored:])

    @property
    def active(self) -> list[Member]:
        """None once the lead's cell has ended, although its pool's workers may live on."""
        owners = [each for each in self.members if each.process.kind != "worker"] or self.members
        is_active = any(each.is_active for each in owners)
        return [each for each in self.members if each.is_active and is_active]

    @property
    def reporter(self) -> Member:
        """The process whose progress and knobs stand for the run's."""
        candidates = [*self.active, *self.members[::-1]]
        steered = (m for m in candidates if m.process.knobs or m.process.progress != Progress())
        others = (m for m in self.active if m.process.kind != "wrapper" and m.process.is_asked_for)
        return next(steered, None) or next(others, self.lead)

    @property
    def knobs(self) -> dict[str, KnobState]:
        return self.reporter.process.knobs

    @property
    def output(self) -> str:
        return next(filter(None, (each.process.output for each in self.members)), "")

    @property
    def state(self) -> RunState:
        phases = {each.process.phase for each in self.active}
        if not phases:
            return self.ending.state if self.ending else "finished"
        if phases != {"running"}:
            return "paused" if "paused" in phases else "waiting"
        is_stalled = any(each.seen.life.stalled_at is not None for each in self.active)
        return "stalled" if is_stalled else "running"

    @functools.cached_property
    def ending(self) -> Ending | None:
        if self.active:
            return None
        owners = [each for each in self.members if each.process.kind != "worker"] or self.members
        endings = [ending for each in owners if (ending := each.ending)]
        if not endings or (self.lead.process.kind == "wrapper" and endings[0].state == "finished"):
            return endings[0] if endings else None
        last, ranks = max(each.at for each in endings), self.reporter.process.rank is not None
        recent = (e for e in endings if e.at + life.incident_lasts(e, among_ranks=ranks) >= last)
        return replace(min(recent, key=life.by_cause), at=last)

    def history(self) -> History:
        return records.read(self.reporter.folder.curves, History) or History()


def _precedence(member: Member) -> tuple[int, int, float]:
    process = member.process
    return _ROLES.get(process.kind, 1), process.rank or 0, process.origin.started_at


def joined(members: Iterable[Member]) -> list[WatchedRun]:
    """Oldest first. A group that began again after all of it had ended is another run."""
    runs: list[list[Member]] = []
    latest: dict[str, tuple[list[Member], float]] = {}
    for member in sorted(members, key=lambda each: each.process.origin.started_at):
        run, ended = latest.get(member.process.group, ([], -math.inf))
        if member.process.origin.started_at > ended:
            runs.append(run := [])
        run.append(member)
        ending = None if member.is_alive else member.ending
        latest[member.process.group] = run, max(ended, ending.at if ending else math.inf)
    return list(map(WatchedRun, runs))


def runs(since: float = 0.0) -> list[WatchedRun]:
    """This user's on this host. With `since`, only of processes that registered after it."""
    names = (name for name in files.names(folders.processes()) if name >= f"{since:010.0f}")
    return joined(filter(None, map(read, names)))


def prune() -> None:
    """Remove what ended a week ago, and the folders of watchers that left then."""
    old = time.time() - _KEPT
    for name in files.names(folders.processes()):
        with contextlib.suppress(OSError):
            if (folders.processes() / name).stat().st_mtime < old:  # a live one renews its record
                shutil.rmtree(folders.processes() / name)
    for watcher in folders.all_watchers():
        with contextlib.suppress(OSError):
            if watcher.path.stat().st_mtime < old and not watcher.holder():
                shutil.rmtree(watcher.path)


def follows_a_child(process: Process, ending: Ending) -> bool:
    """Whether it only fails because a watched program that it ran has, which has its own card."""
    if ending.reason not in ("exception", "status", "command") and process.kind != "kernel":
        return False
    later = (run for run in runs(since=ending.began - 1) if run.lead.process.group != process.group)
    children = (run for run in later if process.owner["pid"] in run.lead.process.ancestors)
    endings = (run.ending for run in children if run.lead.process.is_asked_for)
    return any(each and each.is_news and abs(ending.at - each.at) < 10 for each in endings)
