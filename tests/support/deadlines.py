"""Deadlines that come when a test says so. A short one would race with the test's own steps."""

import math
from dataclasses import replace
from pathlib import Path

from hitl_jupyter import _app
from hitl_jupyter._core.lifecycle import Tick
from hitl_jupyter.testing._questions import delivered, in_background, start, until

# Code for a script or a kernel: to have this module, and to follow `cue`.
_TESTS = str(Path(__file__).parents[1])
IMPORT = f"import sys; sys.path.append({_TESTS!r}); from support import deadlines\n"
ON_CUE = IMPORT + "deadlines.follow_cues()\n"


def expire(text):
    """Brings the deadline of this process's question to now, once it is open. Returns that time."""
    desk = until(lambda: _app.current().run.started_desk)
    [ticket] = until(
        lambda: [t for t in desk.open_tickets if t.begun and text in t.state.question.text]
    )
    now = desk.clock.now()

    def move():
        ticket.state = replace(ticket.state, deadline=now)
        desk.tell(ticket.id, Tick())

    desk._jobs.put(move)
    return now


def unanswered(text, *options, **arguments):
    """What the code gets when a question reaches the phone, and nobody answers."""
    answer = start(text, *options, **arguments)
    delivered(text)
    expire(text)
    return answer.result(45)


def cue(text=""):
    """`expire`, in the process that began with ON_CUE in this folder."""
    with Path("cues").open("a") as cues:
        print(text, file=cues)


def follow_cues():
    def follow():
        with Path("cues").open() as cues:
            while True:
                expire(until(cues.readline, timeout=math.inf).strip())

    Path("cues").touch()
    in_background(follow)
