"""Asks a question, and holds it for the caller until it is settled."""

from __future__ import annotations

import contextlib
import functools
import threading
from concurrent.futures import TimeoutError as FutureTimeout
from dataclasses import replace
from typing import Any

from . import _context, _script, _wiring
from ._config import Settings
from ._core import lifecycle, policy
from ._core.errors import Cancelled, Unanswered
from ._core.model import Decision, Question, State
from ._core.redaction import Redactor
from ._desk.ticket import Ticket
from ._request import Request


class Pending:
    """A question that has been asked."""

    def __init__(self, request: Request, context: object) -> None:
        self._request = request
        self._runtime = runtime = _wiring.current()
        self._on_block = request.on_block
        self._cell_run = runtime.front.cell_run()
        self._lock = threading.Lock()
        settings = runtime.settings()
        redact = runtime.redactor(settings)
        blocks = _context.snapshot(context, redact)
        self._desk = runtime.desk(settings)
        question = replace(self._question(settings, redact), context=blocks)
        foregone = self._foregone(question, redact)
        self._ticket = self._ticket_for(question, settings, redact, foregone is None)
        try:
            self._desk.post(self._ticket)
            runtime.front.present(self._ticket.state, asking=foregone is None)
            if foregone is not None:
                self._desk.settle(self._ticket, foregone)
            self._desk.begin(self._ticket)
        except BaseException:
            self._desk.cancel(self._ticket, "Interrupted.")
            raise

    @property
    def state(self) -> State:
        return self._ticket.state

    def result(self) -> Any:
        """Wait for the decision, and return its value or raise."""
        front = self._runtime.front
        try:
            self._ticket.blocks_cell = front.cell_run()
            with front.waiting():
                decision = self._ticket.decided.result()
        except BaseException:
            self._cancel("Interrupted.")
            raise
        if not front.shows_later():
            self._desk.flush(self._ticket.channels[:1])
        return self._value(decision)

    def _cancel(self, reason: str) -> None:
        self._desk.cancel(self._ticket, reason)
        with contextlib.suppress(FutureTimeout):
            self._ticket.decided.result(0.5)
        self._desk.flush(self._ticket.channels[:1], 0.3)

    def _value(self, decision: Decision) -> Any:
        if decision.answer is not None:
            return self._request.value(decision.answer, decision.typed)
        self._runtime.front.before_raising()
        name = name_of(self.state.question)
        if decision.status == "cancelled":
            raise Cancelled(f"{name} {decision.reasoning}")
        error = Unanswered(f"{name} {decision.reasoning}")
        with self._lock:
            on_block, self._on_block = self._on_block, None
        try:
            if on_block is not None:
                on_block()
        except Exception as failure:
            raise Unanswered(f"{error} Then on_block failed: {failure!r}") from failure
        raise error

    def _question(self, settings: Settings, redact: Redactor) -> Question:
        runtime, request, store = self._runtime, self._request, self._desk.store
        blank = Question(store.new_id(), store.run, "", "", self._desk.asking_time())
        blank = replace(blank, language=settings.language, origin=runtime.origin())
        question = request.question(blank, redact)
        limit = request.max_provisional
        with runtime.lock:
            streak = runtime.streaks.provisional(question.key)
        return policy.with_terms(
            question,
            timeout=request.timeout,
            fallback=request.fallback,
            marked_irreversible=request.reversible is False,
            too_many_provisional=streak >= (settings.max_provisional if limit is None else limit),
            headless=runtime.front.is_headless(),
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )

    def _foregone(self, question: Question, redact: Redactor) -> Decision | None:
        """The decision, if it can be had without asking anyone."""
        if scripted := _script.decide(question, self._request, redact):
            return scripted
        with self._runtime.lock:
            blocked = self._runtime.streaks.is_blocked(question.key, self._cell_run)
        if not blocked:
            return None
        self._on_block = None  # it ran for the first
        prefix = policy.prefix(question.key)
        reasoning = f"Not asked, since {prefix!r} is already blocked in this cell or script."
        return Decision("blocked", question.asked_at, reasoning=reasoning)

    def _ticket_for(
        self, question: Question, settings: Settings, redact: Redactor, asking: bool
    ) -> Ticket:
        runtime, request = self._runtime, self._request
        channels = runtime.channels(settings, question) if asking else [runtime.front.channel()]
        remote = tuple(channel.name for channel in channels if channel.role == "remote")
        first_use = asking and not (remote or settings.transport or runtime.told_of_setup)
        runtime.told_of_setup |= first_use
        state = State(
            question,
            lifecycle.deadline_of(question),
            local=tuple(channel.name for channel in channels if channel.role == "local"),
            remote=remote,
            first_use=first_use,
            parse=lambda text: redact.data(request.parse(text)),
            redact=redact,
        )
        away = functools.partial(runtime.away, settings.idle_after)
        return Ticket(state, channels, away, _Bookkeeper(runtime, self._cell_run, asking))


class _Bookkeeper:
    """Counts a question's decision and its review towards its key's streak."""

    def __init__(self, runtime: _wiring.Runtime, cell_run: object, asked: bool) -> None:
        self._runtime, self._cell_run, self._uncounted = runtime, cell_run, asked

    def __call__(self, state: State) -> None:
        with self._runtime.lock:
            if state.decision is not None and self._uncounted:
                self._uncounted = False
                self._runtime.streaks.note(state.question, state.decision, self._cell_run)
            if state.review is not None:
                self._runtime.streaks.reset(state.question.key)


def name_of(question: Question) -> str:
    """Opens a one-line error."""
    text = " ".join(question.text.split())
    return f"“{text if len(text) <= 80 else text[:79] + '…'}” ({question.id}):"
