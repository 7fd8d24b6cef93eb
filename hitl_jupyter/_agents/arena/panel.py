"""Asks all the models at once, within the time that is left."""

import itertools
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..._core.model import Advice, Question
from . import prompts
from .models import LATE, Model, NoReply
from .verdict import Response, tally

_Task = tuple[str, Model, str]  # who, their model, and the prompt
_GRACE = 0.2  # seconds in which a command that has run out of time is killed


@dataclass(frozen=True)
class Panel:
    models: Sequence[Model]
    deliberates: bool

    def advise(self, question: Question, budget: float, stop: threading.Event) -> Advice:
        end = time.monotonic() + budget
        analyses: list[Response] = []
        if self.deliberates:
            tasks = [
                (f"{model.member.name} as {role}", model, prompts.analysis(question, role))
                for role, model in zip(prompts.ROLES, itertools.cycle(self.models))
            ]
            analyses = _ask_all(tasks, budget / 2, stop)
        read = [analysis.opinion for analysis in analyses if not analysis.failure]
        voters = zip(self._voters(), itertools.cycle(prompts.STANCES))
        tasks = [(who, m, prompts.ballot(question, stance, read)) for (who, m), stance in voters]
        return tally(question, _ask_all(tasks, end - time.monotonic(), stop), analyses)

    def _voters(self) -> Iterator[tuple[str, Model]]:
        """Each with a distinct name. A single model votes twice, from different stances."""
        models = [*self.models] * 2 if len(self.models) == 1 else self.models
        names = [model.member.name for model in models]
        for number, (name, model) in enumerate(zip(names, models, strict=True), 1):
            yield name if names.count(name) == 1 else f"{name} (seat {number})", model


def _ask_all(tasks: list[_Task], budget: float, stop: threading.Event) -> list[Response]:
    results = [Response(who, model.identity, failure=LATE) for who, model, _ in tasks]
    if budget <= 0 or stop.is_set():
        return results

    def ask(index: int) -> None:
        who, model, prompt = tasks[index]
        try:
            results[index] = Response(who, model.identity, model.ask(prompt, budget, stop))
        except Exception as error:
            reason = str(error) if isinstance(error, NoReply) else type(error).__name__
            results[index] = Response(who, model.identity, failure=reason)

    # Not a pool, whose threads would hold up the process's exit.
    threads = [threading.Thread(target=ask, args=(i,), daemon=True) for i in range(len(tasks))]
    end = time.monotonic() + budget + _GRACE
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0.0, end - time.monotonic()))
    return list(results)
