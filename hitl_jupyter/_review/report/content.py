"""What a report says, whatever its format."""

import contextlib
import functools
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..._agents.blockers import files, records
from ..._core.errors import HitlError
from ..._core.model import Question
from ..._core.times import wall
from ..._core.words import say
from ..._log.reader import Entry, one_for_each_series
from ..description import Description
from ..lineage.dependents import History
from ..run_description import RunDescription
from ..runs import Record, Shown

_MOST = 50  # of each kind of event


class Report:
    def __init__(self, record: Record, artifacts: Sequence[Path], language: str) -> None:
        self._record, self._artifacts, self.language = record, artifacts, language
        self.entries = entries = one_for_each_series(record.entries)
        self.say, history = functools.partial(say, language), History()
        self.decisions = [Description(entry, language, history) for entry in entries]
        # It gets passed on, and the details of an ending may hold the user's data.
        told = RunDescription(Shown(record), language, _MOST, details=False)
        self.run = told if record.logs else None
        self._folder = record.folder.path.absolute()
        self.title = self.say("report_title", run=record.id)
        commands = [start.command for start in record.starts]
        commands += [entry.state.question.origin.command for entry in entries[:1]]
        self._command = next(filter(None, commands), "")
        self.replay = f"HITL_REPLAY={shlex.quote(str(self._folder))} "
        self.command = self.replay + (self._command or self.say("report_command"))

    def about(self) -> str:
        """Its name, where it ran, and when."""
        record, states = self._record, [entry.state for entry in self.entries]
        origins = dict.fromkeys(
            self.say("report_origin", source=o.source or self.say("report_script"), host=o.host)
            for o in (state.question.origin for state in states)
        )
        places = origins or dict.fromkeys(start.host for start in record.starts if start.host)
        times = [event.at for log in record.logs for event in log.events]
        times += [s.question.asked_at for s in states] + [
            s.decision.at for s in states if s.decision
        ]
        span = self.say("report_span", start=wall(min(times)), end=wall(max(times)))
        return " · ".join(filter(None, [record.name, ", ".join(places), span]))

    def origins(self) -> list[tuple[str, str]]:
        """What it started from. A job that was restarted may have several commits."""
        commits = dict.fromkeys(start.commit for start in self._record.starts)
        found = [("report_started_by", self._command), *(("report_commit", c) for c in commits)]
        return [(self.say(key), value) for key, value in found if value]

    def counts(self) -> list[str]:
        counts = Counter(map(self._decided_by, self.entries))
        counts[self.say("report_unreviewed")] = sum(e.state.awaits_review for e in self.entries)
        overturned = sum(decision.status == "overturned" for decision in self.decisions)
        counts[self.say("report_overturned")] = overturned
        return [self.say("report_count", count=n, what=what) for what, n in counts.items() if n]

    def blockers(self) -> Iterator[tuple[str, Question]]:
        """What was deferred, or holds up the work and was not answered later, each with why."""
        deferred: set[str] = set()
        with contextlib.suppress(HitlError, OSError):  # a broken ledger must not stop the report
            if self.entries and (ledger := records.ledger_beside(self.entries[0])):
                deferred = records.deferred_ids(ledger)
        for entry in {entry.state.question.key: entry for entry in self.entries}.values():
            if entry.state.question.id in deferred:
                yield self.say("report_deferred"), entry.state.question
            elif entry.status in ("blocked", "pending", "abandoned"):
                yield self.say(f"status_{entry.status}").lower(), entry.state.question

    def paths(self) -> Iterator[tuple[str, Path]]:
        """The run's files, each with what it is."""
        project, inbox = self._folder.parent.parent, self._record.folder.inbox
        optional = [("context", self._folder / "context"), ("report_inbox", inbox)]
        optional += [("report_blocker_file", project / n) for n in (files.REQUEST, files.LEDGER)]
        yield self.say("report_log"), self._folder
        yield from ((self.say(key), path) for key, path in optional if path.exists())
        for path in self._artifacts:
            key = "report_artifact" if path.exists() else "report_missing"
            yield self.say(key), path.absolute()

    def _decided_by(self, entry: Entry) -> str:
        by = entry.state.decision and entry.state.decision.decided_by
        return self.say(f"report_by_{by}") if by else self.say(f"status_{entry.status}").lower()
