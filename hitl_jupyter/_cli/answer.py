"""Answer an open question, with an option's number, letter or label, yes or no, or a value.

An answer to a provisional choice comes too late for the code, and counts as a review of it.

examples:
  hitl answer k7m2p-1 5e-5
  hitl answer k7m2p-2 no --reason "the backup has not finished"
  hitl answer k7m2p-4 lr=3e-4 amp=no
  hitl answer k7m2p-5 /skip
  hitl answer k7m2p-3 --extend
"""

import argparse
import time

from .._app import App
from .._core import present
from .._core.errors import Unanswered, UsageError, suggest
from .._core.model import COMMANDS, Outcome, Reply
from .._core.words import say
from .._log import answering, layout, reader
from .._log.mail import Letter
from .._util import waits
from . import shared

_RESPONSE_TIMEOUT = 10.0  # seconds that the process which asked has to read the answer


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("value", nargs="*", metavar="VALUE")
    parser.add_argument("--reason", metavar="TEXT", help="kept in the log")
    for flag, text in (("extend", "wait 10 more minutes"), ("stop", "cancel the question")):
        parser.add_argument(f"--{flag}", action="store_const", const=flag, dest="action", help=text)
    shared.add_flags(parser, "--dir")


def magic(app: App, options: argparse.Namespace) -> None:
    if bool(options.value) == bool(options.action):
        raise UsageError("Give a VALUE, or one of --extend and --stop.")
    roots = shared.roots(app, options)
    question_id = options.id.strip().lower()
    text = " ".join(options.value)
    action = options.action or COMMANDS.get(text.lower())
    reply = Reply(
        question_id,
        "cli",
        action or "answer",
        text=None if action else text,
        reasoning=options.reason,
        responder=app.env.user,
    )
    result: Outcome | Letter | None = None
    if run := next(filter(None, (layout.locate(question_id, root) for root in roots)), None):
        try:
            result = answering.deliver(run, reply, time.time(), app.env.redactor())
        except OSError as error:
            raise UsageError(f"The answer could not be written in {run.path}: {error}") from None
    outcome = _wait(result) if isinstance(result, Letter) else result
    if outcome is None or outcome.kind == "unknown":
        known = [entry.state.question.id for entry in reader.pending(roots)]
        advice = suggest(question_id, known) if known else "None is open there."
        raise UsageError(f"No question in {roots[0]} has the id {options.id!r}. {advice}")
    if outcome.kind in ("invalid", "refused"):
        raise UsageError(outcome.message)
    if outcome.kind == "late":
        raise Unanswered(outcome.message)
    print(present.printable(outcome.message))


def _wait(letter: Letter) -> Outcome:
    if outcome := waits.until(letter.response, _RESPONSE_TIMEOUT):
        return outcome
    return Outcome("forwarded", say("en", "forwarded") + " It is busy, and has not read it yet.")
