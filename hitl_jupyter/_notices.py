"""Messages that need no answer: `notify`, and word of a failed cell or a finished run."""

from __future__ import annotations

import linecache
import re
import threading
import traceback
from typing import TYPE_CHECKING, Any, Literal

from ._core.errors import HitlError, UsageError
from ._core.times import span
from ._core.words import channel_name, say

if TYPE_CHECKING:
    from ._wiring import Runtime

Level = Literal["info", "success", "error"]
# Cells of one Run All follow each other more closely than this.
_GAP = 3.0


def send(runtime: Runtime, text: str, key: str | None, context: object, level: Level) -> bool:
    """Returns whether there was anywhere to send it. Failures are told as they happen."""
    from . import _context, _interrupts, _script
    from ._core.model import Notice

    settings = runtime.settings()
    channels = (
        [] if _script.active or runtime.replay(settings) else runtime.remote_channels(settings)
    )
    if not channels:
        return False
    redact, desk = runtime.redactor(settings), runtime.desk(settings)
    notice = Notice(
        redact(key or text),
        redact(text),
        runtime.clock.now(),
        level,
        _context.snapshot(context, redact),
        settings.language,
        runtime.origin(),
    )
    with runtime.lock:
        notice = desk.notice_flood.merged(notice)

    def deliver(role: str) -> None:
        for channel in (channel for channel in channels if channel.role == role):

            def report(error: str | None, name: str = channel.name) -> None:
                if error is not None:
                    runtime.warn(f"A notice did not reach {channel_name('en', name)}: {error}")
                    if role == "remote":
                        deliver("standby")

            desk.notify(notice, channel, report)

    _interrupts.before_termination(runtime.close)
    deliver("remote")
    return True


class RunWatcher:
    """Tells someone who is away that a cell failed, or that a long stretch of cells has ended."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._began: float | None = None
        self._ended = float("-inf")
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        runtime.shell.events.register("pre_run_cell", self._before_cell)
        runtime.shell.events.register("post_run_cell", self._after_cell)

    def close(self) -> None:
        """A headless run's kernel is shut down as soon as its last cell ends."""
        if self._disarm():
            self._tell_of_end()

    def _disarm(self) -> bool:
        with self._lock:
            timer, self._timer = self._timer, None
        if timer is not None:
            timer.cancel()
        return timer is not None

    def _before_cell(self, info: Any) -> None:
        self._disarm()
        now = self._runtime.clock.now()
        if self._began is None or now - self._ended > _GAP:
            self._began = now

    def _after_cell(self, result: Any) -> None:
        self._ended = self._runtime.clock.now()
        error = result and (result.error_in_exec or result.error_before_exec)
        # Whoever interrupted or denied it knows already, and a block has had its own card.
        known = isinstance(error, KeyboardInterrupt | HitlError) and not isinstance(
            error, UsageError
        )
        try:
            if error is None:
                self._await_end()
            elif not known and self._is_wanted():
                self._tell_of_failure(result, error)
        except HitlError:
            pass  # bad settings are for the next question to raise, not for every cell
        if error is not None:
            self._began = None

    def _is_wanted(self) -> bool:
        settings = self._runtime.settings()
        return settings.notify and self._runtime.away(settings.idle_after) is not None

    def _await_end(self) -> None:
        length = self._ended - (self._began or self._ended)
        if length < 1 or length < (settings := self._runtime.settings()).long_run:
            return
        if self._is_wanted() and (channels := self._runtime.remote_channels(settings)):
            self._runtime.desk(settings).prepare(channels)  # no thread can start during exit
            self._timer = threading.Timer(_GAP, self.close)
            self._timer.daemon = True
            self._timer.start()

    def _tell_of_end(self) -> None:
        length = self._ended - (self._began or self._ended)
        language = self._runtime.settings().language
        text = say(language, "run_ended", length=span(length, language))
        send(self._runtime, text, f"ended {self._ended}", None, "success")

    def _tell_of_failure(self, result: Any, error: BaseException) -> None:
        text = say(self._runtime.settings().language, "cell_failed", count=result.execution_count)
        # A message can hold the user's data, and a whole traceback their code.
        private = re.search(r"--private|private\s*=\s*True", result.info.raw_cell or "")
        line = "" if private else _failing_line(error, self._runtime.shell.user_ns)
        detail = f"{type(error).__name__}\n{line}".strip()
        send(self._runtime, text, f"failed {self._ended}", detail, "error")


def _failing_line(error: BaseException, namespace: object) -> str:
    """The line of the cell itself, where it left for the code that failed."""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            return linecache.getline(frame.f_code.co_filename, number).strip()[:200]
    return ""
