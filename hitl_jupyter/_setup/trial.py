"""Sends a test question as a real one is sent, but with a temporary log."""

import contextlib
import math
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from .. import _transports
from .._asking.environment import Environment
from .._config import Settings
from .._core import lifecycle
from .._core.model import Choice, Delivery, Outcome, Question, Reply, State
from .._desk.clock import Clock
from .._desk.desk import Desk
from .._desk.ticket import Ticket
from .._log.store import Store
from .._transports.base import BaseTransport
from .._transports.check import Check, trouble
from .._util import waits

_TEXT = {
    "en": "A test from hitl doctor. Tap OK. With no button that works, reply: OK",
    "zh": "来自 hitl doctor 的测试。请点 OK。若没有可用的按钮，请回复：OK",
}


class _RecordingDesk(Desk):
    """Keeps every reply. A decision does not show if it was a tap, or if a stranger replied."""

    heard: tuple[Reply, ...] = ()

    def hear(self, reply: Reply) -> Future[Outcome]:
        self.heard += (reply,)
        return super().hear(reply)


def trial(
    env: Environment,
    settings: Settings,
    wait: float,
    say: Callable[[str], None],
    failed: set[str],
) -> Iterator[Check]:
    """`failed` names the transport's checks that have failed."""
    transport = _transports.of(settings)
    channel = _transports.build(settings, lambda warning: None)[0]
    redact, tried = env.redactor(settings), threading.Event()

    def watch(state: State) -> None:
        if _tries(state, transport) or not state.is_open:
            tried.set()

    # A relay knows only of questions in the shared folder, so that one stays in the log.
    shared = settings.run_dir if transport.is_relayed else None
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        store = Store(shared or Path(folder), None, None, say)
        desk = _RecordingDesk(store, Clock(), lambda: redact, lambda entry: None)
        stack.callback(desk.close)
        question = _question(env, settings, desk, wait)
        deadline = lifecycle.deadline_of(question)
        state = State(question, deadline, remote=(channel.name,), redact=redact)
        ticket = Ticket(state, [channel], lambda: "away", watch)
        desk.post(ticket)
        desk.begin(ticket)
        while not tried.wait(waits.PIECE):
            pass
        desk.flush()
        deliveries = _tries(ticket.state, transport)
        error = deliveries[0].error if deliveries else "there was no time to send it"
        # An answer can arrive before the send has returned.
        if error and not (ticket.state.decision and ticket.state.decision.channel):
            yield trouble("card", error, fix="Check the network, or give a longer --wait")
            return
        yield Check("card", "ok", f"the test question {question.id} was sent")
        if (entry := _transports.entry(transport.name)) and not entry.is_one_way:
            say("Answer the test question on your phone…")
            waits.result(ticket.decided)
            heard = [reply for reply in desk.heard if reply.question_id == question.id]
            yield _verdict(ticket.state, heard, transport, failed)


def _tries(state: State, transport: BaseTransport[Settings]) -> list[Delivery]:
    """The attempts to reach the phone. Handing the question to a relay is not yet one."""
    relay = transport.name if transport.is_relayed else None
    return [each for each in state.deliveries if each.error or each.channel != relay]


def _question(env: Environment, settings: Settings, desk: Desk, wait: float) -> Question:
    language, longest = settings.language, None if math.isinf(wait) else wait
    test = Question(
        desk.store.new_id(), desk.store.run, "doctor", _TEXT[language], desk.asking_time()
    )
    choices, origin = (Choice("OK", "OK"),), env.origin(None)
    return replace(test, choices=choices, language=language, origin=origin, wait=longest)


def _verdict(
    state: State, heard: list[Reply], transport: BaseTransport[Settings], failed: set[str]
) -> Check:
    if taps := [reply for reply in heard if reply.allowed and reply.literal]:
        return Check("answer", "ok", f"a tap came from {taps[0].responder}")
    if state.decision and state.decision.channel:
        detail = f"a typed reply came from {state.decision.responder or 'the chat'}"
        return transport.missing_tap(failed, has_typed_reply=True) or Check("answer", "ok", detail)
    if strangers := [reply.responder for reply in heard if not reply.allowed]:
        detail = f"only {strangers[0]} answered, who is not on the allowlist"
        fix = f"If that is you, run: hitl setup --redo --allow {strangers[0]}"
        return Check("answer", "fail", detail, fix)
    if fault := transport.missing_tap(failed, has_typed_reply=False):
        return fault
    if error := state.deliveries[-1].error:
        return trouble("answer", error, fix="Name who may answer: hitl setup --redo --allow ID")
    return Check("answer", "fail", "no answer came", "Check the target, or give a longer --wait")
