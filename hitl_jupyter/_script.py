"""Answers given in advance, by `hitl.testing.answers`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ._core import judge, lifecycle, policy
from ._core.errors import UsageError, suggest
from ._core.model import Decision, Question, Reply, State
from ._core.values import label_of
from ._desk.ticket import Ticket
from ._log.layout import RunFolder
from ._log.reader import Entry
from ._request import UNSET, Request

if TYPE_CHECKING:
    from ._wiring import Runtime


@dataclass(frozen=True, eq=False)
class Script:
    answers: Mapping[str, object]
    strict: bool


# Innermost last. Not a context variable, since the code under test may start threads.
active: list[Script] = []


class Scripted:
    """Stands where an `Asking` would. Nothing is sent, and nothing is written to the log."""

    is_repeat = counts = False
    cell_run: object = None

    def __init__(self, runtime: Runtime, request: Request) -> None:
        settings, self._runtime, self._request = runtime.settings(), runtime, request
        redact, name = runtime.redactor(settings), f"tests-{len(runtime.scripted) + 1}"
        blank = Question(name, "tests", "", "", runtime.clock.now(), language=settings.language)
        question = policy.with_terms(
            request.question(replace(blank, origin=runtime.origin()), redact),
            timeout=0,
            fallback=request.fallback,
            marked_irreversible=request.reversible is False,
            too_many_provisional=False,
            headless=True,
            waits=settings.waits,
            fallbacks=settings.fallbacks,
        )
        state = State(
            question, None, parse=lambda text: redact.data(request.parse(text)), redact=redact
        )
        self.ticket = Ticket(state, [], lambda: None)
        self.folder = RunFolder(settings.run_dir / "tests")

    def open(self) -> None:
        self.ticket.conclude(_decide(self.ticket.state, self._request))
        self._runtime.scripted.append(Entry(replace(self.ticket.state, parse=None), self.folder))

    def cancel(self, reason: str) -> None:
        """It is settled as soon as it is asked."""

    def use_default(self) -> None:
        """It is settled as soon as it is asked."""

    def acted(self, backup: str | None, not_run: str | None) -> None:
        """Nothing is logged."""

    def flush(self, timeout: float) -> None:
        """Nothing is shown."""


def _decide(state: State, request: Request) -> Decision:
    question = state.question
    key = (request.key or request.text.strip()).removeprefix("secret:")
    given = next((s.answers[key] for s in reversed(active) if key in s.answers), UNSET)
    given = next(given, UNSET) if isinstance(given, Iterator) else given
    if given is UNSET:
        return _unscripted(question)
    answer, typed = request.answer_for(question, given), None
    if answer is None:  # then it is read as if someone had typed it
        reply = Reply(question.id, "terminal", text=label_of(given), literal=question.takes_text)
        try:
            answer = judge.answer_in(state, reply)
        except judge.NotAnAnswer as hint:
            problem = state.redact(f"The scripted answer {given!r} does not fit {key!r}. {hint}")
            raise UsageError(problem) from None
        answer, typed = judge.redacted(state, answer), answer.text
    return Decision("answered", question.asked_at, answer, "script", typed=typed)


def _unscripted(question: Question) -> Decision:
    keys = [key for script in active for key in script.answers if key != question.key]
    note = f"No answer is scripted for {question.key!r}."
    note += f" {suggest(question.key, keys)}" if keys else ""
    if active[-1].strict:
        raise UsageError(note)
    silence = lifecycle.fallback(question, question.asked_at)
    return replace(silence, decided_by="script", reasoning=f"{silence.reasoning} {note}")
