"""What is known of this process, whether or not it is watched."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._asking.asker import Asker
    from .meter import Meter


class OwnProcess:
    def __init__(self, asker: Asker, meter: Meter, parent: OwnProcess | None) -> None:
        self.asker, self.env, self.meter, self.pid = asker, asker.env, meter, os.getpid()
        # For a forked child: the process whose run it is part of.
        self.forked_from: int | None = (parent.forked_from or parent.pid) if parent else None
        self.cell: tuple[int | None, str] | None = None  # the running one's number and code
        self.has_cells, self.cell_began = False, 0.0
        self.is_asked_for = False  # the code asked to be watched

    @property
    def cell_digest(self) -> str:
        from .._util.files import digest

        return digest(self.cell[1].strip())[:12] if self.cell else ""

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """No fault in watching is raised: the user is warned, and the run goes on."""
        try:
            yield
        except Exception as error:
            if _is_from_a_signal_handler(error):  # which is the user's, and merely ran in here
                raise
            if isinstance(error, OSError):
                advice = "Its files are under XDG_STATE_HOME, or else ~/.local/state."
                self.env.warn(f"This run is not watched ({error.strerror}). {advice}")
            else:
                self.env.warn(f"This run may not be watched, after an internal error: {error!r}")


def _is_from_a_signal_handler(error: Exception) -> bool:
    import signal
    import traceback

    handlers = filter(callable, map(signal.getsignal, signal.valid_signals()))
    functions = [getattr(each, "func", each) for each in handlers]  # a partial has one
    functions += [type(each).__call__ for each in functions]
    codes = [getattr(each, "__code__", None) for each in functions]
    return any(frame.f_code in codes for frame, _ in traceback.walk_tb(error.__traceback__))
