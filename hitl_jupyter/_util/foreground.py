"""Runs a program in our place, and passes on its output, our signals and its exit status.

The program keeps our stdin, process group and session, so input, /dev/tty, Ctrl-C and job control
need nothing from us. Only its output goes through this process.
"""

import contextlib
import os
import queue
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from .tail import Tail

if sys.platform == "win32":
    _PASSED_ON = (signal.SIGINT, signal.SIGBREAK)
    _WAKING = ()
else:
    import fcntl
    import termios

    _PASSED_ON = (
        *(signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT),
        *(signal.SIGUSR1, signal.SIGUSR2),
    )
    # SIGCONT, because a stopped job is not told of a resize.
    _WAKING = (signal.SIGCHLD, signal.SIGWINCH, signal.SIGCONT)

__all__ = ["Foreground", "Tail", "leave_as"]

_TICK = 0.25  # seconds; a signal that lands on another thread does not wake the main one
_SPREAD = 0.1  # seconds for a sender to reach the rest of the job, as `timeout` and SLURM do
_PIPE_HOLDS = 1 << 20  # bytes, at most
_PTY_HOLDS = 1 << 17


class Foreground:
    """A program that runs as if it had been started in our place, while we see its output.

    Make it on the main thread, and call `wait` soon: nothing is passed on until then. `on_output`
    is called on other threads, one call at a time.
    """

    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], on_output: Callable[[bytes], None]
    ) -> None:
        self.signals: list[int] = []
        self._on_output = on_output
        self._reporting = threading.Lock()
        self._caught: queue.SimpleQueue[int] = queue.SimpleQueue()  # safe inside a handler
        # Leaving an ignored signal alone is what makes the program ignore it too.
        heeded = [each for each in _PASSED_ON if signal.getsignal(each) != signal.SIG_IGN]
        with contextlib.ExitStack() as undo:
            for number in (*heeded, *_WAKING):
                before = signal.signal(number, lambda caught, _: self._caught.put(caught))
                undo.callback(signal.signal, number, signal.SIG_DFL if before is None else before)
            streams = _open_streams(self._report)
            self._streams = list(dict.fromkeys(streams.values()))
            for stream in self._streams:
                undo.callback(stream.close)
            if not all(stream.is_terminal for stream in self._streams):
                env = {"PYTHONUNBUFFERED": "1", **env}
            inlets = {target: stream.inlet for target, stream in streams.items()}
            self._process = subprocess.Popen(
                command, env=env, stdout=inlets.get(1), stderr=inlets.get(2), close_fds=False
            )
            self.pid = self._process.pid
            # Second, so that it cannot vouch for a signal that came before the program did.
            self._witness = _Witness(heeded)
            undo.callback(self._witness.close)
            self._undo = undo.pop_all()

    def wait(self) -> int:
        """Pass everything on until the program ends. The result is negative for a signal."""
        with self._undo:
            for stream in self._streams:
                stream.start()
            while (status := self._process.poll()) is None:
                self._handle_signals(_TICK)
            self._handle_signals(0)
            count = len(self.signals)
            for stream in self._streams:
                # A reader may never take the rest, so one more signal gives up on it.
                while not stream.finish(_TICK) and len(self.signals) == count:
                    self._handle_signals(0)
        return status

    def _report(self, data: bytes) -> None:
        with self._reporting, contextlib.suppress(Exception):
            self._on_output(data)

    def _handle_signals(self, timeout: float) -> None:
        caught = self._take_caught(timeout)
        if any(number in _PASSED_ON for number in caught):
            time.sleep(_SPREAD)
            caught += self._take_caught(0)
        for number in dict.fromkeys(caught):
            if number in _PASSED_ON:
                self.signals.append(number)
                self._pass_on(number)
        if caught:
            self._follow_resize()

    def _take_caught(self, timeout: float) -> list[int]:
        caught = []
        with contextlib.suppress(queue.Empty):
            caught.append(self._caught.get(timeout=timeout))
            while True:
                caught.append(self._caught.get_nowait())
        return caught

    def _pass_on(self, number: int) -> None:
        if sys.platform != "win32":  # where the console tells every process itself
            with contextlib.suppress(OSError):
                if not (self._witness.got(number) and os.getpgid(self.pid) == os.getpgrp()):
                    self._process.send_signal(number)

    def _follow_resize(self) -> None:
        resized = [stream for stream in self._streams if stream.copy_size()]
        if sys.platform != "win32" and resized:
            # The terminal's own signal may have come before the new size did.
            os.killpg(os.getpgrp(), signal.SIGWINCH)


def leave_as(status: int) -> int:
    """The status that a shell would show. After SIGINT we die of it, so that a shell loop stops."""
    if sys.platform != "win32" and status == -signal.SIGINT:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    return 128 - status if status < 0 else status


