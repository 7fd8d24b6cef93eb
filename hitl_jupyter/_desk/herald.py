"""Tells the phone that a secret is needed, without giving it a question to answer."""

import functools
from dataclasses import replace
from typing import Literal

from .._core.model import Notice, State
from .._core.protocols import Channel, Sink
from .._core.words import say
from .desk import Desk


class Herald:
    """Stands in for a remote channel, and gives it a notice in place of the question."""

    role: Literal["remote"] = "remote"

    def __init__(self, channel: Channel, desk: Desk) -> None:
        self.name, self._channel, self._send = channel.name, channel, desk.notify

    def start(self, sink: Sink) -> None:
        self._sink = sink

    def show(self, state: State) -> None:
        question = state.question
        given = state.decision is not None and state.decision.answer is not None
        ending = say(question.language, "secret_given" if given else "secret_local")
        notice = Notice(question.id, f"{question.text} {ending}", question.asked_at)
        notice = replace(notice, language=question.language, origin=question.origin)
        self._send(
            notice, self._channel, functools.partial(self._sink.report, question.id, self.name)
        )

    def notify(self, notice: Notice) -> None:
        """The channel itself gets notices."""

    def poll(self, final: bool) -> None:
        return None

    def close(self) -> None:
        """The channel is closed by its own worker."""
