"""Ctrl-C and SIGTERM, where Python's own handling does not reach us."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any


def for_this_thread(shell: Any) -> Callable[[], bool]:
    """A test of whether this thread's wait should end. Ctrl-C reaches only the main thread.

    While the main thread handles the interrupt it may wait for this one, as on leaving
    `with ThreadPoolExecutor()`. So the test looks at the exception that it is handling.
    """
    main = threading.main_thread()
    if threading.current_thread() is main:
        return lambda: False

    loop, waking = getattr(getattr(shell, "kernel", None), "io_loop", None), threading.Lock()

    def is_interrupted() -> bool:
        # In an `await` cell the kernel acts on Ctrl-C only when its loop next wakes.
        if loop is not None and waking.acquire(blocking=False):
            loop.add_callback(waking.release)
        error: Any = sys._current_exceptions().get(main.ident or 0)
        error = error[1] if isinstance(error, tuple) else error  # before Python 3.12
        # A script that has ended waits for its threads too.
        if error is None and shell is None and not hasattr(sys, "ps1"):
            error = getattr(sys, "last_value", None)
        return any(isinstance(e, KeyboardInterrupt) for e in (error, error and error.__context__))

    return is_interrupted


def before_termination(finish: Callable[[], None]) -> None:
    """Have `finish` run in a pool's worker, which `with Pool():` ends by SIGTERM at once."""
    if sys.platform == "win32":  # where it cannot be caught
        return
    multiprocessing = sys.modules.get("multiprocessing")
    in_pool = multiprocessing and multiprocessing.current_process().daemon
    can_catch = threading.current_thread() is threading.main_thread()
    if not (in_pool and can_catch and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL):
        return
    once, pid = threading.Lock(), os.getpid()

    def end(*_: object) -> None:
        with once:
            try:
                if os.getpid() == pid:
                    finish()
            finally:
                os._exit(128 + signal.SIGTERM)

    def listen() -> None:
        # A handler waits for the main thread, which may be stuck in native code.
        while signal.SIGTERM not in os.read(heard, 64):
            pass
        end()

    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    signal.signal(signal.SIGTERM, end)
    threading.Thread(target=listen, name="hitl-sigterm", daemon=True).start()
