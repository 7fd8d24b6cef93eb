"""What `hitl.submit` returns."""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Generator
from typing import Any, NoReturn

from .._core.errors import Unanswered, UsageError
from .._log.decisions import Decision
from .._util import waits
from .asked import AskedQuestion


class Pending:
    """A question that `submit` has asked. `await q` waits for it without blocking the loop."""

    __module__ = "hitl_jupyter"

    def __init__(self, question: AskedQuestion) -> None:
        self._question, self._ticket = question, question.ticket

    @property
    def id(self) -> str:
        """The id that `hitl answer` takes."""
        return self._ticket.id

    @property
    def decision(self) -> Decision:
        """The question's row in the log, as it stands."""
        return Decision(self._question.entry)

    @property
    def value(self) -> Any:
        """The default, then the answer, then any correction. It never waits.

        Raises:
            Unanswered: the question must be answered, and has not been.
            Cancelled: a person pressed Stop.
        """
        return self._question.current_value()

    def done(self) -> bool:
        """Returns whether the question has been decided. It is cheap enough for every step."""
        return self._ticket.state.decision is not None

    def result(self) -> Any:
        """Wait for the decision.

        Returns:
            What `ask` would have returned.

        Raises:
            Unanswered: nobody answered, and no choice was safe.
            Cancelled: the question was stopped or withdrawn.
        """
        __tracebackhide__ = True
        return self._question.result()

    def cancel(self) -> bool:
        """Withdraw the question. Returns False if it had been decided."""
        self._question.cancel("Withdrawn by the code.")
        decision = self._ticket.state.decision
        return decision is None or decision.status == "cancelled"

    def __await__(self) -> Generator[Any, None, Any]:
        import asyncio

        self._question.hold_cell()
        decided = asyncio.wrap_future(self._ticket.decided)
        while not decided.done():
            # Giving up on this wait, as with a timeout, leaves the question open.
            yield from asyncio.wait([decided], timeout=waits.PIECE).__await__()
        decided.result()
        return self.result()

    def __bool__(self) -> NoReturn:
        # Or `if hitl.submit("Delete?"):` would go ahead with no answer.
        raise UsageError("A submitted question is neither true nor false. Use .result() or .value.")

    def __copy__(self) -> Pending:
        return self  # there is one question, however many names it has

    def __deepcopy__(self, memo: object) -> Pending:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state, values = self._ticket.state, None
        decision = state.decision
        if decision and decision.answer and not state.question.is_final(decision.answer):
            with contextlib.suppress(Exception):  # the caller's objects may not pickle
                values = pickle.dumps((self.value, self._question.value_of(decision)))
        return Saved, (self.decision, values)

    def __repr__(self) -> str:
        return f"<Pending {self.id} {self.decision.key!r}: {self.decision.status}>"


class Saved:
    """A Pending as it comes back from pickle: the answer as it then stood, tied to no run."""

    __bool__ = Pending.__bool__

    def __init__(self, decision: Decision, values: bytes | None) -> None:
        self.id, self.decision, self._values = decision.id, decision, values

    @property
    def value(self) -> Any:
        return self._load()[0]

    def done(self) -> bool:
        return self.decision.status != "pending"

    def result(self) -> Any:
        return self._load()[1]

    def cancel(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<Pending {self.id} {self.decision.key!r}: saved while {self.decision.status}>"

    def _load(self) -> Any:
        if self._values is None:
            raise Unanswered(
                f"This is a saved copy of {self.id}, with no answer that it may give: it had none, "
                "it was an approval, or its option cannot be saved. Ask again."
            )
        return pickle.loads(self._values)
