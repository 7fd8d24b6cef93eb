"""Reads the log for a review, and writes verdicts to it. It needs no kernel."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .._asking.channels import Channels
from .._asking.environment import Environment
from .._asking.run import Run
from .._channels.inbox.file import InboxFile
from .._core.errors import HitlError, UsageError, suggest
from .._core.model import Outcome, Reply, Resolution, State
from .._core.protocols import Archive
from .._core.words import channel_name
from .._log import answering, layout, reader
from .._log.index import Index
from .._log.reader import Entry
from . import runs

_CARD_LASTS = 14 * 86400  # seconds for which a chat's message can still be read and edited
_CHAT_TIMEOUT = 8.0  # seconds; the review then goes on without that chat


class Reviewer:
    def __init__(
        self, env: Environment, channels: Channels, run: Run, roots: Sequence[Path]
    ) -> None:
        self._env, self._channels, self._run, self._roots = env, channels, run, roots
        self._settings = env.settings()
        self._redact = env.redactor(self._settings)
        self.language = self._settings.language

    def _take_in_late_replies(self, entries: Iterable[Entry]) -> bool:
        """Those that were typed when no process was listening. Whether there may have been any."""
        unsettled = (each for each in entries if each.state.awaits_review or each.abandoned)
        if unheard := {entry.id: entry for entry in unsettled if not self._is_ours(entry)}:
            self._from_inboxes(unheard)
            self._with_archives(unheard.values(), lambda each: self._from_archive(each, unheard))
        return bool(unheard)

    def _read(self, run: str | None, everything: bool) -> tuple[list[Entry], list[runs.Record]]:
        """Only the entries of the runs that may be shown."""
        index, records = runs.read(self._roots, run, self._env.warn)
        outlines = [outline for record in records for outline in record.outlines]
        latest = max((outline.last for outline in outlines), default=None)
        shown = (o for o in outlines if everything or o.needs_a_look or o.last == latest)
        return index.entries({outline.run for outline in shown}), records

    def overview(
        self, run: str | None = None, *, everything: bool = False
    ) -> tuple[list[Entry], list[runs.Shown]]:
        """The decisions and the runs that a review shows, of the whole log or of one run."""
        entries, records = self._read(run, everything)
        if self._take_in_late_replies(entries):
            entries, records = self._read(run, everything)
        entries = timeline(reader.one_for_each_series(entries), everything=everything)
        return entries, runs.for_review(records, entries, time.time(), everything=everything)

    def one(self, question_id: str) -> Entry:
        """After taking in any late reply to it."""
        Index(self._roots, self._env.warn)  # for its warnings: a damaged line may be about this one
        entry = self.find(question_id)
        return self.find(question_id) if self._take_in_late_replies([entry]) else entry

    def find(self, question_id: str) -> Entry:
        name = question_id.strip().lower()
        for run in filter(None, (layout.locate(name, root) for root in self._roots)):
            if entry := reader.find(run, name, self._env.warn):
                return entry
        entries = reader.entries(self._roots, self._env.warn)
        known = [entry.state.question.id for entry in entries if entry.state.wants_a_look]
        advice = suggest(name, known) if known else "None awaits review there."
        raise UsageError(f"No decision in {self._roots[0]} has the id {question_id!r}. {advice}")

    def judge(self, reply: Reply) -> Entry:
        """Confirm (the action "default") or overturn. It adds a record, and undoes nothing."""
        return self._judge([self.find(reply.question_id)], reply)[0]

    def confirm(self, ids: Sequence[str], channel: str, note: str | None) -> list[Entry]:
        """All of them, or none if one has no decision to confirm."""
        # One reading of the log serves many.
        known = {e.id: e for e in reader.entries(self._roots, self._env.warn)} if ids[1:] else {}
        entries = [known.get(name) or self.find(name) for name in dict.fromkeys(ids)]
        for entry in entries:
            answering.check_reviewable(entry)
        return self._judge(entries, Reply("", channel, "default", reasoning=note))

    def _judge(self, entries: list[Entry], reply: Reply) -> list[Entry]:
        judged = []
        for entry in entries:
            reply = replace(reply, question_id=entry.id, responder=self._env.user)
            state = answering.review(entry, reply, time.time(), self._redact)
            judged.append(replace(entry, state=state))
        for entry in {entry.run: entry for entry in judged}.values():
            self._update_ledger(entry)
        others = [entry for entry in judged if not self._is_ours(entry)]
        if (desk := self._run.started_desk) is not None and len(others) < len(judged):
            desk.read_mail()  # so that `corrections()` on the next line has it

        def redraw(archive: Archive) -> None:
            for entry in others:
                archive.redraw(_for_card(entry))

        self._with_archives(others, redraw)
        return judged

    def _update_ledger(self, entry: Entry) -> None:
        """Pipelines read blockers' decisions from a file of their own."""
        from .._agents.blockers import records

        try:
            if ledger := records.ledger_beside(entry):
                records.take_in_reviews(self._run, ledger)
        except (HitlError, OSError) as error:
            self._env.warn(f"The review is logged, but not in hitl_decisions.yaml: {error}")

    def _is_ours(self, entry: Entry) -> bool:
        desk = self._run.started_desk
        return desk is not None and layout.writer_of(entry.state.question.id) == desk.store.writer

    def _from_inboxes(self, unheard: dict[str, Entry]) -> None:
        for run in {entry.run for entry in unheard.values()}:
            inbox = InboxFile(run.inbox, functools.partial(layout.is_writer, run.path.parent))
            with contextlib.suppress(OSError):
                inbox.refresh()
            for line in inbox.answers:
                if line.question_id in unheard:
                    self._deliver(unheard, line.reply(line.question_id))

    def _from_archive(self, archive: Archive, unheard: dict[str, Entry]) -> None:
        for reply in archive.left_replies(list(unheard)):
            self._deliver(unheard, reply)
        for name, before in unheard.items():
            if (entry := self.find(name)).state.review or before.abandoned:
                archive.redraw(_for_card(entry))

    def _deliver(self, unheard: dict[str, Entry], reply: Reply) -> None:
        entry = unheard[reply.question_id]
        if reply.id in entry.state.seen or reply.action not in ("answer", "default"):
            return
        with contextlib.suppress(OSError):  # a read-only log can still be shown
            outcome = answering.deliver(entry.run, reply, time.time(), self._redact)
            place = channel_name("en", reply.channel)
            if isinstance(outcome, Outcome) and outcome.kind == "reviewed":
                self._env.say(f"A reply to {reply.question_id} in {place}: {outcome.message}")
            elif isinstance(outcome, Outcome) and outcome.kind == "invalid":
                self._env.warn(f"A reply to {reply.question_id} in {place} fits no option.")

    def _with_archives(self, entries: Iterable[Entry], use: Callable[[Archive], None]) -> None:
        """Call `use` for each chat that these questions were recently sent to."""
        deliveries = (delivery for entry in entries for delivery in entry.state.deliveries)
        oldest = time.time() - _CARD_LASTS
        reached = {d.channel for d in deliveries if d.at > oldest and not d.error}
        for channel in self._channels.remote(self._settings) if reached else ():
            if channel.name in reached and (archive := channel.archive()):
                name = channel_name("en", channel.name)
                work = threading.Thread(target=self._use, args=(archive, name, use), daemon=True)
                work.start()
                work.join(_CHAT_TIMEOUT)
                if work.is_alive():
                    self._env.warn(f"{name} is not responding, so late replies may be missing.")

    def _use(self, archive: Archive, name: str, use: Callable[[Archive], None]) -> None:
        try:
            with contextlib.closing(archive):
                use(archive)
        except Exception as error:
            self._env.warn(f"{name} could not be reached, so late replies may be missing: {error}")


def timeline(entries: Sequence[Entry], *, everything: bool = False) -> list[Entry]:
    """What a review shows: all that awaits one, blocks first, and then other decisions.

    Without `everything`, those are from the same runs and the latest, and leave out minor ones.
    """
    awaiting = [entry for entry in entries if entry.state.wants_a_look]
    others = [entry for entry in entries if not entry.state.wants_a_look]
    if not everything:
        runs = {entry.state.question.run for entry in [*awaiting, *entries[-1:]]}
        others = [e for e in others if e.state.question.run in runs and not _is_minor(e)]
    return sorted(awaiting, key=lambda entry: entry.status != "blocked") + others


def _is_minor(entry: Entry) -> bool:
    proceeded = entry.status == "provisional" and entry.state.question.fallback == "proceed"
    return proceeded and not entry.state.review


def _for_card(entry: Entry) -> State:
    """An abandoned question has no decision, and is drawn as cancelled."""
    state = reader.with_context(entry).state
    return replace(state, decision=state.decision or Resolution("cancelled", time.time()))
