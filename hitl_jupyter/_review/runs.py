"""The log, run by run: each run's decisions and events, and which runs to show."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from .._core.errors import UsageError, suggest
from .._core.runs import Curves, Ending, Progress, RunEvent, Stall, Start
from .._log import events
from .._log.events import RunLog
from .._log.index import Index, Outline
from .._log.layout import RunFolder
from .._log.reader import Entry, Warn

E = TypeVar("E", bound=RunEvent)
_RECENT = 3 * 86400  # seconds, so that Monday's review has Friday night's failures
_MOST_RECENT = 5
_AT_ONCE = 60  # seconds within which ranks log the same thing


@dataclass
class Logged(Generic[E]):
    """An event, and the processes that logged it."""

    event: E
    logs: list[RunLog]


@dataclass
class Record:
    """All that the log has of one run: decisions, events or both."""

    id: str
    folder: RunFolder
    index: Index
    outlines: list[Outline] = field(default_factory=list)
    logs: list[RunLog] = field(default_factory=list)

    @functools.cached_property
    def entries(self) -> list[Entry]:
        return self.index.entries([self.id])

    @property
    def has_asked(self) -> bool:
        return any(outline.has_asked for outline in self.outlines)

    def of(self, kind: type[E]) -> list[Logged[E]]:
        """Oldest first. What several ranks logged is listed once."""
        found: list[Logged[E]] = []
        latest: dict[str, Logged[E]] = {}
        pairs = ((event, log) for log in self.logs for event in log.of(kind))
        for event, log in sorted(pairs, key=lambda pair: pair[0].at):
            same = latest.get(gist := _gist(event))
            is_echo = same and all(log is not each for each in same.logs)
            if same and is_echo and event.at - same.event.at < _AT_ONCE:
                same.logs.append(log)
            else:
                latest[gist] = Logged(event, [log])
                found.append(latest[gist])
        return found

    @functools.cached_property
    def starts(self) -> list[Start]:
        return sorted((s for log in self.logs for s in log.of(Start)), key=lambda s: s.at)

    @functools.cached_property
    def curves(self) -> Curves:
        """One process's curve for each metric. A resumed job's goes on from the one before."""
        joined: Curves = {}
        for log in sorted(self.logs, key=lambda log: log.events[0].at):
            for name, points in log.curves().items():
                if points:
                    joined[name] = [p for p in joined.get(name, ()) if p[0] < points[0][0]] + points
        return joined

    @property
    def name(self) -> str:
        return next((start.name for start in reversed(self.starts) if start.name), "")

    @property
    def failed_at(self) -> float:
        """When it last died or failed, or 0."""
        return max((e.at for log in self.logs for e in log.of(Ending) if e.is_bad), default=0)

    @property
    def has_news(self) -> bool:
        """Whether it did more than start, leaving its questions aside."""
        return sum(len(log.events) for log in self.logs) > len(self.starts) or bool(self.curves)


@dataclass(frozen=True)
class Shown:
    """A run in a review, and how much of it to show."""

    record: Record
    only_failures: bool = False
    whole: bool = False


def read(
    roots: Sequence[Path], wanted: str | None, warn: Warn, *, private: bool = True
) -> tuple[Index, list[Record]]:
    """All the runs, or the one that `--run` means."""
    index = Index(roots, warn, private=private, about=None if wanted == "last" else wanted)
    return index, _matching(_records(roots, index, warn), wanted)


def _records(roots: Iterable[Path], index: Index, warn: Warn) -> list[Record]:
    """The runs with questions and those with events, by when each last did something."""
    found: dict[str, Record] = {}
    for outline, folder in index.outlines():
        found.setdefault(outline.run, Record(outline.run, folder, index)).outlines.append(outline)
    names = {record.folder: run for run, record in found.items()}  # a folder may be renamed
    for log in events.read(roots, warn):
        run = names.get(log.run) or log.run.path.resolve().name
        found.setdefault(run, Record(run, log.run, index)).logs.append(log)
    return sorted(found.values(), key=_last_active)


def latest(records: Sequence[Record]) -> Record:
    """Not the kernel that was started in the morning, only to look at the night's run."""
    return next((r for r in reversed(records) if r.has_asked or r.has_news), records[-1])


def _matching(records: list[Record], wanted: str | None) -> list[Record]:
    """`wanted` is an id, "last", a name or a part of an id."""
    if wanted is None or (wanted == "last" and not records):
        return records
    if exact := [record for record in records if record.id == wanted]:
        return exact
    if wanted == "last":
        return [latest(records)]
    named = [record for record in records if wanted and record.name == wanted]
    found = named[-1:] or [record for record in records if wanted in record.id]
    if len(found) != 1:
        problem = f"{len(found)} runs match" if found else "No run matches"
        ids = [record.id for record in reversed(found or records)]
        advice = suggest(wanted, ids) if ids else "The log is empty."
        raise UsageError(f"{problem} {wanted!r}. {advice}")
    return found


def for_review(
    records: Sequence[Record], entries: Sequence[Entry], now: float, *, everything: bool = False
) -> list[Shown]:
    """The runs of the decisions shown, the latest run, and others that died or failed of late.

    Those that died or failed come first, and then the newest.
    """
    asking = {entry.state.question.run for entry in entries}
    ids = {record.id for record in records} if everything else set(asking)
    ids |= {latest(records).id} if records else set()
    # A bare start adds nothing to a run's decisions, but may be all that there is to show.
    told = (r for r in records if r.id in ids and (r.has_news or (r.logs and r.id not in asking)))
    shown = [Shown(record, whole=everything and len(records) == 1) for record in told]
    failed = [r for r in records if r.id not in ids and r.failed_at > now - _RECENT]
    shown += [Shown(record, only_failures=True) for record in failed[-_MOST_RECENT:]]
    return sorted(shown, key=lambda s: (s.record.failed_at, _last_active(s.record)), reverse=True)


def _last_active(record: Record) -> float:
    asked = [outline.last[0] for outline in record.outlines]
    return max([*asked, *(log.events[-1].at for log in record.logs)])


def _gist(event: RunEvent) -> str:
    """An event without what differs from rank to rank."""
    if isinstance(event, Ending):
        event = replace(event, began=0, progress=Progress())
    elif isinstance(event, Stall):
        event = replace(event, quiet=0)
    return repr(replace(event, at=0))
