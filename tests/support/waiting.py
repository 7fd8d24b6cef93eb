"""Waiting on conditions."""

import contextlib
import threading
import time
from concurrent.futures import Future

import hitl_jupyter as hitl
from hitl_jupyter import _wiring
from hitl_jupyter._core.model import Reply


def until(condition, timeout=45):
    """The condition's first true value."""
    end = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < end, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def in_background(function, *args, **kwargs):
    """A future. Its thread is a daemon, so a failed test cannot hang the run."""
    future = Future()

    def call():
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


@contextlib.contextmanager
def person(*texts):
    """Types these replies, one for each question that this process asks."""

    def answer():
        for text in texts:
            desk = until(lambda: _wiring.current().started_desk)
            [ticket] = until(lambda desk=desk: [t for t in desk.open_tickets if t.begun])
            assert desk.hear(Reply(ticket.id, "cli", text=text)).result(30).kind == "accepted"

    typing = in_background(answer)
    yield
    typing.result(30)


def open_question(containing=""):
    """The oldest open question in the test's folder, whichever process asked it."""
    return until(
        lambda: next(
            (d for d in hitl.decisions() if d.status == "pending" and containing in d.question),
            None,
        )
    )
