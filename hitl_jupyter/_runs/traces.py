"""What a process leaves behind even with the GIL held, and how that is read from outside.

A signal's handler in C writes its number, a crash writes a stack, and the cgroup counts the OOM
killer's victims. No handler of the user's is replaced.
"""

import contextlib
import faulthandler
import os
import re
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import IO

from .._core.life import Exit
from .._util import files, records
from . import gil
from .folders import ProcessFolder
from .record import Process, Request

# Ignored by default, so it cannot end a process that has lost our handler.
DUMP_SIGNAL: int | None = getattr(signal, "SIGURG", None)
# By these, a scheduler warns that a job will end.
WARNINGS = {getattr(signal, name, 0) for name in ("SIGTERM", "SIGUSR1", "SIGUSR2")}
_INTERRUPT_LASTS = 30.0  # seconds in which an end is put down to it
_TERMINATION_LASTS = 600.0  # a job may be given this long to save its work
_NEAR_THE_LIMIT = 180.0
_LONGEST = 100_000  # bytes of signals, which a profiler sends many of
_CRASHES = {
    "Segmentation fault": "SIGSEGV",
    "Aborted": "SIGABRT",
    "Bus error": "SIGBUS",
    "Floating": "SIGFPE",
    "Illegal instruction": "SIGILL",
}


class Traces:
    """Sets up each trace whose means the code is not using for itself."""

    def __init__(self, folder: ProcessFolder) -> None:
        self._folder = folder
        self._signals: IO[bytes] | None = None
        self._crash: IO[bytes] | None = None
        self._stack: IO[bytes] | None = None
        self._probe: gil.Probe | None = None
        self._notes_termination = False
        if not faulthandler.is_enabled():
            self._crash = _open(folder.crash)
            faulthandler.enable(self._crash)
        if DUMP_SIGNAL is None or sys.platform == "win32":
            return
        self._signals = _open(folder.signals)
        os.set_blocking(self._signals.fileno(), False)
        if signal.getsignal(DUMP_SIGNAL) is signal.SIG_DFL:
            self._stack = _open(folder.stack)
            faulthandler.register(DUMP_SIGNAL, self._stack)
            with contextlib.suppress(OSError):
                self._probe = gil.Probe(folder.probe)
        if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            faulthandler.register(signal.SIGTERM, self._signals, all_threads=False, chain=True)
            self._notes_termination = True
        self.note_signals()

    @property
    def dump_thread(self) -> int | None:
        return self._probe.thread.native_id if self._probe else None

    def note_signals(self) -> None:
        if self._signals is not None:
            _swap_wakeup(-1, self._signals.fileno())

    def renew(self, process: Process) -> None:
        """Forget earlier signals, and note later ones."""
        if self._signals is not None:
            self._signals.truncate(0)
        self.note_signals()
        process.signals_read, process.interrupted_at, process.terminated_at = 0, 0.0, 0.0

    def read_signals(self, process: Process) -> set[int]:
        """Those that are new. It dates them, since the file has the time of only the last."""
        size = os.fstat(self._signals.fileno()).st_size if self._signals else 0
        if self._signals is None or size <= process.signals_read:
            return set()
        heard = set(files.end_of(self._folder.signals, size - process.signals_read))
        process.interrupted_at, process.terminated_at = _signals(self._folder, process)
        process.signals_read = size if size < _LONGEST else self._signals.truncate(0)
        return heard

    def close(self) -> None:
        """Also for a forked child, whose signals and crashes are not its parent's."""
        if self._crash is not None:
            faulthandler.disable()
            self._crash.close()
        if sys.platform == "win32" or self._signals is None:
            return
        if self._stack is not None and DUMP_SIGNAL is not None:
            _unregister(DUMP_SIGNAL)
            self._stack.close()
        if self._probe is not None:
            self._probe.close()
        if self._notes_termination:
            _unregister(signal.SIGTERM)
        if _swap_wakeup(self._signals.fileno(), -1):  # or a signal could write to a reused number
            self._signals.close()
        else:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._signals.fileno())


def _open(path: Path) -> IO[bytes]:
    files.append(path, b"", sync=False)
    return path.open("ab", buffering=0)


