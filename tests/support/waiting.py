"""Waiting on conditions."""

import contextlib

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core.model import Reply
from hitl_jupyter.testing._questions import in_background, until


@contextlib.contextmanager
def person(*texts):
    """Types these replies, one for each question that this process asks."""

    def answer():
        for text in texts:
            desk = until(lambda: _app.current().run.started_desk)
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
