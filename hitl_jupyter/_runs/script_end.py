"""Learns from inside a script how it ends, since only the newest systems tell a non-parent."""

import dis
import functools
import sys
import threading
from typing import NoReturn

from . import stacks


class ScriptEnd:
    def __init__(self) -> None:
        frames = stacks.of_thread(threading.main_thread().ident)
        self._outermost = frames[0][0] if frames else None
        self._exit: tuple[SystemExit, int] | None = None  # and the script's line at the time
        self._original = original = sys.exit

        @functools.wraps(original)
        def exit(status: str | int | None = None, /) -> NoReturn:
            __tracebackhide__ = True
            if self._outermost and threading.current_thread() is threading.main_thread():
                self._exit = SystemExit(status), self._outermost.f_lineno
            original(status)

        self._wrapper = sys.exit = exit

    def uncaught(self) -> BaseException | None:
        """The exception that has ended the main thread. Others may keep the process alive."""
        error: BaseException | None = getattr(sys, "last_value", None)
        is_interactive = sys.flags.interactive or hasattr(sys, "ps1")
        trace = error.__traceback__ if error is not None and not is_interactive else None
        return error if trace and trace.tb_frame is self._outermost else None

    def exit(self) -> SystemExit | None:
        """At exit, with no uncaught exception. None if it cannot be sure of the status."""
        frame = self._outermost
        if frame is None or dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
            return SystemExit(0)
        # An earlier one may have been caught, as argparse's often is.
        return self._exit[0] if self._exit and self._exit[1] == frame.f_lineno else None

    @property
    def last_exit(self) -> SystemExit | None:
        return self._exit[0] if self._exit else None

    def close(self) -> None:
        """The frame holds the script's globals, whose open files are flushed only once freed."""
        self._outermost = None
        if sys.exit is self._wrapper:
            sys.exit = self._original
