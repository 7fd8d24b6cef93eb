"""Sends a test question by the road that a real one takes, with a log that is thrown away."""

import contextlib
import math
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path

from .. import _transports
from .._channels.feishu.events import CARD_CALLBACK, MESSAGE_EVENT
from .._config import Settings
from .._core import lifecycle
from .._core.model import Choice, Delivery, Outcome, Question, Reply, State
from .._desk.clock import Clock
from .._desk.desk import Desk
from .._desk.ticket import Ticket
from .._log.store import Store
from .._wiring import Runtime
from .check import Check, trouble
from .feishu import CLIENT

_TEXT = {
    "en": "A test from hitl doctor. Tap OK. With no button that works, reply: OK",
    "zh": "来自 hitl doctor 的测试。请点 OK。若没有可用的按钮，请回复：OK",
}
_CALLBACK = (
    f"In the developer console's Callbacks tab (not Events), choose the long connection, add "
    f"{CARD_CALLBACK}, and publish a new version. Stop any other program that listens on this app"
)
_NO_INPUT = f"If the chat has no input box, also add the event {MESSAGE_EVENT}"


class _Witness(Desk):
    """A decision does not tell a tap from a typed reply, nor of a stranger's."""

    heard: tuple[Reply, ...] = ()

    def hear(self, reply: Reply) -> Future[Outcome]:
        self.heard += (reply,)
        return super().hear(reply)


def trial(
    runtime: Runtime,
    settings: Settings,
    wait: float,
    say: Callable[[str], None],
    hears_taps: bool = True,
) -> Iterator[Check]:
    channel = _transports.build(settings, lambda warning: None)[0]
    redact, tried = runtime.redactor(settings), threading.Event()

    def watch(state: State) -> None:
        if _tries(state) or not state.is_open:
            tried.set()

    # A relay knows only of questions in the shared folder, so that one stays in the log.
    shared = settings.run_dir if channel.name == "relay" else None
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(
            _Witness(
                Store(shared or Path(folder), None, None, say),
                Clock(),
                lambda: redact,
                lambda *_: None,
            )
        ) as desk,
    ):
        question = _question(runtime, settings, desk, wait)
        state = State(
            question, lifecycle.deadline_of(question), remote=(channel.name,), redact=redact
        )
        ticket = Ticket(state, [channel], lambda: "away", watch)
        desk.post(ticket)
        desk.begin(ticket)
        tried.wait()
        desk.flush()
        deliveries = _tries(ticket.state)
        error = deliveries[0].error if deliveries else "there was no time to send it"
        # An answer can overtake the word that the card was sent.
        if error and not (ticket.state.decision and ticket.state.decision.channel):
            yield trouble("card", error, fix="Check the network, or give a longer --wait")
            return
        yield Check("card", "ok", f"the test question {question.id} was sent")
        if channel.name != "webhook":
            say("Answer the test question on your phone…")
            ticket.decided.result()
            heard = [reply for reply in desk.heard if reply.question_id == question.id]
            yield _verdict(ticket.state, heard, channel.name == "feishu" and hears_taps)


def _tries(state: State) -> list[Delivery]:
    """Reaching the relay is not yet reaching the phone."""
    return [each for each in state.deliveries if each.error or each.channel != "relay"]


def _question(runtime: Runtime, settings: Settings, desk: Desk, wait: float) -> Question:
    return Question(
        desk.store.new_id(),
        desk.store.run,
        "doctor",
        _TEXT[settings.language],
        desk.asking_time(),
        choices=(Choice("OK", "OK"),),
        language=settings.language,
        origin=runtime.origin(),
        wait=None if math.isinf(wait) else wait,
    )


def _verdict(state: State, heard: list[Reply], expects_tap: bool) -> Check:
    accepted = [reply for reply in heard if reply.allowed]
    if taps := [reply for reply in accepted if reply.literal]:
        return Check("answer", "ok", f"a tap came from {taps[0].responder}")
    if state.decision and state.decision.channel and expects_tap:
        return Check("answer", "fail", "a typed reply came, but no tap did", _CALLBACK)
    if state.decision and state.decision.channel:
        return Check(
            "answer", "ok", f"a typed reply came from {state.decision.responder or 'the chat'}"
        )
    if strangers := [reply.responder for reply in heard if not reply.allowed]:
        detail = f"only {strangers[0]} answered, who is not on the allowlist"
        return Check(
            "answer",
            "fail",
            detail,
            f"If that is you, run: hitl setup --redo --allow {strangers[0]}",
        )
    if expects_tap:
        detail = "the card was sent, but no tap came. If you did tap, the callback is missing"
        return Check("answer", "fail", detail, f"{_CALLBACK}. {_NO_INPUT}. {CLIENT}")
    if error := state.deliveries[-1].error:
        return trouble("answer", error, fix="Name who may answer: hitl setup --redo --allow ID")
    return Check("answer", "fail", "no answer came", "Check the target, or give a longer --wait")
