"""For a harness that runs this process: a JSON line out for each event, a line in for a reply.

Whatever writes the reply may be a model, so it counts as an unknown sender.
"""

import itertools
import json
import os
import select
import sys
import time
from collections.abc import Callable

from .._core import present, replies
from .._core.model import Json, Notice, Outcome, Question, State
from .._core.protocols import ChannelError
from .._core.times import to_iso
from .chat.board import Note
from .chat.channel import Chat
from .chat.message import Message
from .http import loads

_LONGEST = 2**20


def check_streams() -> None:
    advice = "Unset HITL_TRANSPORT, or run: hitl setup --redo"
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if getattr(shell, "kernel", None) is not None or os.isatty(0):
        raise ChannelError(f"stdio is for a harness's pipes, not a notebook or terminal. {advice}")
    if os.name != "posix":
        raise ChannelError(f"stdio needs Linux or macOS. {advice}")


class Stdio(Chat):
    name = "stdio"
    knows_sender = False

    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__(None, (), redact)
        self._numbers, self._unended = itertools.count(), b""

    def notify(self, notice: Notice) -> None:
        self._emit("notice", key=notice.key, level=notice.level, text=self._redact(notice.text))

    def _has_menu(self, question: Question) -> bool:
        """Its JSON has every option's mark, whatever its text has room for."""
        return True

    def _ask(self, state: State) -> str | None:
        question = state.question
        if not state.is_open:
            self._tell_outcome(state)
            return None
        options = [
            {
                "mark": mark,
                "label": None if question.private else question.choices[index].label,
                "answerable": not (question.named_only or question.is_final(question.pick(index))),
                "recommended": present.is_recommended(question, index),
            }
            for index, mark in enumerate(replies.menu(question))
        ]
        self._emit(
            "question",
            id=question.id,
            question=question.text,
            options=options,
            deadline=state.deadline and to_iso(state.deadline),
            answerable=not question.named_only,
            text=self._text_of(state),
        )
        return None

    def _tell_outcome(self, state: State) -> None:
        status = state.decision and state.decision.status
        self._emit("outcome", id=state.question.id, status=status, text=self._text_of(state))

    def _send(self, words: str) -> str | None:
        self._emit("hint", text=words)
        return None

    def _respond(self, message: Message, outcome: Outcome) -> None:
        if outcome.kind != "accepted":
            self._send(self._redact(outcome.message))

    def _follows(self, message: Message, note: Note, named: bool) -> bool:
        """All that was in the pipe before the question was read, and dropped, before it went."""
        return note.sent is not None

    def _pause(self, age: float, is_open: bool) -> float:
        return 0.1 if is_open else 1.0

    def _read(self) -> list[Message]:
        data = self._unended
        try:
            while len(data) < _LONGEST and select.select([0], [], [], 0)[0]:
                if not (more := os.read(0, 65536)):
                    raise EOFError
                data += more
        except (OSError, EOFError):
            if not data:
                raise ChannelError("standard input is closed. Keep it open as a pipe") from None
            data += b"\n"
        *lines, self._unended = data.split(b"\n")
        if len(data) >= _LONGEST:  # a flood, whose rest could pass for a later question's reply
            self._unended = b""
            raise ChannelError("standard input holds more than replies. Give it a pipe of its own")
        return [self._message(line.decode(errors="replace")) for line in lines if line.strip()]

    def _message(self, line: str) -> Message:
        fields = loads(line)
        answer = fields.get("answer") if fields else line
        answer = "" if answer is None else answer
        parts = answer if isinstance(answer, list) else [answer]
        text = ", ".join(part if isinstance(part, str) else json.dumps(part) for part in parts)
        return Message(
            str(next(self._numbers)),
            "none" if answer == [] else text.strip(),
            None,
            time.time(),
            about=str(fields["id"]).lower() if fields.get("id") else None,
            reasoning=str(fields["reasoning"]) if fields.get("reasoning") else None,
        )

    def _emit(self, event: str, **fields: Json) -> None:
        try:
            # One write, so that the script's own output cannot land inside the line.
            sys.stdout.write(json.dumps({"hitl": event, **fields}) + "\n")
            sys.stdout.flush()
        except (OSError, ValueError):
            raise ChannelError("standard output is closed. Keep it open as a pipe") from None
