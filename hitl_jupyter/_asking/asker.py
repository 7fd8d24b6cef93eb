"""The way in to this package: it asks a question, or sends a notice, with a process's parts."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._core.text import clip
from .._core.words import channel_name

if TYPE_CHECKING:
    from .._config import Settings
    from .._core.model import Notice
    from .._core.protocols import Channel
    from .asked import AskedQuestion
    from .channels import Channels
    from .cluster.worker import Connection
    from .environment import Environment
    from .front import Front
    from .request import Request
    from .run import Run
    from .script import Script

_LOGGED = 2000  # characters of a notice


class Asker:
    # Set in a Dask worker that a notebook has attached.
    dask_connection: Callable[[], Connection] | None = None

    def __init__(
        self, env: Environment, front: Front, channels: Channels, run: Run, scripts: list[Script]
    ) -> None:
        self.env, self.front, self.channels, self.run = env, front, channels, run
        self.scripts = scripts  # those of `testing.answers` that are in force, innermost last

    def submit(self, request: Request, context: object = None) -> AskedQuestion:
        """Ask, and return without waiting."""
        question = self._question(request, context)
        question.open()
        return question

    def notify(self, text: str, key: str | None = None, context: object = None) -> None:
        """To the log, and to the phone, or with none to the error stream."""
        from .._core.runs import Note

        text, redact = text.strip(), self.env.redactor()
        if not self.send_notice(text, key, context):
            self.env.say(redact(text))
        if not self.scripts:
            kept = clip(redact(text), _LOGGED, middle=True)
            self.run.events.add(Note(self.env.clock.now(), clip(redact(key or text), 200), kept))

    def send_notice(self, text: str, key: str | None = None, context: object = None) -> bool:
        """Returns whether there was anywhere to send it."""
        from .._core.model import Notice
        from .context import snapshot

        env, settings = self.env, self.env.settings()
        if not self._phone(settings):
            return False
        redact, origin = env.redactor(settings), env.origin(self.front.cell_run())
        key, text, blocks = redact(key or text), redact(text), snapshot(context, redact)
        notice = Notice(key, text, env.clock.now(), "info", blocks, settings.language, origin)
        with self.run.lock:
            notice = self.run.desk(settings).notice_flood.merged(notice)
        return self.send(notice)

    def send(self, notice: Notice) -> bool:
        """From this process. Failures are told as they happen."""
        from . import interrupts

        def report(channel: str, error: str | None) -> None:
            if error is not None:
                self.env.warn(f"A notice did not reach {channel_name('en', channel)}: {error}")

        if channels := self._phone(settings := self.env.settings()):
            interrupts.before_termination(self.run.close)
            self.run.desk(settings).notify(notice, channels, report)
        return bool(channels)

    def _phone(self, settings: Settings) -> list[Channel]:
        return [] if self.scripts or self.run.replay(settings) else self.channels.remote(settings)

    def prepare_notices(self) -> bool:
        """Start the phone's threads, which cannot start during exit. False if there is no phone."""
        settings = self.env.settings()
        if channels := self.channels.remote(settings):
            self.run.desk(settings).prepare(channels)
        return bool(channels)

    def _question(self, request: Request, context: object) -> AskedQuestion:
        """A test's script settles it, or else the notebook of this worker, or this process."""
        env, front, run = self.env, self.front, self.run
        if self.scripts:
            from .script import ScriptedQuestion

            return ScriptedQuestion(env, front, run, request, self.scripts)
        if "multiprocessing" in sys.modules and not request.collective:
            from .cluster import worker

            if connection := (self.dask_connection or worker.connect_to_notebook)():
                return worker.WorkerQuestion(env, front, run, request, context, connection)
        from .local import LocalQuestion

        return LocalQuestion(env, front, self.channels, run, self.send_notice, request, context)
