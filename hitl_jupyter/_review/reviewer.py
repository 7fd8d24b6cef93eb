"""Reads the log for a review, and writes verdicts to it. It needs no kernel."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from .. import _wiring
from .._channels.inbox.file import InboxFile, reply_id
from .._core.errors import HitlError, UsageError, suggest
from .._core.model import Decision, Outcome, Reply, State
from .._core.protocols import Archive, HasArchive
from .._core.words import channel_name
from .._log import answering, layout, reader
from .._log.reader import Entry

_CARD_LASTS = 14 * 86400
_PATIENCE = 8.0  # for a chat service; the review goes on without it


class Reviewer:
    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = roots
        self._runtime = runtime = _wiring.current()
        self._settings = runtime.settings()
        self._redact = runtime.redactor(self._settings)
        self.language = self._settings.language

    def entries(self) -> list[Entry]:
        """The log, once the replies that were typed while nobody listened are in it."""
        entries = reader.entries(self._roots, self._runtime.warn)
        unheard = {
            entry.state.question.id: entry
            for entry in entries
            if (entry.state.awaits_review or entry.abandoned) and not self._is_ours(entry)
        }
        if not unheard:
            return entries
        self._from_inboxes(unheard)
        self._with_archives(list(unheard.values()), lambda archive: self._from(archive, unheard))
        return reader.entries(self._roots, self._runtime.warn)

    def find(self, question_id: str) -> Entry:
        name = question_id.strip().lower()
        for run in filter(None, (layout.locate(name, root) for root in self._roots)):
            if entry := reader.find(run, name, self._runtime.warn):
                return entry
        entries = reader.entries(self._roots, self._runtime.warn)
        known = [entry.state.question.id for entry in entries if entry.state.wants_a_look]
        advice = suggest(name, known) if known else "None awaits review there."
        raise UsageError(f"No decision in {self._roots[0]} has the id {question_id!r}. {advice}")

    def judge(self, reply: Reply) -> Entry:
        """Confirm (the action "default") or overturn. It adds a record, and undoes nothing."""
        entry = self.find(reply.question_id)
        reply = replace(reply, responder=_wiring.user())
        entry = replace(entry, state=answering.review(entry, reply, time.time(), self._redact))
        self._update_ledger(entry)
        desk = self._runtime.started_desk
        if desk is not None and self._is_ours(entry):
            desk.read_mail()  # so that `corrections()` on the next line has it
        else:
            self._with_archives([entry], lambda archive: archive.redraw(_for_card(entry)))
        return entry

    def _update_ledger(self, entry: Entry) -> None:
        """Pipelines read blockers' decisions from a file of their own."""
        from .._agents.blockers import records

        try:
            if ledger := records.ledger_beside(entry):
                records.take_in_reviews(ledger)
        except (HitlError, OSError) as error:
            self._runtime.warn(f"The review is logged, but not in hitl_decisions.yaml: {error}")

    def _is_ours(self, entry: Entry) -> bool:
        desk = self._runtime.started_desk
        return desk is not None and layout.writer_of(entry.state.question.id) == desk.store.writer

    def _from_inboxes(self, unheard: dict[str, Entry]) -> None:
        for run in {entry.run for entry in unheard.values()}:
            inbox = InboxFile(run.inbox, functools.partial(layout.is_writer, run.path.parent))
            with contextlib.suppress(OSError):
                inbox.refresh()
            for line in inbox.answers:
                if line.question_id in unheard:
                    self._hand_in(unheard, line.reply(line.question_id, reply_id(line)))

    def _from(self, archive: Archive, unheard: dict[str, Entry]) -> None:
        for reply in archive.left_replies(list(unheard)):
            self._hand_in(unheard, reply)
        for name, before in unheard.items():
            if (entry := self.find(name)).state.review or before.abandoned:
                archive.redraw(_for_card(entry))

    def _hand_in(self, unheard: dict[str, Entry], reply: Reply) -> None:
        entry = unheard[reply.question_id]
        if reply.id in entry.state.seen or reply.action not in ("answer", "default"):
            return
        with contextlib.suppress(OSError):  # a log that can only be read can still be shown
            outcome = answering.deliver(entry.run, reply, time.time(), self._redact)
            place = channel_name("en", reply.channel)
            if isinstance(outcome, Outcome) and outcome.kind == "reviewed":
                self._runtime.say(f"A reply to {reply.question_id} in {place}: {outcome.message}")
            elif isinstance(outcome, Outcome) and outcome.kind == "invalid":
                self._runtime.warn(f"A reply to {reply.question_id} in {place} fits no option.")

    def _with_archives(self, entries: list[Entry], use: Callable[[Archive], None]) -> None:
        recent = (
            d for e in entries for d in e.state.deliveries if d.at > time.time() - _CARD_LASTS
        )
        reached = {delivery.channel for delivery in recent if not delivery.error}
        if not reached:
            return
        for channel in self._runtime.remote_channels(self._settings):
            if channel.name in reached and isinstance(channel, HasArchive):
                name = channel_name("en", channel.name)
                work = threading.Thread(target=self._use, args=(channel, name, use), daemon=True)
                work.start()
                work.join(_PATIENCE)
                if work.is_alive():
                    self._runtime.warn(f"{name} is not responding, so late replies may be missing.")

    def _use(self, channel: HasArchive, name: str, use: Callable[[Archive], None]) -> None:
        try:
            with contextlib.closing(channel.archive()) as archive:
                use(archive)
        except Exception as error:
            self._runtime.warn(
                f"{name} could not be reached, so late replies may be missing: {error}"
            )


def _for_card(entry: Entry) -> State:
    state = reader.with_context(entry).state
    return replace(state, decision=state.decision or Decision("cancelled", time.time()))
