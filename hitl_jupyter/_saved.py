"""A submitted question as it comes back from pickle."""

import pickle
from typing import Any

from ._core.errors import Unanswered, UsageError
from ._decisions import Decision


class Saved:
    """It has the answer as it stood when it was saved, and is tied to no run."""

    def __init__(self, decision: Decision, values: bytes | None) -> None:
        self.id, self.decision, self._values = decision.id, decision, values

    def done(self) -> bool:
        return bool(self.decision.status != "pending")

    @property
    def value(self) -> Any:
        return self._load()[0]

    def result(self) -> Any:
        return self._load()[1]

    def cancel(self) -> bool:
        return False

    def __bool__(self) -> bool:
        raise UsageError("A submitted question is neither true nor false. Use .result() or .value.")

    def __repr__(self) -> str:
        return f"<Pending {self.id} {self.decision.key!r}: saved while {self.decision.status}>"

    def _load(self) -> Any:
        if self._values is None:
            raise Unanswered(
                f"This is a saved copy of {self.id}, with no answer that it may give: it had none, "
                "it was an approval, or its option cannot be saved. Ask again."
            )
        return pickle.loads(self._values)
