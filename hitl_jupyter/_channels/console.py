"""Tells a script's error stream what was asked and how it ended. It reads nothing."""

import io
import os
import sys
from typing import Literal

from .._core import present
from .._core.model import Notice, State
from .._core.protocols import Sink
from . import screen


class Console:
    name = "console"
    role: Literal["local"] = "local"

    def __init__(self) -> None:
        self._told: dict[str, set[str]] = {}

    def start(self, sink: Sink) -> None:
        """It has nothing to hand in."""

    def show(self, state: State) -> None:
        question = state.question
        lines = []
        if state.is_open and question.id not in self._told:
            self._told[question.id] = set()
            lines += [
                present.as_text(state, outside=True),
                present.how_to_answer(question),
            ]
        if (told := self._told.get(question.id)) is not None:
            news = [text for text, _ in present.whereabouts(state) if text not in told]
            told.update(news)
            lines += news if state.deliveries or state.first_use else []
            if not state.is_open:
                del self._told[question.id]
                lines.append(f"{question.id}: {present.outcome(state, outside=True)}")
        if lines:
            print(present.printable("\n".join(lines)), file=sys.stderr, flush=True)
            # The program has put a file or a buffer in its place, and a person may be watching.
            is_file = isinstance(sys.stderr, io.StringIO | io.TextIOWrapper)
            if is_file and os.isatty(2) and not sys.stderr.isatty():
                screen.write("\n".join([*lines, ""]))

    def notify(self, notice: Notice) -> None:
        """Notices are for people who are away."""

    def poll(self, final: bool) -> None:
        return None

    def close(self) -> None:
        """The stream is not ours to close."""