def _swap_wakeup(expected: int, wanted: int) -> bool:
    """An event loop's own descriptor stays in place. Only the main thread may do this."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if (before := signal.set_wakeup_fd(wanted)) not in (expected, wanted):
        signal.set_wakeup_fd(before)
    return True


def _unregister(number: int) -> None:
    """faulthandler puts back the handler that it found, over any that the code has set since."""
    handler = signal.getsignal(number)
    if sys.platform != "win32" and handler is signal.SIG_DFL:
        faulthandler.unregister(number)


def oom_file() -> str | None:
    """The nearest file that counts the OOM killer's victims among this process's neighbours."""
    places: list[str] = []
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if "memory" in controllers.split(","):
                places.insert(0, f"/sys/fs/cgroup/memory{group}/memory.oom_control")
            elif not controllers:
                places.append(f"/sys/fs/cgroup{group}/memory.events")
    # In a container, its own group is mounted as the root.
    places += ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"]
    return next((path for path in [*places, "/proc/vmstat"] if os.access(path, os.R_OK)), None)


def oom_kills(path: str | None) -> int:
    found = re.search(rb"(?m)^oom_kill (\d+)", files.end_of(path, 100_000))
    return int(found[1]) if found else 0


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def exit_of(returncode: int | None) -> Exit:
    """From a status as `subprocess` gives it."""
    is_signal = returncode is not None and returncode < 0
    return Exit(signal=signal_name(-returncode)) if returncode and is_signal else Exit(returncode)


def completed(exit: Exit, folder: ProcessFolder, process: Process) -> Exit:
    """With what the traces add."""
    interrupted, terminated = (time.time() - at for at in _signals(folder, process))
    request = records.read(folder.request, Request)
    is_from_afar = request is not None and request.kind == "interrupt"
    if request is not None and is_from_afar:
        interrupted = min(interrupted, time.monotonic() - request.at)
    was_interrupted = exit.was_interrupted or interrupted < _INTERRUPT_LASTS
    if exit.exception is not None:  # such as a save that failed, which is news to whoever is away
        was_interrupted = exit.was_interrupted and not is_from_afar
    crash = files.end_of(folder.crash, 100_000).decode(errors="replace")
    crashed = (name for words, name in _CRASHES.items() if f"Python error: {words}" in crash)
    return replace(
        exit,
        signal=exit.signal or (next(crashed, None) if exit.status is None else None),
        was_interrupted=was_interrupted,
        was_terminated=exit.was_terminated or terminated < _TERMINATION_LASTS,
        was_killed_on_request=request is not None and request.kind == "kill",
        was_asked_to_stop=process.is_stopping,
        is_out_of_memory=oom_kills(process.oom_file) > process.oom_kills,
        job=_meaning_of_sigterm(process),
    )


def _meaning_of_sigterm(process: Process) -> str:
    if process.job_ends is None:
        return ""
    said = files.end_of(
        process.error_file, 4000
    )  # SLURM writes the reason in the job's error stream
    if b"DUE TO PREEMPTION" in said:
        return "preempted"
    is_near = abs(process.job_ends - time.time()) < _NEAR_THE_LIMIT
    return "time_limit" if is_near or b"DUE TO TIME LIMIT" in said else "cancelled"


def file_behind(descriptor: int) -> str | None:
    """The ordinary file that a stream of this process goes to, where the system tells."""
    path = Path(f"/proc/self/fd/{descriptor}")
    try:
        return str(path.readlink()) if path.is_file() else None
    except OSError:
        return None


def _signals(folder: ProcessFolder, process: Process) -> tuple[float, float]:
    """When it last got SIGINT, and SIGTERM, which leaves a stack where it has no handler."""
    try:
        heard, at = (
            folder.signals.read_bytes()[process.signals_read :],
            folder.signals.stat().st_mtime,
        )
    except OSError:
        heard, at = b"", 0.0
    is_terminated = signal.SIGTERM in heard or b"most recent call first" in heard
    interrupted_at = at if signal.SIGINT in heard else process.interrupted_at
    return interrupted_at, at if is_terminated else process.terminated_at
