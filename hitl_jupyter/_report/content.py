"""What a report says, whatever its format."""

import contextlib
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._agents.blockers import files, records
from .._core.errors import HitlError
from .._core.times import wall
from .._log.reader import Entry

_BY = {
    "human": "decided by a person",
    "default": "provisional, by default",
    "arena": "provisional, by the arena",
    "replay": "replayed",
    "script": "scripted",
}


@dataclass(frozen=True)
class Report:
    title: str
    entries: Sequence[Entry]
    about: list[str]
    counts: list[str]
    blockers: list[tuple[str, Entry]]  # each with why it is open
    paths: list[tuple[str, Path]]
    command: str


def gather(entries: Sequence[Entry], artifacts: Sequence[Path]) -> Report:
    """`entries` are one run's, and there is at least one."""
    first, folder = entries[0].state.question, entries[0].run.path.absolute()
    last = max(
        e.state.decision.at if e.state.decision else e.state.question.asked_at for e in entries
    )
    origins = dict.fromkeys(
        f"{o.source or 'a script'} on {o.host}" for o in (e.state.question.origin for e in entries)
    )
    counts = Counter(decided_by(entry) for entry in entries)
    unreviewed = sum(entry.state.awaits_review for entry in entries)
    overturned = sum(
        bool(e.state.review and e.state.review.verdict == "overturned") for e in entries
    )
    counts.update({"still to review": unreviewed, "overturned afterwards": overturned})
    kept = [("Context", folder / "context"), ("Inbox", entries[0].run.inbox)]
    kept += [
        ("Blocker file", folder.parent.parent / name) for name in (files.REQUEST, files.LEDGER)
    ]
    paths = [("Log", folder), *((name, path) for name, path in kept if path.exists())]
    paths += [("Artifact" if p.exists() else "Artifact (missing)", p.absolute()) for p in artifacts]
    return Report(
        f"Run {first.run}",
        entries,
        [", ".join(origins), f"{wall(first.asked_at)} to {wall(last)}"],
        [f"{count} {name}" for name, count in counts.items() if count],
        _open_blockers(entries),
        paths,
        f"HITL_REPLAY={shlex.quote(str(folder))} {first.origin.command or '<your command>'}",
    )


def decided_by(entry: Entry) -> str:
    decision = entry.state.decision
    return _BY.get((decision and decision.decided_by) or "", entry.status)


def _open_blockers(entries: Sequence[Entry]) -> list[tuple[str, Entry]]:
    """Deferred blockers, and questions that hold up the work and were not answered later."""
    deferred: set[str] = set()
    with contextlib.suppress(HitlError, OSError):  # a broken ledger is not the log's fault
        if ledger := records.ledger_beside(entries[0]):
            deferred = records.deferred_ids(ledger)
    found = []
    for entry in {entry.state.question.key: entry for entry in entries}.values():
        if entry.state.question.id in deferred:
            found.append(("blocked, deferred", entry))
        elif entry.status in ("blocked", "pending", "abandoned"):
            found.append((entry.status, entry))
    return found
