"""Seats the models, and asks them all at once within the time there is."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..._core.model import Advice, Question
from . import prompts
from .models import LATE, Model, NoReply
from .verdict import Said, tally

_FEWEST_SEATS = 2
_GRACE = 0.2  # for a command that has run out of time to be ended


@dataclass(frozen=True)
class Panel:
    models: Sequence[Model]
    deliberates: bool

    def advise(self, question: Question, budget: float, stop: threading.Event) -> Advice:
        end = time.monotonic() + budget
        analyses: list[Said] = []
        if self.deliberates:
            roles = zip(prompts.ROLES, itertools.cycle(self.models))
            tasks = [
                (f"{m.member.name} as {r}", m, prompts.analysis(question, r)) for r, m in roles
            ]
            analyses = _round(tasks, budget / 2, stop)
        read = [said.opinion for said in analyses if not said.failure]
        seats = zip(self._seats(), itertools.cycle(prompts.STANCES))
        tasks = [(who, m, prompts.ballot(question, stance, read)) for (who, m), stance in seats]
        return tally(question, _round(tasks, end - time.monotonic(), stop), analyses)

    def _seats(self) -> list[tuple[str, Model]]:
        count = max(_FEWEST_SEATS, len(self.models))
        seated = list(itertools.islice(itertools.cycle(self.models), count))
        names = Counter(model.member.name for model in seated)
        return [
            (m.member.name if names[m.member.name] == 1 else f"{m.member.name} (seat {number})", m)
            for number, m in enumerate(seated, 1)
        ]


def _round(tasks: list[tuple[str, Model, str]], budget: float, stop: threading.Event) -> list[Said]:
    results = [Said(who, model.identity, failure=LATE) for who, model, _ in tasks]
    if budget <= 0 or stop.is_set():
        return results

    def ask(index: int) -> None:
        who, model, prompt = tasks[index]
        try:
            results[index] = Said(who, model.identity, model.ask(prompt, budget, stop))
        except Exception as error:
            reason = str(error) if isinstance(error, NoReply) else type(error).__name__
            results[index] = Said(who, model.identity, failure=reason)

    # Not a pool, whose threads would hold up the process's exit.
    threads = [threading.Thread(target=ask, args=(i,), daemon=True) for i in range(len(tasks))]
    end = time.monotonic() + budget + _GRACE
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0.0, end - time.monotonic()))
    return list(results)
