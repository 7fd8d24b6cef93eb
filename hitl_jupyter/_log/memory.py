"""What was last decided under each key, kept apart so that asking need not read the log.

Each user's notebook or script has a memory of its own, and another for its private questions.
"""

import contextlib
import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .._core.model import Decision, Json, Question, Review, State
from .._core.sameness import Asked
from . import codec, files, layout

_KEPT = 200  # corrections under one key


@dataclass(frozen=True)
class Correction:
    """It holds until a person answers that question again."""

    id: str  # of the decision that was overturned
    asked: Asked
    review: Review
    defaults: list[Json]  # the code's own, then any earlier corrections

    def serves(self, question: Question) -> bool:
        """Not after the code's default has been edited."""
        default = question.default
        is_edited = default is not None and self.defaults and default.value not in self.defaults
        return self.asked.is_same(Asked.of(question)) and not is_edited


@dataclass(frozen=True)
class Memory:
    previous: Decision | None = None
    corrections: tuple[Correction, ...] = ()  # oldest first
    text: str = ""  # what `previous` answered


def recall(root: Path, question: Question) -> Memory:
    stored = files.read(_path(root, question))
    try:
        corrections = (
            Correction(c["id"], Asked(**c["asked"]), codec.load_review(c["review"]), c["defaults"])
            for c in stored["corrections"]
        )
        previous = stored["previous"] and codec.load_decision(stored["previous"])
        return Memory(previous, tuple(corrections), stored["text"])
    except (AttributeError, KeyError, TypeError, ValueError):
        return Memory()


def note(root: Path, state: State) -> None:
    """Call with each decision and each review. It is only a convenience, so it never raises."""
    decision = state.decision
    if decision is None or decision.decided_by in ("script", "replay"):
        return
    before = recall(root, state.question)
    if (after := _updated(before, state, decision)) == before:
        return
    corrections = [
        {**vars(each), "asked": asdict(each.asked), "review": codec.dump_result(each.review)}
        for each in after.corrections[-_KEPT:]
    ]
    previous = after.previous and codec.dump_result(after.previous)
    with contextlib.suppress(OSError):
        files.replace(
            _path(root, state.question),
            {"previous": previous, "corrections": corrections, "text": after.text},
        )


def _updated(memory: Memory, state: State, decision: Decision) -> Memory:
    question, review, asked = state.question, state.review, Asked.of(state.question)
    others = tuple(each for each in memory.corrections if not each.asked.is_same(asked))
    if review is None:
        if decision.answer is None:
            return memory
        kept = others if decision.decided_by == "human" else memory.corrections
        return Memory(decision, kept, question.text)
    if review.verdict != "overturned":
        kept = tuple(each for each in memory.corrections if each.id != question.id)
        return replace(memory, corrections=kept)
    # If its default was itself a correction, the code's own is known only from that one.
    earlier = next((each.defaults for each in memory.corrections if each not in others), [])
    defaults = [question.default.value] if question.default else []
    if question.correction_of:
        defaults = earlier and [*earlier, *defaults]
    return replace(memory, corrections=(*others, Correction(question.id, asked, review, defaults)))


def _path(root: Path, question: Question) -> Path:
    # Where the notebook cannot be named, only the same run is sure to be the same code.
    origin = question.origin
    owner = repr([origin.user, origin.script or question.run, question.key, question.private])
    return layout.memories(root) / hashlib.sha256(owner.encode()).hexdigest()[:32]
