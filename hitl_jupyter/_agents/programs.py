"""Runs another program, with a bound on its time and on how much of its output is kept."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

_KEPT = 100_000  # bytes, at each end of a stream


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if it had to be stopped
    output: str
    errors: str


def run(
    command: str | Sequence[str],
    timeout: float,
    *,
    feed: str = "",
    merge: bool = False,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stop: threading.Event | None = None,
) -> Finished:
    """A string goes through the shell, and a list does not. Raises OSError if it cannot start."""
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge else subprocess.PIPE,
        cwd=cwd,
        env=env,
        start_new_session=True,  # no terminal to prompt on, and one group to end
    )
    output, errors = _Reader(process.stdout), _Reader(process.stderr)
    threading.Thread(target=_feed, args=(process.stdin, feed), daemon=True).start()
    end, stop = time.monotonic() + timeout, stop or threading.Event()
    try:
        while process.poll() is None and time.monotonic() < end and not stop.wait(0.02):
            pass
    finally:
        if (status := process.poll()) is None:
            _kill(process)
    return Finished(status, output.text(), errors.text())


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait(1)  # one that is stuck on a dead mount cannot even die


def _feed(stream: IO[bytes], text: str) -> None:
    with contextlib.suppress(OSError), stream:
        rest = memoryview(text.encode())
        while rest:
            rest = rest[stream.write(rest) :]


class _Reader:
    def __init__(self, stream: IO[bytes] | None) -> None:
        self._data = b""
        self._thread = threading.Thread(target=self._read, args=(stream,), daemon=True)
        self._thread.start()

    def _read(self, stream: IO[bytes] | None) -> None:
        if stream is not None:
            with stream:
                while chunk := stream.read(65536):
                    data = self._data + chunk
                    self._data = data[:_KEPT] + data[_KEPT:][-_KEPT:]

    def text(self) -> str:
        self._thread.join(1)  # a child left in the background may hold the pipe for ever
        return self._data.decode(errors="replace")
