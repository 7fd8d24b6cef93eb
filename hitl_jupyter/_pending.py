"""A question that has been asked, as its caller holds it."""

from __future__ import annotations

import contextlib
import pickle
import sys
import threading
from collections.abc import Callable, Generator
from concurrent import futures
from typing import TYPE_CHECKING, Any

from . import _corrections, _decisions, _interrupts, _script, _wiring
from ._asking import Asking
from ._core.errors import Cancelled, Unanswered, UsageError
from ._core.model import Decision, Question, State
from ._log.reader import Entry
from ._request import Request
from ._saved import Saved

if TYPE_CHECKING:
    from ._cluster.worker import Delegation

    _Clerk = Asking | Delegation | _script.Scripted


class Pending:
    """What `submit` returns."""

    def __init__(self, request: Request, context: object) -> None:
        self._request = request
        self._runtime = runtime = _wiring.current()
        self._asking = asking = _clerk(runtime, request, context)
        self._ticket = asking.ticket
        self._on_block = None if asking.is_repeat else request.on_block
        self._lock, self._used = threading.Lock(), False
        self._ticket.watch = self._watcher = _Watcher(asking, runtime, request)
        if request.blocking:
            self._ticket.is_interrupted = _interrupts.for_this_thread(runtime.shell)
        try:
            asking.open()
        except BaseException:
            asking.cancel("Interrupted.")
            raise

    @property
    def id(self) -> str:
        return self._ticket.id

    @property
    def _state(self) -> State:
        return self._ticket.state

    @property
    def decision(self) -> _decisions.Decision:
        """The question's row in the log, as it stands."""
        return _decisions.Decision(Entry(self._state, self._asking.folder))

    def done(self) -> bool:
        return self._ticket.state.decision is not None

    @property
    def value(self) -> Any:
        """The default, then the answer, then any correction. It never waits.

        A question that must be answered raises `Unanswered` until it is.
        """
        state = self._state
        question, decision = state.question, state.decision
        if (correction := state.correction) is not None and correction.answer is not None:
            return self._request.value(correction.answer, correction.typed)
        withdrawn = decision is None or (decision.status, decision.channel) == ("cancelled", None)
        if withdrawn and question.default is not None and question.fallback != "block":
            if not self._used:
                self._used = True
                self._asking.use_default()
            return self._request.value(question.default)
        if decision is None:
            raise Unanswered(f"{name_of(question)} It must be answered, and has not been yet.")
        return self._value(decision)

    def result(self) -> Any:
        """Wait for the decision, and return its value or raise."""
        __tracebackhide__ = True
        front = self._runtime.front
        try:
            self._ticket.blocks_cell = front.cell_run()
            self._ticket.is_interrupted = _interrupts.for_this_thread(self._runtime.shell)
            with front.waiting():
                # In pieces: an endless wait sleeps through a Ctrl-C that another thread caught.
                while not self._ticket.decided.done():
                    with contextlib.suppress(futures.TimeoutError):
                        self._ticket.decided.result(0.5)
                decision = self._ticket.decided.result()
        except BaseException as error:
            self._cancel("Interrupted.")
            raise error.with_traceback(None) from None  # the frames of the wait tell nothing
        if not front.shows_later():
            self._asking.flush(1.0)
        return self._value(decision)

    def cancel(self) -> bool:
        """Withdraw the question. Returns False if it had been decided."""
        self._cancel("Withdrawn by the code.")
        decision = self._state.decision
        return decision is None or decision.status == "cancelled"

    def __await__(self) -> Generator[Any, None, Any]:
        return self._wait().__await__()

    def __bool__(self) -> bool:
        # Or `if hitl.submit("Delete?"):` would go ahead with no answer.
        raise UsageError("A submitted question is neither true nor false. Use .result() or .value.")

    def __copy__(self) -> Pending:
        return self  # there is one question, however many names it has

    def __deepcopy__(self, memo: object) -> Pending:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state, values = self._state, None
        decision = state.decision
        if decision and decision.answer and not state.question.is_final(decision.answer):
            with contextlib.suppress(Exception):  # the caller's objects may not pickle
                values = pickle.dumps((self.value, self._value(decision)))
        return Saved, (self.decision, values)

    def __repr__(self) -> str:
        return f"<Pending {self.id} {self._state.question.key!r}: {self.decision.status}>"

    async def _wait(self) -> Any:
        import asyncio

        # Shielded: giving up on the wait, as with a timeout, leaves the question open.
        self._ticket.blocks_cell = self._runtime.front.cell_run()
        await asyncio.shield(asyncio.wrap_future(self._ticket.decided))
        return self.result()

    def _observe(self, observer: Callable[[State, str], None]) -> None:
        """For a worker's question: tell of its state now, and of each decision and review."""
        folder = str(self._asking.folder.path)
        self._ticket.blocks_cell = self._request.blocking and self._runtime.front.cell_run()
        with self._runtime.lock:
            self._watcher.observer = lambda state: observer(state, folder)
            observer(self._state, folder)

    def _cancel(self, reason: str) -> None:
        self._asking.cancel(reason)
        with contextlib.suppress(futures.TimeoutError):
            self._ticket.decided.result(0.5)
        self._asking.flush(0.3)

    def _value(self, decision: Decision) -> Any:
        if decision.answer is not None:
            try:
                return self._request.value(decision.answer, decision.typed)
            except ValueError as why:  # another process took the text, without this one's type
                name = name_of(self._state.question)
                raise UsageError(f"{name} Its answer does not parse: {why}") from None
        self._runtime.front.before_raising()
        name = name_of(self._state.question)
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


