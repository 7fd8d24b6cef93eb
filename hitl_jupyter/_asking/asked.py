"""A question that has been asked, as our own code holds it. Users get a `Pending` around it."""

import contextlib
import threading
from collections.abc import Callable
from concurrent import futures
from typing import Any

from .._core import lifecycle
from .._core.errors import Cancelled, Unanswered, UsageError
from .._core.model import Question, Resolution, State
from .._core.redaction import Redactor
from .._core.text import clip
from .._desk.ticket import Ticket
from .._log.decisions import Decision
from .._log.layout import RunFolder
from .._log.reader import Entry
from .._util import waits
from . import interrupts
from .environment import Environment
from .front import Front
from .own_values import OwnValues
from .request import Request
from .run import Run


class AskedQuestion:
    """Waits for the decision, and gives its value or raises.

    A subclass makes the ticket and sees that it is settled: by this process's desk, by the
    notebook that started this worker, or by a test's script.
    """

    ticket: Ticket
    folder: RunFolder
    counts = False  # towards its key's streak of provisional choices

    def __init__(self, env: Environment, front: Front, run: Run, request: Request) -> None:
        self._env, self._front, self._run, self._request = env, front, run, request
        self._values, self._cell_run = OwnValues(request), front.cell_run()
        self._on_block, self._lock, self._used = request.on_block, threading.Lock(), False

    @property
    def state(self) -> State:
        return self.ticket.state

    @property
    def entry(self) -> Entry:
        return Entry(self.state, self.folder)

    @property
    def name(self) -> str:
        """Opens a one-line error."""
        return f"“{clip(' '.join(self.state.question.text.split()), 80)}” ({self.ticket.id}):"

    def open(self) -> None:
        self._watcher = _Watcher(self._run, self._values, self.folder, self.counts, self._cell_run)
        self.ticket.watch = self._watcher
        if self._request.blocking:
            self.ticket.is_interrupted = interrupts.for_this_thread(self._env.shell)
        try:
            self._send()
        except BaseException:
            self._withdraw("Interrupted.")
            raise

    def current_value(self) -> Any:
        """The default, then the answer, then any correction."""
        state = self.state
        question, decision = state.question, state.decision
        if (correction := state.correction) is not None and correction.answer is not None:
            return self._values.of(correction.answer, correction.typed)
        withdrawn = decision is None or (decision.status, decision.channel) == ("cancelled", None)
        if withdrawn and question.default is not None and question.fallback != "block":
            if not self._used:
                self._used = True
                self.record_default_used()
            return self._values.of(question.default)
        if decision is None:
            raise Unanswered(f"{self.name} It must be answered, and has not been yet.")
        return self.value_of(decision)

    def result(self) -> Any:
        __tracebackhide__ = True
        try:
            self.hold_cell()
            self.ticket.is_interrupted = interrupts.for_this_thread(self._env.shell)
            with self._front.waiting():
                decision = waits.result(self.ticket.decided)
        except BaseException as error:
            self.cancel("Interrupted.")
            raise error.with_traceback(None) from None  # the frames of the wait tell nothing
        if not self._front.shows_later():
            self._wait_until_shown(1.0)
        return self.value_of(decision)

    def value_of(self, decision: Resolution) -> Any:
        if decision.answer is not None:
            try:
                return self._values.of(decision.answer, decision.typed)
            except ValueError as why:  # another process took the text, without this one's type
                raise UsageError(f"{self.name} Its answer does not parse: {why}") from None
        self._front.before_raising()
        if decision.status == "cancelled":
            raise Cancelled(f"{self.name} {decision.reasoning}")
        error = Unanswered(f"{self.name} {decision.reasoning}")
        with self._lock:
            on_block, self._on_block = self._on_block, None
        try:
            if on_block is not None:
                on_block()
        except Exception as failure:
            raise Unanswered(f"{error} Then on_block failed: {failure!r}") from failure
        raise error

    def hold_cell(self) -> None:
        """Note that the running cell waits for it, so that interrupting the cell cancels it."""
        self.ticket.blocks_cell = self._front.cell_run()
        self._run.waited_for[id(self.ticket)] = self.ticket

    def cancel(self, reason: str) -> None:
        self._withdraw(reason)
        with contextlib.suppress(futures.TimeoutError):
            self.ticket.decided.result(0.5)
        self._wait_until_shown(0.3)

    def observe(self, observer: Callable[[State], None]) -> None:
        """For a question asked for a worker: tell of its state now, and of each later result."""
        if self._request.blocking:
            self.hold_cell()
        with self._run.lock:
            self._watcher.observer = observer
            observer(self.state)

    def record_default_used(self) -> None:
        """Log that the code has read the default before there was a decision."""

    def record_action(self, backup: str | None, not_run: str | None) -> None:
        """Log the backup that an approval led to, or why the approved work did not start."""

    def _first_state(self, question: Question, redact: Redactor) -> State:
        parse, deadline = self._values.parse, lifecycle.deadline_of(question)
        return State(question, deadline, parse=lambda text: redact.data(parse(text)), redact=redact)

    def _send(self) -> None:
        raise NotImplementedError

    def _withdraw(self, reason: str) -> None:
        """Start to cancel it."""

    def _wait_until_shown(self, timeout: float) -> None:
        """Wait until this process's front has shown how things stand."""


class _Watcher:
    """On the desk's thread: counts a decision towards its streak, and passes corrections on.

    It does not hold the AskedQuestion, which must be freed when its caller drops it.
    """

    def __init__(
        self, run: Run, values: OwnValues, folder: RunFolder, counts: bool, cell_run: object
    ) -> None:
        self._run, self._values, self._folder = run, values, folder
        self._cell_run, self._uncounted = cell_run, counts
        self.observer: Callable[[State], None] | None = None
        self.on_state: Callable[[State], None] = lambda state: None
        self._passed_on: object = None
        self._offered = self._changed_course = False

    def __call__(self, state: State) -> None:
        self.on_state(state)
        with self._run.lock:
            if self.observer is not None and state.decision is not None:
                self.observer(state)
            if state.decision is not None and self._uncounted:
                self._uncounted = False
                self._run.streaks.note(state.question, state.decision, self._cell_run)
            if state.review is not None:
                self._run.streaks.reset(state.question.key)
            self._run.standing.note(state)
        correction = state.correction
        if correction == self._passed_on or self.observer is not None:
            return
        name, self._passed_on = state.question.id, correction
        uncollected = self._run.corrections.pop(name, None)
        self._changed_course |= uncollected is None and self._offered
        # One that the code has acted on is withdrawn by handing out the first value again.
        review = correction or (state.review if self._changed_course else None)
        self._offered = False
        if review is not None and review.answer and not state.question.is_final(review.answer):
            with contextlib.suppress(ValueError):  # the caller's type refuses it
                value = self._values.of(review.answer, review.typed)
                self._run.corrections[name] = Decision(Entry(state, self._folder), corrected=value)
                self._offered = True