class _Witness:
    """An idle process in our group. A signal that it got too was not sent to us alone.

    The system does not say whom a signal was for. This is a shell because that is small, and is
    missed by `pkill python` and `pkill -f hitl`, which would pass for signals to the group.
    """

    _SCRIPT = """
        for n; do trap "got=\\"\\$got $n\\" woken=1" $n; done; trap '' TSTP; echo
        while :; do
            if read -r _; then echo "$got"; got=; elif [ "$woken" ]; then woken=; else exit; fi
        done"""

    def __init__(self, numbers: Sequence[int]) -> None:
        self._got: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None
        if sys.platform != "win32":
            with contextlib.suppress(OSError):  # without it, every signal is passed on
                self._shell = subprocess.Popen(
                    ["/bin/sh", "-c", self._SCRIPT, "witness", *(f"{n:d}" for n in numbers)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    env={},
                )
                self._read_answer()  # an empty one, once its traps are set

    def got(self, number: int) -> bool:
        """Whether it got this signal since we last asked about it."""
        if self._shell and self._shell.stdin:
            with contextlib.suppress(OSError):
                self._shell.stdin.write(b"\n")
                self._read_answer()
        got = number in self._got
        self._got.discard(number)
        return got

    def close(self) -> None:
        if self._shell:
            with self._shell:
                self._shell.kill()

    def _read_answer(self) -> None:
        if self._shell and (answers := self._shell.stdout) and _ready([answers.fileno()], 1):
            self._got.update(map(int, answers.read(4096).split()))


class _Stream:
    """A pipe or pty that the program writes to, and a thread that copies it to one of ours.

    Each has its own thread, so that a slow reader holds up neither the other stream nor signals.
    """

    def __init__(self, target: int, report: Callable[[bytes], None]) -> None:
        self._target, self._report = target, report
        self.is_terminal = False
        if sys.platform != "win32" and os.isatty(target):
            with contextlib.suppress(OSError):  # with no pty to be had, a pipe will do
                outlet, self.inlet = os.openpty()
                self.is_terminal = True
                modes = termios.tcgetattr(self.inlet)
                modes[1] &= ~termios.OPOST  # the real terminal adds the \r
                termios.tcsetattr(self.inlet, termios.TCSANOW, modes)
        if not self.is_terminal:
            outlet, self.inlet = os.pipe()
        self._outlet = os.fdopen(outlet, "rb", 0)
        self._ended, ending = os.pipe()
        self._ending = os.fdopen(ending, "wb", 0)  # closed when the program has ended
        self._thread = threading.Thread(target=self._run, name="hitl-output", daemon=True)
        self.copy_size()

    def start(self) -> None:
        os.close(self.inlet)
        self._thread.start()

    def finish(self, timeout: float) -> bool:
        """Call it when the program has ended. Whether all its output has been passed on."""
        self._ending.close()
        if sys.platform == "win32":  # where a read cannot be woken, if a child holds the pipe
            self._thread.join(2)
            return True
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def close(self) -> None:
        self._ending.close()
        if self._thread.ident is None:  # otherwise the thread closes what it uses
            self._outlet.close()
            os.close(self.inlet)
            os.close(self._ended)

    def copy_size(self) -> bool:
        """Give the pty the size of our terminal. Whether that changed it."""
        if sys.platform != "win32" and self.is_terminal:
            with contextlib.suppress(OSError, ValueError):  # either may be closed by now
                size = fcntl.ioctl(self._target, termios.TIOCGWINSZ, bytes(8))
                if size != fcntl.ioctl(self._outlet, termios.TIOCGWINSZ, bytes(8)):
                    fcntl.ioctl(self._outlet, termios.TIOCSWINSZ, size)
                    return True
        return False

    def _run(self) -> None:
        # A pty ends with an error. If it is our write that fails, as after `| head`, then closing
        # the outlet makes the program's next write fail too.
        with contextlib.suppress(OSError), self._outlet:
            self._copy_all()
        os.close(self._ended)

    def _copy_all(self) -> None:
        outlet = self._outlet.fileno()
        if sys.platform == "win32":  # where select takes only sockets
            while self._copy(65536):
                pass
            return
        while self._ended not in _ready([outlet, self._ended], None):
            if not self._copy(65536):
                return
        # A child of the program may write for ever, so take only what could have been waiting.
        left = _PTY_HOLDS
        while left > 0 and _ready([outlet], 0):
            if not (count := self._copy(_PIPE_HOLDS)):
                return
            left -= count
        # Such a child would die of a broken pipe when we leave, so `cat` takes over for it.
        moves = [(os.POSIX_SPAWN_DUP2, outlet, 0), (os.POSIX_SPAWN_DUP2, self._target, 1)]
        quiet = (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)
        os.posix_spawnp("cat", ["cat"], {}, file_actions=[*moves, quiet])

    def _copy(self, limit: int) -> int:
        data = os.read(self._outlet.fileno(), limit)
        if data:
            self._report(data)
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._target, rest) :]
            except BlockingIOError:  # whoever shares our stream made it non-blocking
                select.select([], [self._target], [])
        return len(data)


def _open_streams(report: Callable[[bytes], None]) -> dict[int, _Stream]:
    """By descriptor. Two that lead to the same place share a stream, which keeps their order."""
    streams: dict[int, _Stream] = {}
    for target in [each for each in (1, 2) if _was_given(each)]:
        # Windows gives all pipes and consoles the same identity.
        shared = sys.platform != "win32" and 1 in streams and os.path.sameopenfile(1, target)
        streams[target] = streams[1] if shared else _Stream(target, report)
    return streams


def _was_given(descriptor: int) -> bool:
    """After `>&-` the number is free, or belongs to some file that we opened since."""
    try:
        return sys.platform == "win32" or os.get_inheritable(descriptor)
    except OSError:
        return False


def _ready(descriptors: list[int], timeout: float | None) -> list[int]:
    return select.select(descriptors, [], [], timeout)[0]
