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
from typing import IO, Any

_KEPT = 100_000  # bytes, at each end of a stream


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if it had to be stopped
    output: str
    errors: str


def start(
    command: str | Sequence[str], *, stderr: int = subprocess.PIPE, **options: Any
) -> "subprocess.Popen[bytes]":
    """A string goes through the shell, and a list does not. Raises OSError if it cannot start."""
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        # It cannot prompt on our terminal or get our Ctrl-C, and `kill` finds its children.
        start_new_session=True,
        **options,
    )


def run(
    command: str | Sequence[str],
    timeout: float,
    *,
    feed: str = "",
    whole: bool = False,
    merge: bool = False,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stop: threading.Event | None = None,
) -> Finished:
    """Start it, and wait until it ends, `timeout` passes or `stop` is set.

    The middle of a very long output is dropped, unless `whole`. That mode ignores `stop`, and on
    POSIX it starts no thread, so it still works while the interpreter exits.
    """
    stderr = subprocess.STDOUT if merge else subprocess.PIPE
    process = start(command, stderr=stderr, bufsize=0, cwd=cwd, env=env)
    if whole:
        return _collect_whole(process, feed, timeout)
    output, errors = _Reader(process.stdout), _Reader(process.stderr)
    threading.Thread(target=_feed, args=(process.stdin, feed), daemon=True).start()
    end, stop = time.monotonic() + timeout, stop or threading.Event()
    try:
        while process.poll() is None and time.monotonic() < end and not stop.wait(0.02):
            pass
    finally:
        status = process.poll()
        kill(process)
    return Finished(status, output.text(), errors.text())


def kill(process: "subprocess.Popen[bytes]") -> None:
    """With its children, since a launcher may have started the real program."""
    if process.returncode is not None:
        return
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait(1)  # one that is stuck on a dead mount cannot even die


def _collect_whole(process: "subprocess.Popen[bytes]", feed: str, timeout: float) -> Finished:
    with process:
        try:
            streams = process.communicate(feed.encode(), timeout)
        except subprocess.TimeoutExpired:
            return Finished(None, "", "")
        finally:
            kill(process)
    output, errors = ((data or b"").decode(errors="replace") for data in streams)
    return Finished(process.returncode, output, errors)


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
