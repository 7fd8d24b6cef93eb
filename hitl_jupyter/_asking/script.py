"""Answers given in advance, by `hitl.testing.answers`."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._core import forms, judge, lifecycle, policy
from .._core.errors import UsageError, suggest
from .._core.model import Question, Reply, Resolution
from .._core.values import jsonable, label_of
from .._desk.ticket import Ticket
from .._log.layout import RunFolder
from .._log.reader import Entry
from .arguments import picks_of
from .asked import AskedQuestion
from .environment import Environment
from .front import Front
from .request import UNSET, Request
from .run import Run


@dataclass(frozen=True, eq=False)
class Script:
    answers: Mapping[str, object]
    strict: bool


def for_series(
    scripts: Sequence[Script], request: Request, items: Sequence[Any]
) -> Callable[[int], object]:
    """Gives each item's answer, from a list as long as the items, a function, or one for all."""
    key, given = _look_up(scripts, request)
    if isinstance(given, list | tuple) or (hasattr(given, "ndim") and given.ndim):
        if len(listed := list(given)) != len(items):
            raise UsageError(
                f"{len(listed)} answers are scripted for {len(items)} items of {key!r}."
            )
        return listed.__getitem__
    return lambda place: given(items[place]) if callable(given) else given


def _look_up(scripts: Sequence[Script], request: Request) -> tuple[str, Any]:
    key = (request.key or request.text.strip()).removeprefix("secret:")
    return key, next((s.answers[key] for s in reversed(scripts) if key in s.answers), UNSET)


class ScriptedQuestion(AskedQuestion):
    """It is settled as soon as it is asked. Nothing is sent, or written to the log."""

    def __init__(
        self, env: Environment, front: Front, run: Run, request: Request, scripts: Sequence[Script]
    ) -> None:
        super().__init__(env, front, run, request)
        self._scripts, settings = scripts, env.settings()
        redact, name = env.redactor(settings), f"tests-{len(run.scripted) + 1}"
        blank = Question(name, "tests", "", "", env.clock.now(), language=settings.language)
        question = policy.with_terms(
            request.question(replace(blank, origin=env.origin(self._cell_run)), redact),
            timeout=0,
            fallback=request.fallback,
            marked_irreversible=request.reversible is False,
            too_many_provisional=False,
            headless=True,
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )
        state = replace(self._first_state(question, redact), deadline=None)
        self.ticket = Ticket(state, [], lambda: None)
        self.folder = RunFolder(settings.run_dir / "tests")

    def _send(self) -> None:
        self.ticket.conclude(self._decide())
        self._run.scripted.append(Entry(replace(self.state, parse=None), self.folder))

    def _decide(self) -> Resolution:
        state, request, question = self.state, self._request, self.state.question
        if request.settled is not None:
            return replace(request.settled, at=question.asked_at)
        key, given = _look_up(self._scripts, request)
        given = request.scripted if question.series else given
        given = next(given, UNSET) if isinstance(given, Iterator) else given
        if given is UNSET:
            return self._unscripted(question)
        if question.fields and isinstance(given, Mapping):
            given = forms.as_reply(jsonable(given)) or "keep"
        with contextlib.suppress(UsageError):
            if request.options and (picks := picks_of(request, given)) is not None:
                return Resolution("answered", question.asked_at, question.pick(*picks), "script")
        # It is no option, so it is read as if someone had typed it.
        reply = Reply(question.id, "terminal", text=label_of(given), literal=question.takes_text)
        reply = replace(reply, action="skip") if question.series and given is None else reply
        try:
            answer, _ = judge.read(state, reply)
        except judge.NotAnAnswer as hint:
            problem = state.redact(f"The scripted answer {given!r} does not fit {key!r}. {hint}")
            raise UsageError(problem) from None
        redacted = judge.redacted(state, answer)
        return Resolution("answered", question.asked_at, redacted, "script", typed=answer.text)

    def _unscripted(self, question: Question) -> Resolution:
        keys = [key for script in self._scripts for key in script.answers if key != question.key]
        note = f"No answer is scripted for {question.key!r}."
        note += f" {suggest(question.key, keys)}" if keys else ""
        if self._scripts[-1].strict:
            raise UsageError(note)
        silence = lifecycle.fallback(question, question.asked_at)
        return replace(silence, decided_by="script", reasoning=f"{silence.reasoning} {note}")
