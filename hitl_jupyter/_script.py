"""Answers given in advance, by `hitl.testing.answers`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ._core import judge, lifecycle
from ._core.errors import UsageError, suggest
from ._core.model import Decision, Question, Reply, State
from ._core.values import label_of
from ._request import UNSET, Request


@dataclass(frozen=True, eq=False)
class Script:
    answers: Mapping[str, object]
    strict: bool


# Innermost last. Not a context variable, since the code under test may start threads.
active: list[Script] = []


def decide(state: State, request: Request) -> Decision | None:
    if not active:
        return None
    question = state.question
    key = (request.key or request.text.strip()).removeprefix("secret:")
    given = next((s.answers[key] for s in reversed(active) if key in s.answers), UNSET)
    given = next(given, UNSET) if isinstance(given, Iterator) else given
    if given is UNSET:
        return _unscripted(question)
    answer, typed = request.answer_for(question, given), None
    if answer is None:  # then it is read as if someone had typed it
        reply = Reply(
            question.id,
            "terminal",
            text=label_of(given),
            saw_menu=False,
            literal=question.takes_text,
        )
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
