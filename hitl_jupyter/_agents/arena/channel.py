"""The arena as a channel: it watches each deadline, and asks the panel shortly before it."""

import threading
import time

from ..._core.model import State
from ..._core.protocols import Channel
from .panel import Panel

_MARGIN = 1.0  # seconds before the deadline at which the votes are counted
_CLOSING = 0.5  # seconds that closing waits for the panels to stop


class Arena(Channel):
    name = "arena"

    def __init__(self, panel: Panel, lead: float) -> None:
        self._panel, self._lead = panel, lead
        self._waiting: dict[str, State] = {}
        self._running: dict[str, tuple[threading.Thread, threading.Event]] = {}

    def show(self, state: State) -> None:
        question_id = state.question.id
        if not state.is_open:
            self._waiting.pop(question_id, None)
            if question_id in self._running:
                self._running[question_id][1].set()
        elif state.deadline is not None and question_id not in self._running:
            self._waiting[question_id] = state

    def poll(self, final: bool) -> float | None:
        now, pauses = self.sink.now(), []
        for question_id, (thread, stop) in list(self._running.items()):
            if stop.is_set() and not thread.is_alive():
                del self._running[question_id]
        for question_id, state in list(self._waiting.items()):
            left = (state.deadline or now) - now
            if left > self._lead:
                pauses.append(left - self._lead)
            elif left > 0:  # past the deadline, it stays waiting in case that is extended
                del self._waiting[question_id]
                self._start_panel(state, left - min(_MARGIN, left / 4))
        return min(pauses, default=None)

    def close(self) -> None:
        end = time.monotonic() + _CLOSING
        for _, stop in self._running.values():
            stop.set()
        for thread, _ in self._running.values():  # so that no command outlives the process
            thread.join(max(0.0, end - time.monotonic()))

    def _start_panel(self, state: State, budget: float) -> None:
        stop = threading.Event()

        def run() -> None:
            advice = self._panel.advise(state.question, budget, stop)
            if not stop.is_set():
                self.sink.advise(state.question.id, advice)

        thread = threading.Thread(target=run, name="hitl-panel", daemon=True)
        self._running[state.question.id] = thread, stop
        thread.start()
