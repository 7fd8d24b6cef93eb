"""Makes a request into a ticket for the desk: its terms, its past, and where it may go."""

from __future__ import annotations

import functools
from dataclasses import replace

from . import _context, _script
from ._core import lifecycle, policy
from ._core.model import Answer, Decision, Question, State
from ._core.times import wall
from ._core.words import say
from ._desk.ticket import Ticket
from ._log import memory
from ._request import Request
from ._wiring import Runtime


class Asking:
    def __init__(self, runtime: Runtime, request: Request, context: object) -> None:
        self._runtime, self._request = runtime, request
        self._settings = settings = runtime.settings()
        self._redact = redact = runtime.redactor(settings)
        self._replay = None if request.secret else runtime.replay(settings)
        blocks = _context.snapshot(context, redact)
        self.desk = runtime.desk(settings)
        self.cell_run = runtime.front.cell_run()
        question = replace(self._question(), context=blocks)
        state = State(
            question,
            lifecycle.deadline_of(question),
            parse=lambda text: redact.data(request.parse(text)),
            redact=redact,
        )
        self.is_repeat = False
        self.foregone = self._foregone(state)  # the decision, if it needs nobody
        self.ticket = self._ticket(state)

    def _question(self) -> Question:
        runtime, request, settings = self._runtime, self._request, self._settings
        store = self.desk.store
        blank = Question(store.new_id(), store.run, "", "", self.desk.asking_time())
        blank = replace(blank, language=settings.language, origin=runtime.origin())
        question = request.question(blank, self._redact)
        declared = question.default is not None
        if not (_script.active or self._replay or request.secret):
            self.desk.flush()
            question = self._with_memory(question, memory.recall(store.root, question.key))
        limit = request.max_provisional
        with runtime.lock:
            streak = runtime.streaks.provisional(question.key)
        return policy.with_terms(
            question,
            timeout=request.timeout,
            fallback=request.fallback,
            has_default=declared,
            marked_irreversible=request.reversible is False,
            too_many_provisional=streak >= (settings.max_provisional if limit is None else limit),
            headless=runtime.front.is_headless(),
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )

    def _with_memory(self, question: Question, past: memory.Memory) -> Question:
        language, review = question.language, past.correction
        if review and review.answer and (answer := self._on_offer(question, review.answer)):
            why = say(language, "why_corrected", time=wall(review.at))
            return replace(question, default=answer, why=f"{why} {review.note or ''}".strip())
        if past.previous is None or past.previous.answer is None:
            return question
        key = "previous" if past.previous.decided_by == "human" else "previous_provisional"
        note = say(language, key, label=past.previous.answer.label, time=wall(past.previous.at))
        return replace(question, previous=note)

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

    def _foregone(self, state: State) -> Decision | None:
        question = state.question
        if scripted := _script.decide(state, self._request):
            return scripted
        if self._replay and (replayed := self._replay.decide(state)):
            return replayed
        with self._runtime.lock:
            self.is_repeat = self._runtime.streaks.is_blocked(question.key, self.cell_run)
        if not self.is_repeat:
            return None
        prefix = policy.prefix(question.key)
        reasoning = f"Not asked, since {prefix!r} is already blocked in this cell or script."
        return Decision("blocked", question.asked_at, reasoning=reasoning)

    def _ticket(self, state: State) -> Ticket:
        runtime, settings = self._runtime, self._settings
        asking = self.foregone is None
        channels = [runtime.front.channel()]
        channels += runtime.channels(settings, state.question) if asking else []
        remote = tuple(channel.name for channel in channels if channel.role == "remote")
        first_use = asking and not (remote or settings.transport or runtime.told_of_setup)
        runtime.told_of_setup |= first_use
        local = tuple(channel.name for channel in channels if channel.role == "local")
        state = replace(state, local=local, remote=remote, first_use=first_use)
        return Ticket(state, channels, functools.partial(runtime.away, settings.idle_after))