def _clerk(runtime: _wiring.Runtime, request: Request, context: object) -> _Clerk:
    """A worker hands its question to the notebook that started it. All else asks for itself."""
    if _script.active:
        return _script.Scripted(runtime, request)
    if "multiprocessing" in sys.modules and not request.collective:
        from ._cluster import worker

        if line := worker.line_to_notebook():
            return worker.Delegation(runtime, request, context, line)
    return Asking(runtime, request, context)


class _Watcher:
    """On the desk's thread: counts a decision towards its streak, and passes corrections on."""

    def __init__(self, asking: _Clerk, runtime: _wiring.Runtime, request: Request) -> None:
        self._runtime, self._request, self._folder = runtime, request, asking.folder
        self._cell_run, self._uncounted = asking.cell_run, asking.counts
        self.observer: Callable[[State], None] | None = None
        self._passed_on: object = None
        self._offered = self._changed_course = False

    def __call__(self, state: State) -> None:
        with self._runtime.lock:
            if self.observer is not None and state.decision is not None:
                self.observer(state)
            if state.decision is not None and self._uncounted:
                self._uncounted = False
                self._runtime.streaks.note(state.question, state.decision, self._cell_run)
            if state.review is not None:
                self._runtime.streaks.reset(state.question.key)
        correction = state.correction
        if correction == self._passed_on or self.observer is not None:
            return
        name, self._passed_on = state.question.id, correction
        uncollected = _corrections.waiting.pop(name, None)
        self._changed_course |= uncollected is None and self._offered
        # One that the code has acted on is withdrawn by handing out the first value again.
        review = correction or (state.review if self._changed_course else None)
        self._offered = False
        if review is not None and review.answer and not state.question.is_final(review.answer):
            with contextlib.suppress(ValueError):  # the caller's type refuses it
                value = self._request.value(review.answer, review.typed)
                decision = _decisions.Decision(Entry(state, self._folder), corrected=value)
                _corrections.waiting[name], self._offered = decision, True


def name_of(question: Question) -> str:
    """Opens a one-line error."""
    text = " ".join(question.text.split())
    return f"“{text if len(text) <= 80 else text[:79] + '…'}” ({question.id}):"
