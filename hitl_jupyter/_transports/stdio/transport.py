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
from dataclasses import replace

from ..._channels.chat.buttons import Rows
from ..._channels.chat.message import Message, Response
from ..._channels.chat.sent import ChatQuestion, SentQuestion
from ..._channels.chat.text_chat import TextChat
from ..._channels.http import loads
from ..._channels.notices import ChatNotice
from ..._config import Settings
from ..._core import present, replies
from ..._core.model import Json, State
from ..._core.protocols import ChannelError
from ..._core.times import to_iso
from ..base import BaseTransport
from ..job import Job, Values

_LONGEST = 2**20


class Stdio(TextChat):
    name = "stdio"
    knows_sender = False
    paces_notices = False
    untold = ("accepted",)

    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__(None, (), redact)
        self._numbers, self._unended = itertools.count(), b""

    def show_notice(self, item: ChatNotice) -> None:
        notice, redact = item.notice, self.redact
        offered = [{"label": redact(b.label), "command": redact(b.command)} for b in notice.buttons]
        more: dict[str, Json] = {"buttons": offered} if offered else {}
        if notice.state:
            details = redact("\n".join(present.context_lines(notice.context)))
            more |= {"state": notice.state, "details": details}
        text = self.redact(notice.text)
        self._emit("notice", key=notice.key, level=notice.level, text=text, **more)

    def send_question(self, question: ChatQuestion) -> None:
        (self._send_open if question.state.is_open else self.send_outcome)(question.state)
        self.mark_sent(question, None)
        # Its JSON has every option's mark, whatever its text has room for.
        question.record = replace(question.record, has_menu=True)

    def _send_open(self, state: State) -> None:
        question = state.question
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
            text=self.text_of(state),
        )

    def send_outcome(self, state: State) -> None:
        status = state.decision and state.decision.status
        self._emit("outcome", id=state.question.id, status=status, text=self.text_of(state))

    def send(self, words: str, rows: Rows) -> str | None:
        self._emit("hint", text=words)
        return None

    def respond(self, response: Response) -> None:
        self.send(self.redact(response.outcome.message), [])

    def follows(self, message: Message, question: SentQuestion) -> bool:
        """Earlier input was read and dropped just before the question was sent."""
        return True

    def pause(self, age: float, is_open: bool) -> float:
        return 0.1 if is_open else 1.0

    def read(self) -> list[Message]:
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
        about, reasoning = str(fields.get("id") or "").lower(), str(fields.get("reasoning") or "")
        number, text = str(next(self._numbers)), "none" if answer == [] else text.strip()
        return Message(
            number, text, None, time.time(), about=about or None, reasoning=reasoning or None
        )

    def _emit(self, event: str, **fields: Json) -> None:
        try:
            # One write, so that the script's own output cannot land inside the line.
            sys.stdout.write(json.dumps({"hitl": event, **fields}) + "\n")
            sys.stdout.flush()
        except (OSError, ValueError):
            raise ChannelError("standard output is closed. Keep it open as a pipe") from None


class Transport(BaseTransport[Settings]):
    label = "A harness that runs my scripts (stdio)"
    uses_own_streams = True

    def channel(self) -> Stdio:
        advice = "Unset HITL_TRANSPORT, or run: hitl setup --redo"
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        if getattr(shell, "kernel", None) is not None or os.isatty(0):
            cause = "stdio is for a harness's pipes, not a notebook or terminal"
            raise ChannelError(f"{cause}. {advice}")
        if os.name != "posix":
            raise ChannelError(f"stdio needs Linux or macOS. {advice}")
        return Stdio(self.redactor)

    def set_up(self, job: Job[Settings]) -> Values:
        job.talk.say(
            "Questions go out on standard output, so this serves only a harness's scripts."
        )
        return {}
