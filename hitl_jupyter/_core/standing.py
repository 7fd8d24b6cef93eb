"""Answers that a person has made "the same for the rest of this run"."""

from dataclasses import dataclass

from .model import Answer, Question, State
from .sameness import Asked

_KEYS = 200


@dataclass(frozen=True)
class Earlier:
    id: str
    at: float
    asked: Asked
    answer: Answer
    stands: bool


class Standing:
    """Remembers the last answer under each key. It is offered again, or used if it stands."""

    def __init__(self) -> None:
        self._last: dict[str, Earlier] = {}

    def holds(self, key: str) -> bool:
        return (last := self._last.get(key)) is not None and last.stands

    def before(self, question: Question) -> Earlier | None:
        earlier = self._last.get(question.key)
        if earlier is None or not _may_repeat(question):
            return None
        # An approval covers what was shown. For a choice, the person spoke for the whole key.
        is_approval = question.kind == "confirm"
        return (
            earlier
            if earlier.asked.is_same(Asked.of(question), any_words=not is_approval)
            else None
        )

    def note(self, state: State) -> None:
        """Call with each change to a question."""
        question, decision, review = state.question, state.decision, state.review
        if decision is None or decision.answer is None or not _may_repeat(question):
            return
        last = self._last.get(question.key)
        # An older question can still change, as by a late delivery.
        is_later = last is None or question.asked_at > last.at
        is_news = is_later and (decision.stands or not (last and last.stands))
        if review is not None:
            if review.takes_back or (review.verdict == "overturned" and last and not last.stands):
                self._last.pop(question.key, None)
        elif decision.decided_by in ("human", "default", "resume") and is_news:
            self._last.pop(question.key, None)
            asked = question.id, question.asked_at, Asked.of(question)
            self._last[question.key] = Earlier(*asked, decision.answer, decision.stands)
            if len(self._last) > _KEYS:
                oldest = (key for key, each in self._last.items() if not each.stands)
                self._last.pop(next(oldest, question.key))


def _may_repeat(question: Question) -> bool:
    is_special = question.secret or question.series or question.collective or question.approvers
    shows_more = question.kind == "confirm" and question.context
    return question.reversible and not (is_special or shows_more)
