"""Lets another process find out whether C code holds this one's GIL.

A thread empties a named pipe. It needs the GIL for that, and nothing else, not even the disk.
"""

import contextlib
import os
import select
import sys
import threading
from pathlib import Path
from typing import IO

from .._util import files, waits

_ASK, _LEAVE = b"?", b"x"
_PATIENCE = 1.0  # seconds, in which it gets its turn even among many busy threads


class Probe:
    def __init__(self, path: Path) -> None:
        """Raises OSError where there are no named pipes."""
        if sys.platform != "win32":
            os.mkfifo(path, files.PRIVATE)
        self._pipe, self._pid = path.open("r+b", buffering=0), os.getpid()
        self.thread = threading.Thread(target=self._empty, name="hitl-probe", daemon=True)
        self.thread.start()

    def close(self) -> None:
        """Also for a forked child, which has the pipe but not the thread."""
        if os.getpid() != self._pid:
            self._pipe.close()
        elif self.thread.is_alive():
            self._pipe.write(_LEAVE)
            self.thread.join(_PATIENCE)

    def _empty(self) -> None:
        # A read that waits would take the byte without the GIL.
        with contextlib.suppress(OSError), self._pipe:
            while _has_input(self._pipe, wait=True) and self._pipe.read(1) == _ASK:
                pass


def is_held(path: Path) -> bool:
    """A process that is suspended looks the same."""
    with contextlib.suppress(OSError), path.open("r+b", buffering=0) as pipe:
        pipe.write(_ASK)
        return not waits.until(lambda: not _has_input(pipe, wait=False), _PATIENCE)
    return False


def _has_input(pipe: IO[bytes], *, wait: bool) -> bool:
    if sys.platform == "win32":
        return False
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return bool(poll.poll(None if wait else 0))
