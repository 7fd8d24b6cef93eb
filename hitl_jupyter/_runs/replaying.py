"""The recorded changes that this script or cell has yet to make."""

from collections import deque
from collections.abc import Iterator

from .._asking.asker import Asker
from .._core.runs import Change
from .._log.steered import Steered
from .meter import NO_STEP


class Replaying:
    def __init__(self, asker: Asker) -> None:
        self._asker, self._env = asker, asker.env
        self.left: deque[Change] = deque()
        self._recorded: Steered | None = None
        self._loaded_for: tuple[object, str] | None = None

    def load(self, code: str) -> None:
        """`code` names the cell. Raises UsageError if the settings' replay cannot be read."""
        asker = self._asker
        replay = None if asker.scripts else asker.run.replay(self._env.settings())
        if self._loaded_for != (replay, code):
            self._loaded_for = replay, code
            self._recorded = replay.steered(self._env.origin(None)) if replay else None
            changes = self._recorded.changes if self._recorded else ()
            self.left = deque(change for change in changes if change.code == code)

    def check_cell(self, code: str) -> None:
        """For a cell that reports progress."""
        recorded = self._recorded
        if recorded and recorded.changes and code and code not in recorded.cells:
            self._env.say(
                "Replay: the recorded run had no cell with this code, so none of its changes to "
                "knobs is made here."
            )

    def due(self, position: tuple[int, float, int]) -> Iterator[Change]:
        while self.left:
            first = self.left[0]
            if (first.lap, NO_STEP if first.step is None else first.step, first.repeat) > position:
                return
            yield self.left.popleft()

    def end(self) -> None:
        if self.left:
            count = len(self.left)
            self._env.say(f"Replay: this ended before the step of {count} recorded change(s).")
        self.left, self._loaded_for = deque(), None
