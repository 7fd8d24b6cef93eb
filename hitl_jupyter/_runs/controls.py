"""What each order does to this run, and the words for what came of it."""

import os
from collections import deque
from typing import Any

from .._asking.asker import Asker
from .._core.errors import UsageError
from .._core.model import Outcome
from .._core.redaction import MARK
from .._core.runs import Change
from .._core.times import span
from .._core.values import label_of
from .._log.steered import UNDONE
from .knob import Knob
from .meter import NO_STEP, Meter
from .orders import Order
from .words import say

PAUSE = 1800.0
_MARKED = 50  # changes, on a live curve


class Controls:
    """The knobs, the pause and the stop. Each change is logged before it takes effect."""

    def __init__(self, asker: Asker, meter: Meter) -> None:
        self._asker, self._env, self._meter, self._pid = asker, asker.env, meter, os.getpid()
        self.knobs: dict[str, Knob[Any]] = {}
        self.changes: deque[Change] = deque(maxlen=_MARKED)
        self.paused_until: float | None = None
        self.cell = "", 0.0  # the digest of the one whose steps are counted, and when it began
        self.has_news = False  # for the record

    def obey(self, order: Order, *, needs_the_log: bool) -> Outcome:
        """Among ranks, a change lands even if it cannot be logged, as it does on the others."""
        if order.kind == "set":
            return self._obey_set(order, needs_the_log)
        if order.kind == "stop":
            if not self._meter.should_stop:
                self._log(order)
            self._meter.should_stop, self.paused_until = True, None
            return self._done("was_stopped")
        if order.kind == "resume":
            if self.paused_until is None:
                return self.refusal("not_paused")
            self._log(order)
            self.paused_until = None
            return self._done("was_resumed")
        if not self._meter.has_progress:
            return self.refusal("cannot_pause")
        now = self._env.clock.now()
        if self.paused_until is None:
            self._log(order)
        self.paused_until, self.has_news = (self.paused_until or now) + PAUSE, True
        return self._done("was_paused", length=span(self.paused_until - now, self._env.language()))

    def replay(self, change: Change) -> None:
        """Raises UsageError, since going on without it would be another experiment."""
        if MARK in str(change.value):
            raise UsageError(f"Replay: {change.name!r} was set to a secret, which is not logged.")
        order = Order(change.kind, change.name, change.value, change.by, "replay")
        outcome = self.obey(order, needs_the_log=False)
        if change.channel == UNDONE:
            if outcome.kind == "accepted":  # its on_change did not raise this time
                self._take_back(self.knobs[change.name], change.before)
        elif outcome.kind != "accepted":
            what = f"{change.name} to {change.value!r}"
            raise UsageError(f"Replay: the recorded run set {what} here. {outcome.message}")

    def set_by_code(self, knob: Knob[Any], value: object) -> None:
        if value != knob.current:
            self._log(Order("set", knob.name, value, None, "code"), knob.current)
            self._apply(knob, value)

    def refusal(self, key: str, **words: object) -> Outcome:
        return Outcome("invalid", say(self._env.language(), key, **words))

    def _obey_set(self, order: Order, needs_the_log: bool) -> Outcome:
        if (knob := self.knobs.get(order.name)) is None:
            return self.refusal("no_such_knob", name=order.name, names=", ".join(self.knobs) or "–")
        name, before = knob.name, knob.current
        try:
            value = knob.bounds.check(order.value)
        except ValueError:
            fits = knob.bounds.describe(self._env.language())
            return self.refusal("bad_value", name=name, fits=fits)
        if not self._log(order, before) and needs_the_log:
            self.changes.pop()
            return self.refusal("not_logged")
        try:
            self._apply(knob, value)
        except Exception as error:
            self._env.say(self._env.redactor()(f"on_change of {name!r} raised {error!r}"))
            # Only the type goes to the chat, since the message may hold the user's data.
            kind = type(error).__name__
            return self.refusal("on_change_failed", name=name, error=kind, value=label_of(before))
        return self._done("was_set", name=name, old=label_of(before), new=label_of(value))

    def _apply(self, knob: Knob[Any], value: object) -> None:
        before, knob.current = knob.current, value
        try:
            if knob.on_change is not None:
                knob.on_change(value)
        except BaseException:
            self._take_back(knob, before)
            raise
        finally:
            self.has_news = True

    def _take_back(self, knob: Knob[Any], before: object) -> None:
        value, knob.current = knob.current, before
        self._log(Order("set", knob.name, before, None, UNDONE), value)

    def _log(self, order: Order, before: object = None) -> bool:
        meter, redact = self._meter, self._env.redactor()
        kind: Any = order.kind
        what = order.name, redact.data(before), redact.data(order.value), order.by, order.channel
        where = self._step, meter.lap, meter.repeat, *self.cell
        change = Change(kind, self._env.clock.now(), *what, *where)
        self.changes.append(change)
        self.has_news = True
        # A test's changes are not for the log, and a forked child must leave its parent's alone.
        is_exempt = bool(self._asker.scripts) or os.getpid() != self._pid
        return is_exempt or self._asker.run.events.add(change)

    def _done(self, key: str, **words: object) -> Outcome:
        language, step = self._env.language(), self._step
        at = "" if step is None else say(language, "at_step", step=label_of(step))
        return Outcome("accepted", self._env.redactor()(say(language, key, at=at, **words)))

    @property
    def _step(self) -> float | None:
        return None if self._meter.step == NO_STEP else self._meter.step
