"""Makes a request into a ticket for the desk: its terms, its past, and where it may go."""

from __future__ import annotations

import functools
import math
from dataclasses import replace
from typing import TYPE_CHECKING

from . import _context, _notices
from ._cluster import job
from ._core import lifecycle, policy
from ._core.errors import HitlError
from ._core.model import Answer, Decision, Question, State
from ._core.times import span, wall
from ._core.words import say
from ._desk.ticket import Ticket
from ._log import memory
from ._log.layout import RunFolder
from ._request import Request
from ._wiring import Runtime

if TYPE_CHECKING:
    from ._cluster.collective import Seat


class Asking:
    def __init__(self, runtime: Runtime, request: Request, context: object) -> None:
        self._runtime, self._request = runtime, request
        self._settings = settings = runtime.settings()
        self._redact = redact = runtime.redactor(settings)
        self._replay = None if request.secret else runtime.replay(settings)
        limit = request.max_provisional
        self._limit = settings.max_provisional if limit is None else limit
        names = (name for option in request.options for name in (option.label, option.value))
        blocks = _context.snapshot(context, redact, names)
        self._desk = runtime.desk(settings)
        self._store = runtime.job_store(settings) if request.collective else self._desk.store
        self.cell_run = runtime.front.cell_run()
        question = replace(self._question(), context=blocks)
        self._seat = self._take_seat(question) if request.collective else None
        question = self._seat.question if self._seat else question
        state = State(
            question,
            lifecycle.deadline_of(question),
            parse=lambda text: redact.data(request.parse(text)),
            redact=redact,
            latest=job.latest_deadline(self._desk.clock.now()),
        )
        self.is_repeat = False
        self._foregone = self._decide_without_asking(state)
        self.counts = self._foregone is None  # towards its key's streak
        self.ticket = Ticket(state, [], functools.partial(runtime.away, settings.idle_after))
        self.ticket.store = self._store if request.collective else None

    @property
    def folder(self) -> RunFolder:
        return self._store.folder

    def open(self) -> None:
        if self._seat is None or self._seat.leads:
            self._lead(self.ticket.state)
        else:
            if (earlier := self._seat.inherited) and earlier.answer:
                key, when = self._seat.question.key, wall(earlier.at)
                self._runtime.say(f"{key!r} keeps the answer that this job got at {when}.")
            self._seat.follow(self.ticket, self._lead)

    def cancel(self, reason: str) -> None:
        if self._seat is None or self._seat.leads:
            self._desk.cancel(self.ticket, reason)
        else:
            self._seat.cancel(Decision("cancelled", self._desk.clock.now(), reasoning=reason))

    def use_default(self) -> None:
        """On disk before the code gets it, or a kill would hide it from the review."""
        self._desk.tell(self.ticket.id, lifecycle.Used())
        self._desk.flush()

    def acted(self, backup: str | None, not_run: str | None) -> None:
        self._desk.tell(self.ticket.id, lifecycle.Acted(backup, not_run))
        self.flush(1.0)

    def flush(self, timeout: float) -> None:
        """Wait until the front has shown how things stand."""
        self._desk.flush(self.ticket.channels[:1], timeout)

    def _lead(self, state: State) -> None:
        runtime, ticket, asking = self._runtime, self.ticket, self._foregone is None
        if state.resumed and state.deadline is not None:  # it may have been given more time
            wait = state.deadline - state.question.asked_at
            state = replace(state, question=replace(state.question, wait=wait))
        others = runtime.channels(self._settings, state.question, self._store) if asking else []
        ticket.channels = [runtime.front.channel(), *others]
        ticket.state = self._placed(state)
        self._desk.post(ticket)
        runtime.trace(state.question)
        runtime.front.present(ticket.state, asking=asking)
        if self._foregone is not None:
            self._desk.settle(ticket, self._foregone)
            ticket.decided.result()
        elif self._request.blocking and not self._seat and (warning := job.lone_rank_warning()):
            runtime.warn(warning)
        self._desk.begin(ticket)
        if asking and self._limit is None:
            self._tell_of_streak(state.question)

    def _tell_of_streak(self, question: Question) -> None:
        with self._runtime.lock:
            if not self._runtime.streaks.is_news(question.key):
                return
        prefix = policy.prefix(question.key)[:80]
        text = say(question.language, "long_streak", count=policy.LONG_STREAK, prefix=prefix)
        self._runtime.say(text)
        _notices.send(self._runtime, text, None, None, "info")

    def _take_seat(self, question: Question) -> Seat:
        from ._cluster.collective import Seat

        with self._runtime.lock:
            self._runtime.occurrences[question.key] += 1
            occurrence = self._runtime.occurrences[question.key]
        try:
            start = job.start(is_named=bool(self._settings.run))
            return Seat(self._store, question, occurrence, start)
        except OSError as error:
            raise HitlError(f"The ranks' shared log folder cannot be written: {error}") from None

    def _question(self) -> Question:
        runtime, request, settings, store = (
            self._runtime,
            self._request,
            self._settings,
            self._store,
        )
        blank = Question(store.new_id(), store.run, "", "", self._desk.asking_time())
        blank = replace(blank, language=settings.language, origin=runtime.origin())
        question = request.question(blank, self._redact)
        declared = question.default is not None
        if not (self._replay or request.secret):
            self._desk.flush()
            question = self._with_memory(question, memory.recall(store.root, question))
        with runtime.lock:
            streak = runtime.streaks.provisional(question.key)
        question = policy.with_terms(
            question,
            timeout=request.timeout,
            fallback=request.fallback,
            has_default=declared,
            marked_irreversible=request.reversible is False,
            too_many_provisional=self._limit is not None and streak >= self._limit,
            headless=runtime.front.is_headless(),
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )
        return self._within_job(question)

    def _within_job(self, question: Question) -> Question:
        latest = job.latest_deadline(question.asked_at)
        longest = math.inf if latest is None else latest - question.asked_at
        if (math.inf if question.wait is None else question.wait) <= longest:
            return question
        note = say(question.language, "job_ends", length=span(longest, question.language))
        return replace(question, wait=longest, note=" ".join(filter(None, [question.note, note])))

    def _with_memory(self, question: Question, past: memory.Memory) -> Question:
        language = question.language
        # The one that serves it, else the latest under its key, which is only mentioned.
        ranked = sorted(past.corrections, key=lambda correction: correction.serves(question))
        for correction in ranked[-1:]:
            review, when = correction.review, wall(correction.review.at)
            if not (review.answer and (answer := self._on_offer(question, review.answer))):
                break
            inherits = question.default is None or question.may_inherit(answer)
            if not (inherits and correction.serves(question)):
                words = {"label": answer.label, "time": when, "text": correction.asked.text[:80]}
                return replace(question, note=say(language, "once_corrected", **words))
            why = f"{say(language, 'why_corrected', time=when)} {review.note or ''}".strip()
            return replace(question, default=answer, why=why, correction_of=correction.id)
        if past.previous is None or past.previous.answer is None or past.text != question.text:
            return question
        key = "previous" if past.previous.decided_by == "human" else "previous_provisional"
        note = say(language, key, label=past.previous.answer.label, time=wall(past.previous.at))
        return replace(question, note=note)

    def _on_offer(self, question: Question, earlier: Answer) -> Answer | None:
        """An earlier answer as an answer to this question, whose options may have changed."""
        if earlier.text is not None:
            fits = question.takes_text and not question.multiple
            try:
                value = self._redact.data(self._request.parse(earlier.text)) if fits else None
            except ValueError:
                return None
            return Answer(value, earlier.text, (), earlier.text) if fits else None
        if question.multiple != isinstance(earlier.value, list) and len(earlier.picks) != 1:
            return None
        wanted = earlier.value if question.multiple else [earlier.value]
        values = [choice.value for choice in question.choices]
        if not isinstance(wanted, list) or any(values.count(value) != 1 for value in wanted):
            return None
        return question.pick(*sorted(map(values.index, wanted)))

    def _decide_without_asking(self, state: State) -> Decision | None:
        question = state.question
        if self._replay and (replayed := self._replay.decide(state)):
            return replayed
        with self._runtime.lock:
            self.is_repeat = self._runtime.streaks.is_blocked(question.key, self.cell_run)
        if not self.is_repeat:
            return None
        prefix = policy.prefix(question.key)
        reasoning = f"Not asked, since {prefix!r} is already blocked in this cell or script."
        return Decision("blocked", question.asked_at, reasoning=reasoning)

    def _placed(self, state: State) -> State:
        runtime, channels = self._runtime, self.ticket.channels
        remote = tuple(channel.name for channel in channels if channel.role == "remote")
        first_use = self.counts and not (
            remote or self._settings.transport or runtime.told_of_setup
        )
        runtime.told_of_setup |= first_use
        local = tuple(channel.name for channel in channels if channel.role == "local")
        escalated = "resumed" if state.resumed and state.deliveries and remote else None
        return replace(state, local=local, remote=remote, first_use=first_use, escalated=escalated)
