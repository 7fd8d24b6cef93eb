"""`hitl run`: watches any program from its parent, which knows its output and its exit status."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil

from .._asking.launch import WRAPPER
from .._util.foreground import Foreground, Tail
from . import traces
from .orders import Order, Respond
from .watch import Watch


def run(watch: Watch, command: list[str], stall: float | None, name: str | None) -> int:
    """The program's status, negative for a signal. Raises OSError if it cannot start."""
    watch.env.program = command
    watch.ask_for(stall, name)
    registration, meter, tail = watch.registration, watch.meter, Tail()

    def on_output(data: bytes) -> None:
        tail.add(data)
        meter.has_progress, meter.repeat = True, meter.repeat + 1

    if registration is None:  # the user has been warned, and the program runs all the same
        return Foreground(command, os.environ, lambda data: None).wait()
    exit = traces.exit_of(126)
    try:
        names = registration.folder.path.name, Path(registration.process.log).name
        environment = {**os.environ, WRAPPER: "/".join(names)}
        program = Foreground(command, environment, on_output)
        registration.process.pid, registration.read_output = program.pid, tail.text
        registration.take_order = _signaller(psutil.Process(program.pid))
        with watch.guarded():
            registration.publish(tell=True)
        status = program.wait()
        exit = traces.exit_of(status)
        # Whoever read its output has had enough, as with `| head`.
        if sys.platform != "win32" and status == -signal.SIGPIPE:
            exit = replace(exit, was_interrupted=True)
        return status
    finally:
        with watch.guarded():
            registration.end(exit)


def _signaller(program: psutil.Process) -> Callable[[Order, Respond], None]:
    def take(order: Order, respond: Respond) -> None:
        """To all that it has started, as a terminal's Ctrl-C goes."""
        family = [program]
        with contextlib.suppress(psutil.Error):
            family += program.children(recursive=True)
        for process in family if order.kind in ("interrupt", "kill") else ():
            with contextlib.suppress(psutil.Error):
                if order.kind == "kill":
                    process.kill()
                elif sys.platform != "win32":  # where psutil raises ValueError
                    process.send_signal(signal.SIGINT)
                    process.resume()

    return take
