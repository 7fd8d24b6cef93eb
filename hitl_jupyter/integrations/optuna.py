"""For an Optuna study."""

import math
import threading
from typing import Any, SupportsFloat

from .. import _app
from .._api.questions import ask
from .._api.watching import progress, should_stop, watch
from .._asking.option import Option
from .._asking.terms import Duration
from .._core.errors import Cancelled, HitlError, Unanswered, UsageError
from .._core.spikes import SpikeDetector
from .._core.times import seconds
from .._training.frameworks import needs
from .._training.options import count
from .._training.words import say

with needs("optuna", "optuna"):
    import optuna

__all__ = ["HitlCallback"]

_REASON = "hitl_diverged"  # the user attribute of a trial that `check` pruned
_BAD_IN_A_ROW = 5


class HitlCallback:
    """Reports a study's progress and best value, and lets a person pause or stop it.

        study.optimize(objective, n_trials=100, callbacks=[HitlCallback(total=100)])

    Args:
        timeout: how long the question after five bad trials in a row waits. Then the study goes on.
        total: the number of trials that this process is to run, for the time left.

    Raises:
        UsageError: an argument or a setting is wrong.
    """

    def __init__(self, timeout: Duration = "5m", *, total: int | None = None) -> None:
        self._timeout, self._total = seconds(timeout), count("total", total)
        self._language = _app.current().env.settings().language
        self._detectors: dict[int, SpikeDetector] = {}
        self._bad: list[Any] = []
        self._done = 0
        # With n_jobs, a pause or a question holds every thread as it arrives.
        self._lock = threading.Lock()
        watch()
        should_stop()  # so that a stop is accepted during the first trial

    def check(self, trial: Any, loss: SupportsFloat) -> None:
        """Call it at each step inside the objective, to prune a trial whose loss has gone wrong.

        Raises:
            optuna.TrialPruned: the loss is a NaN, or has diverged.
            UsageError: `loss` is not one number.
        """
        if trial.number not in self._detectors:
            language: Any = self._language
            self._detectors[trial.number] = SpikeDetector(language=language)
        reason = self._detectors[trial.number].update(loss)
        with self._lock:
            progress(self._done, total=self._total)
        if reason:
            trial.set_user_attr(_REASON, reason)
            raise optuna.TrialPruned(reason)

    def __call__(self, study: Any, trial: Any) -> None:
        """Optuna calls it after each trial."""
        with self._lock:
            self._detectors.pop(trial.number, None)
            self._done += 1
            progress(self._done, total=self._total, **_metrics(study, trial))
            self._bad = [*self._bad[-_BAD_IN_A_ROW:], trial] if _is_bad(trial) else []
            if should_stop() or (len(self._bad) == _BAD_IN_A_ROW and not self._may_go_on(trial)):
                study.stop()

    def _may_go_on(self, trial: Any) -> bool:
        language = self._language
        tried = {
            f"#{each.number}": f"{each.user_attrs.get(_REASON, each.state.name)} {each.params}"
            for each in self._bad
        }
        try:
            action = ask(
                say(language, "bad_trials", count=_BAD_IN_A_ROW, number=trial.number),
                [
                    Option("continue", say(language, "continue")),
                    Option("stop", say(language, "stop_unsaved")),
                ],
                default="continue",
                why=say(language, "why_go_on"),
                key=f"trials/{trial.number}",
                context=tried,
                timeout=self._timeout,
                severity="critical",
            )
        except (Unanswered, Cancelled):
            return False
        except UsageError:  # as when a replay has left its recording
            raise
        except (HitlError, OSError) as error:
            _app.current().env.warn(say(language, "not_asked", error=error))
            return True
        if self._timeout == 0 and action == "continue":  # with no wait there has been no card
            told = say(language, "went_on", count=_BAD_IN_A_ROW, number=trial.number)
            _app.current().asker.send_notice(told, context=tried)
        return action == "continue"


def _is_bad(trial: Any) -> bool:
    if trial.state.name == "COMPLETE":
        return not all(map(math.isfinite, trial.values))
    return trial.state.name == "FAIL" or _REASON in trial.user_attrs


def _metrics(study: Any, trial: Any) -> dict[str, float]:
    values = trial.values if trial.state.name == "COMPLETE" else []
    if len(study.directions) > 1:
        return {f"value_{index}": value for index, value in enumerate(values)}
    try:
        best = {"best": study.best_value}
    except ValueError:  # no trial has been completed, or none is feasible
        best = {}
    return best | ({"value": values[0]} if values else {})
