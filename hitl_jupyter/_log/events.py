"""What happened to a run apart from its questions: its start, notices, changes and endings.

They are in a journal of their own, so that reading them does not cost the reading of every
decision. What may hold the user's data is kept with the contexts, where git does not look.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

from .._core.model import Block
from .._core.runs import Change, Curves, Ending, Note, RunEvent, Stall, Start
from .._core.times import to_iso
from .._util import files, records
from . import codec, folders, layout, reader
from .layout import RunFolder

E = TypeVar("E", bound=RunEvent)
_KINDS: dict[str, type[RunEvent]] = {
    "started": Start,
    "ended": Ending,
    "stalled": Stall,
    "notified": Note,
    "changed": Change,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


@dataclass(frozen=True)
class _Curves:
    curves: Curves


@dataclass(frozen=True)
class _Details:
    blocks: tuple[Block, ...]


@dataclass
class RunLog:
    """One process's part of a run."""

    run: RunFolder
    writer: str
    events: list[RunEvent] = field(default_factory=list)  # as read, oldest first

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def append(self, event: RunEvent, details: Sequence[Block] = ()) -> None:
        """Raises OSError. What matters is on disk when it returns."""
        if not self.run.claims.exists():  # without its .gitignore, git would add everything
            folders.prepare_root(self.run.path.parent)
            folders.prepare_run(self.run)
        if details:
            records.write(self._details(event), _Details(tuple(details)))
        line = {"v": codec.VERSION, "event": _NAMES[type(event)], "id": self.writer}
        line |= asdict(event) | {"at": to_iso(event.at)}
        path, sync = self.run.events(self.writer), _matters(event)
        files.append(path, files.encode(line), sync=sync, mode=files.READABLE)

    def append_start(self, start: Start) -> None:
        """For a run that had logged nothing when it ended."""
        if not self.run.events(self.writer).exists():
            self.append(start)

    def details(self, event: RunEvent) -> tuple[Block, ...]:
        """An ending's message and last output, or a stall's stack. A clone has none."""
        kept = records.read(self._details(event), _Details)
        return kept.blocks if kept else ()

    def write_curves(self, curves: Curves) -> None:
        files.write_json(self.run.curves(self.writer), {"curves": curves}, sync=False)

    def curves(self) -> Curves:
        kept = records.read(self.run.curves(self.writer), _Curves)
        return kept.curves if kept else {}

    def _details(self, event: RunEvent) -> Path:
        name = files.digest(f"{_NAMES[type(event)]} {to_iso(event.at)}")[:8]
        return self.run.context(f"{self.writer}.{name}")


def _matters(event: RunEvent) -> bool:
    """Not what the code may do at every step."""
    return not (isinstance(event, Note) or (isinstance(event, Change) and event.channel == "code"))


def read(roots: Iterable[Path], warn: reader.Warn) -> list[RunLog]:
    """Those in these log folders, or in these runs' own folders, by their last event."""
    found = [
        read_one(run, path.name.removesuffix(layout.EVENTS), warn)
        for root in roots
        for run in layout.runs(root)
        for path in run.event_journals()
    ]
    return sorted((log for log in found if log.events), key=lambda log: log.events[-1].at)


def read_one(run: RunFolder, writer: str, warn: reader.Warn) -> RunLog:
    events: dict[object, RunEvent] = {}
    for place, line in reader.lines(run.events(writer), warn):
        try:
            if kind := _KINDS.get(line["event"]):  # a later release may have added one
                event = records.load(kind, line, at=codec.load_time(line["at"]))
                # A merge may have doubled a line.
                events[event.key if isinstance(event, Note) else repr(event)] = event
        except reader.DAMAGE:
            warn(f"{place}: skipped a damaged line.")
    return RunLog(run, writer, sorted(events.values(), key=lambda event: event.at))
