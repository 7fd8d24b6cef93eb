"""Tells a script's error stream what was asked and how it ended. It reads nothing."""

import io
import os
import sys

from .._core import present
from .._core.model import State
from .._core.protocols import Channel
from . import screen


class Console(Channel):
    name = "console"

    def __init__(self) -> None:
        self._told: dict[str, set[str]] = {}

    def show(self, state: State) -> None:
        question = state.question
        lines = []
        if state.is_open and question.id not in self._told:
            self._told[question.id] = set()
            lines += [present.as_text(state, outside=True), present.how_to_answer(question)]
        if (told := self._told.get(question.id)) is not None:
            news = [text for text, _ in present.whereabouts(state) if text not in told]
            told.update(news)
            lines += news if state.deliveries or state.first_use else []
            if not state.is_open:
                del self._told[question.id]
                lines.append(f"{question.id}: {present.outcome(state, outside=True)}")
        if lines:
            print(present.printable("\n".join(lines)), file=sys.stderr, flush=True)
            # If the program has redirected sys.stderr, a person at the terminal would miss this.
            is_file = isinstance(sys.stderr, io.StringIO | io.TextIOWrapper)
            if is_file and os.isatty(2) and not sys.stderr.isatty():
                screen.write("\n".join([*lines, ""]))
