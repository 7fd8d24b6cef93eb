"""What was last decided under each key, kept apart so that asking need not read the log.

Each user's notebook or script has a memory of its own, and another for its private questions.
"""

import contextlib
import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .._core.model import Json, Question, Resolution, Review, State
from .._core.sameness import Asked
from .._util import files
from . import codec, layout

_MOST_CORRECTIONS = 200  # under one key


@dataclass(frozen=True)
class Correction:
    """An overturn, which is the question's default until a person answers it again."""

    id: str  # of the decision that was overturned
    asked: Asked
    review: Review
    defaults: list[Json]  # the code's own, then any earlier corrections

    def serves(self, question: Question) -> bool:
        """Whether it applies: to the same question, unless the code's default has changed."""
        default = question.default
        is_edited = default is not None and self.defaults and default.value not in self.defaults
        return self.asked.is_same(Asked.of(question)) and not is_edited


@dataclass(frozen=True)
class Memory:
    previous: Resolution | None = None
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
    if decision is None or decision.decided_by in ("script", "replay") or state.question.series:
        return
    before = recall(root, state.question)
    if (after := _updated(before, state, decision)) == before:
        return
    corrections = [
        {**vars(each), "asked": asdict(each.asked), "review": codec.dump_result(each.review)}
        for each in after.corrections[-_MOST_CORRECTIONS:]
    ]
    previous = after.previous and codec.dump_result(after.previous)
    stored = {"previous": previous, "corrections": corrections, "text": after.text}
    with contextlib.suppress(OSError):
        files.write_json(_path(root, state.question), stored, sync=False)


def _updated(memory: Memory, state: State, decision: Resolution) -> Memory:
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
