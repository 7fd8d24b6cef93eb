"""A prompt on the terminal, which ends when the deadline or another channel settles it."""

import functools
import os
import select
import sys
import threading
import time
from concurrent.futures import Future
from dataclasses import replace

from .._core import present, replies
from .._core.model import COMMANDS, Action, Outcome, Reply, State
from .._core.protocols import Channel
from . import screen

_ACTIONS: dict[str, Action] = {"+": "extend", **COMMANDS}
_STDIN = 0


def is_attached() -> bool:
    """Whether a person could answer here. A background job that read its terminal would stop."""
    if sys.platform == "win32":  # its console cannot be read with a deadline through select
        return False
    try:
        return screen.descriptor() is not None and os.tcgetpgrp(_STDIN) == os.getpgrp()
    except OSError:
        return False


class Terminal(Channel):
    """Both a channel and the presence that goes with it. Questions take turns, oldest first."""

    name = "terminal"

    def __init__(self, user: str | None) -> None:
        self._user = user
        self._lock = threading.RLock()
        self._open: dict[str, State] = {}
        self._prompted: State | None = None
        self._ended = self._masked = False
        self._last_input = time.time()

    def away(self, idle_after: float) -> str | None:
        if self._ended or not is_attached():
            return "headless"
        return "idle" if self.idle_for() >= idle_after else None

    def idle_for(self) -> float:
        # Any program's read of the terminal moves its access time, though only every 8 s.
        return time.time() - max(self._last_input, os.fstat(_STDIN).st_atime)

    def show(self, state: State) -> None:
        with self._lock:
            before = self._open.get(state.question.id)
            if state.is_open:
                self._open[state.question.id] = state
            elif before is not None:
                del self._open[state.question.id]
            prompted = self._prompted is not None and self._prompted is before
            if not state.is_open and state.review is None and (before or not state.deliveries):
                if self._prompted is None:  # it was never asked here, so it is ordinary output
                    print(present.printable(present.outcome(state)), file=sys.stderr, flush=True)
                else:
                    screen.write(("\n" if prompted else "") + present.outcome(state) + "\n")
            if prompted and before is not None:
                self._prompted = state if state.is_open else None
                news = set(present.whereabouts(state)) - set(present.whereabouts(before))
                if state.is_open and news:
                    screen.write("\n" + "\n".join(text for text, _ in news) + "\n> ")
                elif not state.is_open:
                    self._discard_typing()
                    self._echo(True)
            if self._prompted is None and self._open:
                self._prompt(next(iter(self._open.values())))
            elif self._prompted is None:
                screen.show_bars()

    def poll(self, final: bool) -> float | None:
        with self._lock:
            if self._prompted is None or self._ended:
                return None
            screen.hide_bars()  # their library may have been imported since
            if is_attached() and select.select([_STDIN], [], [], 0)[0]:
                self._read(self._prompted)
            return 0.05

    def close(self) -> None:
        self._echo(True)
        screen.show_bars()

    def _prompt(self, state: State) -> None:
        self._prompted, self._ended = state, False
        self._discard_typing()
        self._echo(not state.question.secret)
        extras = "/stop stops" if state.deadline is None else "+ adds 10 minutes, /stop stops"
        lines = [present.as_text(state, context=True), *(t for t, _ in present.whereabouts(state))]
        screen.hide_bars()
        # On a line of its own, since the program's last one may be unfinished.
        screen.write("\n".join(["", *lines, f"Type an answer ({extras}).", "> "]))

    def _read(self, state: State) -> None:
        data = os.read(_STDIN, 65536)
        self._last_input = time.time()
        if not data:
            self._ended = True
            screen.write("\nInput closed. The question stays open elsewhere.\n")
            screen.show_bars()
            return
        text = data.decode(sys.stdin.encoding if sys.stdin else "utf-8", "replace").strip()
        question_id, words = state.question.id, replies.plain(text)
        action = _ACTIONS.get(words, "answer")
        proof = text if state.armed is not None and words == state.question.phrase else None
        reply = Reply(question_id, self.name, action, responder=self._user, caution="repeat")
        reply = replace(reply, text=None if proof or action != "answer" else text, proof=proof)
        self.sink.hear(reply).add_done_callback(functools.partial(self._respond, question_id))

    def _respond(self, question_id: str, response: Future[Outcome]) -> None:
        outcome = response.result()
        if outcome.kind != "accepted":
            screen.write(outcome.message + ("\n> " if question_id in self._open else "\n"))

    def _discard_typing(self) -> None:
        """What was typed before a question showed, or for one now closed, answers nothing."""
        if sys.platform != "win32" and is_attached():
            import termios

            termios.tcflush(_STDIN, termios.TCIFLUSH)

    def _echo(self, on: bool) -> None:
        if sys.platform != "win32" and self._masked == on and is_attached():
            import termios

            self._masked, modes = not on, termios.tcgetattr(_STDIN)
            modes[3] = modes[3] | termios.ECHO if on else modes[3] & ~termios.ECHO
            termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
