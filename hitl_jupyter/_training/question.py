"""Asks what to do about a loss that has gone wrong."""

import os
from dataclasses import dataclass
from typing import Literal

from .. import _app
from .._api.questions import ask
from .._asking.cluster import job
from .._asking.option import Option
from .._asking.request import UNSET
from .._core import charts
from .._core.curve import Curve
from .._core.errors import Cancelled, HitlError, Unanswered, UsageError
from .._core.model import Block
from .._util import plot
from .protocols import Ranks
from .words import say

Action = Literal["roll back", "halve", "continue", "stop"]
MOST_ROLLBACKS = 3


@dataclass(frozen=True)
class Incident:
    step: int
    reason: str
    good_step: int | None  # that of the snapshot, if there is one to go back to
    note: str = ""  # why there is none, or where it has been saved
    is_stuck: bool = False


class Question:
    def __init__(self, ranks: Ranks, timeout: float, language: str) -> None:
        self._ranks, self._timeout, self._language = ranks, timeout, language
        self.curve = Curve()
        if ranks.count > 1:
            _name_the_job(ranks)

    def ask(self, incident: Incident, halved: float) -> Action:
        """Where silence may not decide, or a person pressed Stop, the answer is to stop."""
        language, step, good = self._language, incident.step, incident.good_step
        default: Action = "continue" if good is None else "roll back"
        why = None if good is None or incident.is_stuck else say(language, "why_roll_back")
        words = "question_stuck" if incident.is_stuck else "question"
        options = self._options(incident, halved)
        context = [f"{incident.reason} {incident.note}".strip(), self._picture()]
        action: Action
        try:
            action = ask(
                say(language, words, step=step, count=MOST_ROLLBACKS),
                options,
                default=UNSET if incident.is_stuck else default,
                why=why,
                # A blocked key blocks its whole prefix, which must not cost a later run a rollback.
                key=f"{'diverging' if incident.is_stuck else 'loss'}/{step}",
                context=context,
                timeout=self._timeout,
                severity="critical",
                collective=self._ranks.count > 1,
            )
        except (Unanswered, Cancelled):
            action = "stop"
        except UsageError:  # as when a replay has left its recording
            raise
        except (HitlError, OSError) as error:
            _app.current().env.warn(say(language, "not_asked", error=error))
            action = "stop" if incident.is_stuck else default
        action = self._ranks.gather(action)[0]
        # With no wait there has been no card. A stop sends its own.
        if self._timeout == 0 and self._ranks.number == 0 and action != "stop":
            taken = next(option for option in options if option.value == action)
            done = {"step": step, "label": taken.label, "does": taken.consequence}
            _app.current().asker.send_notice(say(language, "acted", **done), context=context)
        return action

    def _options(self, incident: Incident, halved: float) -> list[Option[Action]]:
        def option(action: Action, key: str) -> Option[Action]:
            does = say(self._language, f"{key}_does", step=incident.good_step, scale=halved)
            return Option(action, say(self._language, key), consequence=does)

        if incident.good_step is None:
            return [option("continue", "continue"), option("stop", "stop_unsaved")]
        # A run that is stuck has gone back already, to be saved.
        go_on = [] if incident.is_stuck else [option("continue", "continue")]
        back = [option("roll back", "roll_back"), option("halve", "halve")]
        return [*back, *go_on, option("stop", "stop")]

    def _picture(self) -> object:
        app, points = _app.current(), self.curve.points
        if app.asker.scripts or not points:  # nobody would see it
            return None
        changes = list(app.watch.steering.controls.changes)
        picture = plot.picture({"loss": points}, changes, self._language)
        return picture or Block("code", "loss", charts.sparkline(points))


def _name_the_job(ranks: Ranks) -> None:
    """A collective question needs a name, which Lightning's launch and `mp.spawn` do not give."""
    env = _app.current().env
    try:
        is_named = bool(env.settings().run or job.name(env.roots()[0]))
    except (UsageError, OSError):
        is_named = False
    name = ranks.gather(f"job-{os.urandom(4).hex()}")[0]
    if not is_named:
        os.environ["HITL_RUN"] = name
