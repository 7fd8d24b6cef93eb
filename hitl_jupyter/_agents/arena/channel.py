"""The arena as a channel: it watches each deadline, and convenes the panel in time for it."""

import threading
import time
from typing import Literal

from ..._core.model import Notice, State
from ..._core.protocols import Sink
from .panel import Panel

_MARGIN = 1.0  # seconds before the deadline at which the votes are counted
_CLOSING = 0.5


class Arena:
    name = "arena"
    role: Literal["local"] = "local"

    def __init__(self, panel: Panel, lead: float) -> None:
        self._panel, self._lead = panel, lead
        self._waiting: dict[str, State] = {}
        self._sitting: dict[str, tuple[threading.Thread, threading.Event]] = {}

    def start(self, sink: Sink) -> None:
        self._sink = sink

    def show(self, state: State) -> None:
        question_id = state.question.id
        if not state.is_open:
            self._waiting.pop(question_id, None)
            if question_id in self._sitting:
                self._sitting[question_id][1].set()
        elif state.deadline is not None and question_id not in self._sitting:
            self._waiting[question_id] = state

    def notify(self, notice: Notice) -> None:
        """Notices are for people."""

    def poll(self, final: bool) -> float | None:
        now, pauses = self._sink.now(), []
        for question_id, (thread, stop) in list(self._sitting.items()):
            if stop.is_set() and not thread.is_alive():
                del self._sitting[question_id]
        for question_id, state in list(self._waiting.items()):
            left = (state.deadline or now) - now
            if left > self._lead:
                pauses.append(left - self._lead)
            elif left > 0:  # else nothing is sent, unless the deadline is extended
                del self._waiting[question_id]
                self._convene(state, left - min(_MARGIN, left / 4))
        return min(pauses, default=None)

    def close(self) -> None:
        end = time.monotonic() + _CLOSING
        for _, stop in self._sitting.values():
            stop.set()
        for thread, _ in self._sitting.values():  # so that no command outlives the process
            thread.join(max(0.0, end - time.monotonic()))

    def _convene(self, state: State, budget: float) -> None:
        stop = threading.Event()

        def sit() -> None:
            advice = self._panel.advise(state.question, budget, stop)
            if not stop.is_set():
                self._sink.advise(state.question.id, advice)

        thread = threading.Thread(target=sit, name="hitl-panel", daemon=True)
        self._sitting[state.question.id] = thread, stop
        thread.start()
