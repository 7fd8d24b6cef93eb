"""Tells the phone that a secret is needed, without giving it a question to answer."""

import functools
from dataclasses import replace

from .._core.model import Notice, State
from .._core.protocols import Channel
from .._core.words import say
from .desk import Desk


class SecretNoticeChannel(Channel):
    """Stands in for a remote channel, and gives it a notice in place of the question."""

    role = "remote"

    def __init__(self, channel: Channel, desk: Desk) -> None:
        self.name, self._channel, self._send = channel.name, channel, desk.notify

    def show(self, state: State) -> None:
        question = state.question
        given = state.decision is not None and state.decision.answer is not None
        ending = say(question.language, "secret_given" if given else "secret_local")
        notice = Notice(question.id, f"{question.text} {ending}", question.asked_at)
        notice = replace(notice, language=question.language, origin=question.origin)
        self._send(notice, [self._channel], functools.partial(self.sink.report, question.id))
