"""What a report says, whatever its format."""

import contextlib
import functools
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._agents.blockers import files, records
from .._core.errors import HitlError
from .._core.times import wall
from .._core.words import say
from .._log.reader import Entry
from .._review import telling


@dataclass(frozen=True)
class Report:
    language: str
    title: str
    entries: Sequence[Entry]
    about: list[str]
    counts: list[str]
    blockers: list[tuple[str, Entry]]  # each with why it is open
    paths: list[tuple[str, Path]]
    command: str

    def say(self, key: str) -> str:
        return say(self.language, key)


def gather(entries: Sequence[Entry], artifacts: Sequence[Path], language: str) -> Report:
    """`entries` are one run's, and there is at least one."""
    words = functools.partial(say, language)
    first, folder = entries[0].state.question, entries[0].run.path.absolute()
    last = max(
        e.state.decision.at if e.state.decision else e.state.question.asked_at for e in entries
    )
    origins = dict.fromkeys(
        words("report_origin", source=o.source or words("report_script"), host=o.host)
        for o in (e.state.question.origin for e in entries)
    )
    counts = Counter(_decided_by(entry, language) for entry in entries)
    counts[words("report_unreviewed")] = sum(entry.state.awaits_review for entry in entries)
    counts[words("report_overturned")] = sum(standing(e)[0] == "overturned" for e in entries)
    kept = [("context", folder / "context"), ("report_inbox", entries[0].run.inbox)]
    kept += [
        ("report_blocker_file", folder.parent.parent / name)
        for name in (files.REQUEST, files.LEDGER)
    ]
    paths = [("report_log", folder), *((key, path) for key, path in kept if path.exists())]
    paths += [
        ("report_artifact" if p.exists() else "report_missing", p.absolute()) for p in artifacts
    ]
    command = first.origin.command or words("report_command")
    return Report(
        language,
        words("report_title", run=first.run),
        entries,
        [", ".join(origins), words("report_span", start=wall(first.asked_at), end=wall(last))],
        [words("report_count", count=n, what=what) for what, n in counts.items() if n],
        _open_blockers(entries, language),
        [(words(key), path) for key, path in paths],
        f"HITL_REPLAY={shlex.quote(str(folder))} {command}",
    )


def standing(entry: Entry) -> tuple[str, str, str]:
    """Its status today, the label that an overturn struck out, and the label that stands."""
    decision, review = entry.state.decision, entry.state.review
    label = decision.answer.label if decision and decision.answer else ""
    if review and review.answer and review.verdict == "overturned":
        return "overturned", label, review.answer.label
    return telling.status(entry), "", label


def _decided_by(entry: Entry, language: str) -> str:
    if entry.state.decision and (by := entry.state.decision.decided_by):
        return say(language, f"report_by_{by}")
    return say(language, f"status_{entry.status}").lower()


def _open_blockers(entries: Sequence[Entry], language: str) -> list[tuple[str, Entry]]:
    """Deferred blockers, and questions that hold up the work and were not answered later."""
    deferred: set[str] = set()
    with contextlib.suppress(HitlError, OSError):  # a broken ledger is not the log's fault
        if ledger := records.ledger_beside(entries[0]):
            deferred = records.deferred_ids(ledger)
    found = []
    for entry in {entry.state.question.key: entry for entry in entries}.values():
        if entry.state.question.id in deferred:
            found.append((say(language, "report_deferred"), entry))
        elif entry.status in ("blocked", "pending", "abandoned"):
            found.append((say(language, f"status_{entry.status}").lower(), entry))
    return found
