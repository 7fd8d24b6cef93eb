"""A front is where this process meets whoever started it: a notebook, a terminal, or a log file."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._core.model import State
    from .._core.protocols import Channel


class Front:
    """A plain process. With a terminal it prompts there; without, it is headless."""

    is_away = False  # set by `%hitl away`

    def __init__(self, shell: Any, user: str | None, *, prompts: bool = True) -> None:
        from .._channels import terminal
        from .._channels.console import Console

        self._shell, self._can_prompt = shell, terminal.is_attached if prompts else lambda: False
        self._terminal, self._console = terminal.Terminal(user), Console()

    def is_headless(self) -> bool:
        return not self._can_prompt()

    def channel(self) -> Channel:
        return self._console if self.is_headless() else self._terminal

    def away(self, idle_after: float) -> str | None:
        """Why nobody seems to be here, or None if somebody is."""
        if self.is_away:
            return "away"
        return "headless" if self.is_headless() else self._absence(idle_after)

    def idle_for(self) -> float:
        """Seconds since the last input."""
        return self._terminal.idle_for()

    def cell_run(self) -> object:
        """Names the cell that is running. A script is all one cell."""
        return self._shell and self._shell.execution_count

    def present(self, state: State, *, asking: bool) -> None:
        """Make room for a question, on the thread that asks it. Its channel does the rest."""
        if sys.stdout is not None:
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()  # what led up to the question comes before it

    def show_review(self, reviewer: Any, entries: list[Any], runs: list[Any]) -> bool:
        """Draw the review, if this front can do better than print it."""
        return False

    def shows_later(self) -> bool:
        """Whether the code may go on before the outcome is shown."""
        return False

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """Surrounds a blocking wait."""
        yield

    def close(self) -> None:
        """The process is ending."""

    def before_raising(self) -> None:
        """Called before an exception that should stop the cells behind this one."""

    def _absence(self, idle_after: float) -> str | None:
        return self._terminal.away(idle_after)


class ServerFront(Front):
    """For a process that asks on behalf of other programs, for as long as they run."""

    def cell_run(self) -> object:
        # Were it all one cell, as a script is, what was blocked once could never be asked again.
        return object()
