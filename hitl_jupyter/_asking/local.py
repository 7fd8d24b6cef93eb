"""A question that this process asks itself: its terms, its past, and where it may go."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace

from .._core import daytime, judge, lifecycle, policy
from .._core.errors import HitlError, UsageError
from .._core.model import Answer, Question, Resolution, State
from .._core.redaction import MARK
from .._core.times import span, wall
from .._core.words import say
from .._desk.ticket import Ticket
from .._log import memory
from .._util import waits
from .asked import AskedQuestion
from .channels import Channels
from .cluster import job
from .cluster.collective import SharedQuestion
from .context import attach
from .environment import Environment
from .front import Front
from .request import Request
from .run import Run


class LocalQuestion(AskedQuestion):
    def __init__(
        self,
        env: Environment,
        front: Front,
        channels: Channels,
        run: Run,
        send_notice: Callable[[str], object],
        request: Request,
        context: object,
    ) -> None:
        super().__init__(env, front, run, request)
        self._channels, self._send_notice = channels, send_notice
        self._settings = settings = env.settings()
        self._redact = redact = env.redactor(settings)
        self._replay = None if request.secret else run.replay(settings)
        limit = request.max_provisional
        self._limit = settings.max_provisional if limit is None else limit
        if request.approvers:
            self._check_approvers()
        self._desk = run.desk(settings)
        self._store = run.job_store(settings) if request.collective else self._desk.store
        question = self._with_same(self._question(context))
        self._shared = self._join_ranks(question) if request.collective else None
        state = self._first_state(self._shared.question if self._shared else question, redact)
        state = replace(state, latest=job.latest_deadline(self._desk.clock.now()))
        self.folder = self._store.folder
        self._unasked = self._decide_without_asking(state)
        self.counts = self._unasked is None
        self.ticket = Ticket(state, [], functools.partial(front.away, settings.idle_after))
        self.ticket.store = self._store if request.collective else None

    def record_default_used(self) -> None:
        self._desk.tell(self.ticket.id, lifecycle.Used())
        self._desk.flush()  # before the code gets it, or a kill would hide it from the review

    def record_action(self, backup: str | None, not_run: str | None) -> None:
        self._desk.tell(self.ticket.id, lifecycle.Acted(backup, not_run))
        self._wait_until_shown(1.0)

    def _send(self) -> None:
        if self._shared is None or self._shared.leads:
            self._lead(self.ticket.state)
        else:
            if (earlier := self._shared.inherited) and earlier.answer:
                key, when = self._shared.question.key, wall(earlier.at)
                self._env.say(f"{key!r} keeps the answer that this job got at {when}.")
            self._shared.follow(self.ticket, self._lead)

    def _withdraw(self, reason: str) -> None:
        if self._shared is None or self._shared.leads:
            self._desk.cancel(self.ticket, reason)
        else:
            self._shared.cancel(Resolution("cancelled", self._desk.clock.now(), reasoning=reason))

    def _wait_until_shown(self, timeout: float) -> None:
        self._desk.flush(self.ticket.channels[:1], timeout)

    def _lead(self, state: State) -> None:
        """Log it and show it. For a collective question, only the leading rank does."""
        ticket, asking = self.ticket, self._unasked is None
        if state.resumed and state.deadline is not None:  # it may have been given more time
            wait = state.deadline - state.question.asked_at
            state = replace(state, question=replace(state.question, wait=wait))
        ticket.channels = [self._front.channel()]
        closes_card = bool((series := state.question.series) and series.is_end and series.on_phone)
        if closes_card:
            ticket.channels += self._channels.remote(self._settings)
        elif asking:
            others = self._channels.for_question(self._settings, state.question, self._store)
            ticket.channels += others
        ticket.state = self._with_channels(state)
        if closes_card:
            ticket.state, ticket.admitted = replace(ticket.state, escalated="series"), True
        self._desk.post(ticket)
        self.folder = self._store.folder  # posting may have moved the log to the spare folder
        self._run.on_asked(state.question, self._desk.store)
        self._run.events.note_commit()
        self._watcher.on_state = functools.partial(self._run.on_state, self._settings, self.folder)
        self._watcher.on_state(ticket.state)
        self._front.present(ticket.state, asking=asking)
        if self._unasked is not None:
            self._desk.settle(ticket, self._unasked)
            waits.result(ticket.decided)
        elif self._request.blocking and not self._shared and (warning := job.lone_rank_warning()):
            self._env.warn(warning)
        self._desk.begin(ticket)
        if asking and self._limit is None:
            self._tell_of_streak(state.question)

    def _tell_of_streak(self, question: Question) -> None:
        with self._run.lock:
            if not self._run.streaks.is_news(question.key):
                return
        prefix = policy.prefix(question.key)[:80]
        text = say(question.language, "long_streak", count=policy.LONG_STREAK, prefix=prefix)
        self._env.say(text)
        self._send_notice(text)

    def _join_ranks(self, question: Question) -> SharedQuestion:
        with self._run.lock:
            self._run.occurrences[question.key] += 1
            occurrence = self._run.occurrences[question.key]
        try:
            start = job.start(is_named=bool(self._settings.run))
            return SharedQuestion(self._store, question, occurrence, start)
        except OSError as error:
            raise HitlError(f"The ranks' shared log folder cannot be written: {error}") from None

    def _check_approvers(self) -> None:
        lists = (channel.known_people() for channel in self._channels.remote(self._settings))
        if (allowed := next((each for each in lists if each is not None), None)) is None:
            raise UsageError(
                "approvers= needs a chat that proves who replies, and none is set up or, for a "
                "relay, running. Run: hitl setup"
            )
        for name in self._request.approvers:
            if name not in allowed:
                listed = ", ".join(allowed) or "nobody"
                raise UsageError(
                    f"The approver {name!r} is not on the allowlist, which has {listed}."
                )

    def _question(self, context: object) -> Question:
        request, settings, store = self._request, self._settings, self._store
        blank = Question("", store.run, "", "", 0.0)
        blank = replace(blank, language=settings.language, origin=self._env.origin(self._cell_run))
        question = attach(request.question(blank, self._redact), request, context, self._redact)
        # Only now, since drawing the figures may have taken a while.
        question = replace(question, id=store.new_id(), asked_at=self._desk.asking_time())
        declared = question.default is not None
        if not (self._replay or request.secret or request.series):
            self._desk.flush()
            question = self._with_memory(question, memory.recall(store.root, question))
        with self._run.lock:
            streak = self._run.streaks.provisional(question.key)
        question = policy.with_terms(
            question,
            timeout=daytime.wait_from(request.timeout, question.asked_at),
            fallback=request.fallback,
            has_default=declared,
            marked_irreversible=request.reversible is False,
            too_many_provisional=self._limit is not None and streak >= self._limit,
            headless=self._front.is_headless(),
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )
        return self._within_job(question)

    def _with_same(self, question: Question) -> Question:
        """Offer the last answer under this key for the rest of the run, if it is a harmless one."""
        if self._run.standing.holds(question.key):
            self._desk.read_mail()  # it may just have been taken back
        with self._run.lock:
            self._earlier = earlier = None if self._replay else self._run.standing.before(question)
        same = earlier and self._among_options(question, earlier.answer)
        return replace(question, same=same) if same and question.may_inherit(same) else question

    def _within_job(self, question: Question) -> Question:
        latest = job.latest_deadline(question.asked_at)
        longest = math.inf if latest is None else latest - question.asked_at
        if (math.inf if question.wait is None else question.wait) <= longest:
            return question
        note = say(question.language, "job_ends", length=span(longest, question.language))
        return replace(question, wait=longest, note=" ".join(filter(None, [question.note, note])))

    def _with_memory(self, question: Question, past: memory.Memory) -> Question:
        language = question.language
        # A correction of this very question comes first. One of another is only mentioned.
        ranked = sorted(past.corrections, key=lambda correction: correction.serves(question))
        for correction in ranked[-1:]:
            review, when = correction.review, wall(correction.review.at)
            if not (review.answer and (answer := self._among_options(question, review.answer))):
                break
            inherits = question.default is None or question.may_inherit(answer)
            if not (inherits and correction.serves(question)):
                words = {"label": answer.label, "time": when, "text": correction.asked.text[:80]}
                return replace(question, note=say(language, "once_corrected", **words))
            why = f"{say(language, 'why_corrected', time=when)} {review.note or ''}".strip()
            return replace(question, default=answer, why=why, correction_of=correction.id)
        if past.previous is None or past.previous.answer is None or past.text != question.text:
            return question
        key = "previous_provisional" if past.previous.status == "provisional" else "previous"
        note = say(language, key, label=past.previous.answer.label, time=wall(past.previous.at))
        return replace(question, note=note)

    def _among_options(self, question: Question, earlier: Answer) -> Answer | None:
        """An earlier answer as an answer to this question, whose options may have changed."""
        if earlier.text is not None:
            fits = question.takes_text and not question.multiple and MARK not in earlier.text
            try:
                state = self._first_state(question, self._redact)
                return judge.typed(state, earlier.text) if fits else None
            except judge.NotAnAnswer:
                return None
        if (free := question.free_default) and not earlier.picks and free.value == earlier.value:
            return free
        if question.multiple != isinstance(earlier.value, list) and len(earlier.picks) != 1:
            return None
        wanted = earlier.value if question.multiple else [earlier.value]
        values = [choice.value for choice in question.choices]
        if not isinstance(wanted, list) or any(values.count(value) != 1 for value in wanted):
            return None
        return question.pick(*sorted(map(values.index, wanted)))

    def _decide_without_asking(self, state: State) -> Resolution | None:
        question = state.question
        if (settled := self._request.settled) is not None:
            return replace(settled, at=question.asked_at)
        earlier_run = self._replay or (
            None if question.secret else self._run.resume(self._settings)
        )
        if earlier_run and (replayed := earlier_run.decide(state)):
            return replayed
        if question.same and self._earlier and self._earlier.stands:
            reasoning = f"The same as {self._earlier.id}, for the rest of this run."
            return Resolution(
                "replayed", question.asked_at, question.same, "repeat", reasoning=reasoning
            )
        with self._run.lock:
            if not self._run.streaks.is_blocked(question.key, self._cell_run):
                return None
        self._on_block = None  # it ran at the first block
        prefix = policy.prefix(question.key)
        reasoning = f"Not asked, since {prefix!r} is already blocked in this cell or script."
        return Resolution("blocked", question.asked_at, reasoning=reasoning)

    def _with_channels(self, state: State) -> State:
        run, channels = self._run, self.ticket.channels
        remote = tuple(channel.name for channel in channels if channel.role == "remote")
        first_use = self.counts and not (remote or self._settings.transport or run.told_of_setup)
        run.told_of_setup |= first_use
        local = tuple(channel.name for channel in channels if channel.role == "local")
        escalated = "resumed" if state.resumed and state.deliveries and remote else None
        return replace(state, local=local, remote=remote, first_use=first_use, escalated=escalated)
