"""Watches the steps of one training run, and acts on trouble and on what a person asks for.

Every choice here rests on values that the ranks have shared, so all of them act at the same step.
"""

import math
from collections.abc import Callable

from .. import _app
from .._api.questions import notify
from .._api.watching import knob, progress, should_stop, watch
from .._core.runs import Note
from .history import History, describe
from .options import Options
from .protocols import Ranks, State
from .question import MOST_ROLLBACKS, Incident, Question
from .snapshots import Snapshot
from .words import say

_LEAST_SCALE, _MOST_SCALE = 0.0, 100.0
_MOST_SKIPPED = 10  # losses in a row that are not finite, though they never reached the weights
_SAME_INCIDENT = 20  # steps after a rollback in which more bad batches get no new question
_LONGEST_DOUBT = 25  # steps for which high losses may put off a checkpoint, a snapshot or a stop


class Monitor:
    """`save` writes a checkpoint, and gives its path if it knows it. Every rank calls it."""

    def __init__(
        self,
        state: State,
        ranks: Ranks,
        options: Options,
        save: Callable[[], object],
        *,
        step: int = 0,
        total: int | None = None,
    ) -> None:
        self._state, self._ranks, self._save, self._total = state, ranks, save, total
        self._env = _app.current().env
        self._language = self._env.settings().language
        self._question = Question(ranks, options.timeout, self._language)
        self._history = History(state, ranks, options, self._language)
        self.step, self.rollbacks, self.has_stopped = step, 0, False
        self.checkpointed_at = -1  # the step of the framework's latest checkpoint
        self.owes_checkpoint = False  # one was put off, or the latest has been rolled back
        watch()
        # A run that resumes keeps a change made in this process. A new one starts afresh.
        earlier = _app.current().watch.steering.controls.knobs.get("lr_scale")
        kept = earlier.current if earlier is not None and step else 1.0
        self._knob = knob("lr_scale", 1.0, min=_LEAST_SCALE, max=_MOST_SCALE)
        self._knob.set(kept)
        self.resume(step)

    @property
    def is_in_doubt(self) -> bool:
        """Whether the weights should not be saved just now."""
        return self._has_nan or self.is_spoiled or 0 < self._doubts <= _LONGEST_DOUBT

    def advance(self, step: int, loss: float | None, *, is_saving: bool = False) -> bool:
        """After an optimizer's step. Returns False once the loop should end."""
        if self.has_stopped:
            return False
        if self._state.loads != self._loads:
            self._start_over()
        history, self.step = self._history, step
        history.updates += 1
        progress(step, total=self._total, **({} if loss is None else {"loss": loss}))
        is_saving = is_saving or self.owes_checkpoint or step == self._total
        loss, is_skipped, is_stopping = self._share(loss, is_saving)
        if loss is not None:
            self._question.curve.add(step, loss)
        if trouble := self._judge(loss, is_skipped):
            self._handle(*trouble, is_stopping=is_stopping)
        elif is_stopping and (self._has_nan or not self.is_in_doubt):
            self._stop(self._saved(step))
        elif history.is_due and not self.is_in_doubt:
            history.take(step)
        return not self.has_stopped

    def show_life(self) -> None:
        """During an evaluation, which may last longer than a stall."""
        progress()

    def allows_checkpoint(self, is_due: bool, *, is_last: bool = False) -> bool:
        """Whether the framework should write one now. One that is put off falls due again."""
        is_due = is_due or self.owes_checkpoint
        self.owes_checkpoint = is_due and (self._has_nan if is_last else self.is_in_doubt)
        if is_due and self._has_nan:
            self._env.warn(say(self._language, "checkpoint_held"))
        return is_due and not self.owes_checkpoint

    def resume(self, step: int) -> None:
        """A whole checkpoint has been loaded."""
        self.step, self.has_stopped = step, False
        self.is_spoiled = False  # it has stopped with weights that must not be saved
        self._start_over()
        self._history.take(step)

    def close(self) -> None:
        self._history.clear()

    def _start_over(self) -> None:
        """At the start, and after a checkpoint has been loaded."""
        self._history.clear()
        self._loads, self._has_nan, self._is_ignored = self._state.loads, False, False
        self._doubts = self._skips = self._tries = 0
        self._furthest = -1  # the most updates of any snapshot that was gone back to
        self._last_rollback: tuple[int, Snapshot] | None = None
        saved, scale = self._state.saved_scale(), self._knob.current
        self._set_scale(saved if scale == 1 and saved is not None else scale)

    def _set_scale(self, scale: float) -> None:
        self._knob.set(scale)
        self._scale = scale
        self._state.scale_rates(scale)

    def _share(self, loss: float | None, is_saving: bool) -> tuple[float | None, bool, bool]:
        """The ranks' mean loss, whether it was kept from the weights, and whether to stop."""
        ranks, state, is_stopping = self._ranks, self._state, should_stop()
        is_odd = loss is not None and not math.isfinite(loss)
        must_look = is_saving or is_stopping or is_odd or self._has_nan or self._history.is_due
        scale = self._knob.current if ranks.number == 0 else 0.0
        own = loss is not None, must_look and state.has_nan(), state.may_have_skipped(), is_stopping
        total, self._scale, losses, nans, skips, stops = ranks.total([loss or 0.0, scale, *own])
        state.scale_rates(self._scale)
        self._has_nan = bool(nans)
        return total / losses if losses else None, skips == ranks.count, bool(stops)

    def _judge(self, loss: float | None, is_skipped: bool) -> tuple[str, int] | None:
        """Why this is trouble, and how many updates ago it began."""
        history = self._history
        is_finite = loss is None or math.isfinite(loss)
        self._skips = self._skips + 1 if is_skipped and not is_finite else 0
        is_harmless = 0 < self._skips < _MOST_SKIPPED and not self._has_nan
        self._has_nan |= not (is_finite or is_harmless)  # sharded weights cannot be searched
        self._is_ignored &= self._has_nan  # "continue" lasts for as long as the NaN does
        if self._is_ignored:
            return None
        if loss is not None and not is_harmless and (reason := history.judge(loss)):
            return reason, (history.detector.onset or 0) + max(self._skips - 1, 0)
        if self._has_nan:
            return say(self._language, "nan_weights"), 0
        self._doubts = self._doubts + 1 if is_harmless or history.detector.is_high else 0
        return None

    def _handle(self, reason: str, onset: int, *, is_stopping: bool) -> None:
        if self._is_same_incident(onset) and self._last_rollback and not is_stopping:
            self._restore(self._last_rollback[1])
            return
        found = self._history.before(onset)
        if isinstance(found, str):
            note = say(self._language, "no_rollback", why=found)
            incident = Incident(self.step, reason, None, note)
            if is_stopping or self._question.ask(incident, self._scale / 2) == "stop":
                self.is_spoiled = True
                self._stop(say(self._language, "bad_not_saved"))
            else:
                self._carry_on()
        elif not is_stopping:
            self._decide(reason, found)
        elif self._restore(found):
            self._stop(self._saved(found.moment.step))

    def _is_same_incident(self, onset: int) -> bool:
        """Bad batches often come together: there has been no good one since the rollback."""
        if self._last_rollback is None:
            return False
        step, snapshot = self._last_rollback
        began = self._history.updates - onset
        return self.step - step <= _SAME_INCIDENT and began <= snapshot.moment.updates + 1

    def _decide(self, reason: str, snapshot: Snapshot) -> None:
        good = snapshot.moment
        if good.updates > self._furthest:
            self._tries = 0
        is_stuck, saved = self._tries >= MOST_ROLLBACKS, ""
        if is_stuck:
            if not self._restore(snapshot):
                return
            saved = self._saved(good.step)
        incident = Incident(self.step, reason, good.step, saved, is_stuck)
        action = self._question.ask(incident, self._scale / 2)
        if action == "continue":
            self._carry_on()
        elif not (is_stuck or self._restore(snapshot)):
            return
        elif action == "stop":
            self._stop(saved or self._saved(good.step))
        else:
            self._set_scale(self._scale / 2 if action == "halve" else self._scale)
            self.rollbacks, self._tries = self.rollbacks + 1, 1 if is_stuck else self._tries + 1
            self._furthest = max(self._furthest, good.updates)
            self._last_rollback = self.step, snapshot
            if self._ranks.number == 0:
                words = {"now": self.step, "reason": reason, "step": good.step}
                self._note(say(self._language, "rolled_back", **words))

    def _note(self, text: str) -> None:
        """For the output and the review. The phone has the question's card already."""
        self._env.say(text)
        if not (app := _app.current()).asker.scripts:
            app.run.events.add(Note(self._env.clock.now(), text, text))

    def _carry_on(self) -> None:
        self._history.detector.reset()
        self._is_ignored, self._doubts, self._last_rollback = True, 0, None

    def _restore(self, snapshot: Snapshot) -> bool:
        """A restore that fails halfway leaves weights that nobody should train or save."""
        if problem := self._history.restore(snapshot):
            self.is_spoiled = True
            self._stop(problem)
            return False
        self._state.scale_rates(self._scale)
        self._has_nan, self._doubts, self._skips = False, 0, 0
        self.owes_checkpoint |= self.checkpointed_at > snapshot.moment.step
        return True

    def _saved(self, step: int) -> str:
        """Save, and say what came of it."""
        if self._has_nan:
            return say(self._language, "bad_not_saved")
        self.owes_checkpoint = False  # even if it fails, which it may do on one rank only
        try:
            path = self._save()
        except Exception as error:
            return say(self._language, "not_saved", error=describe(error))
        return say(self._language, "saved" if path else "saved_by_code", step=step, path=path)

    def _stop(self, saved: str) -> None:
        self.has_stopped, self.is_spoiled = True, self.is_spoiled or self._has_nan
        self.close()
        if self._ranks.number == 0:
            notify(say(self._language, "stopped", step=self.step, saved=saved))
