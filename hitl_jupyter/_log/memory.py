"""What was last decided under each key, kept apart so that asking need not read the log."""

import contextlib
import hashlib
from dataclasses import dataclass
from pathlib import Path

from .._core.model import Decision, Json, Question, Review, State
from . import codec, files


@dataclass(frozen=True)
class Memory:
    previous: Decision | None = None
    correction: Review | None = None  # holds until a person answers that key again
    # What the corrected question was: other experiments in the folder may use its key.
    source: str = ""
    text: str = ""
    defaults: tuple[Json, ...] = ()  # the code's own, then any earlier corrections

    def is_about(self, question: Question) -> bool:
        """Not after the code's default has been edited, nor for another file's other question."""
        default, source = question.default, question.origin.source
        if default is not None and self.defaults and default.value not in self.defaults:
            return False
        return question.text == self.text or not (source and self.source) or source == self.source


def recall(root: Path, key: str) -> Memory:
    stored = files.read(_path(root, key))
    try:
        previous, correction = stored["previous"], stored["correction"]
        return Memory(
            previous and codec.load_decision(previous),
            correction and codec.load_review(correction),
            stored.get("source", ""),
            stored.get("text", ""),
            tuple(stored.get("defaults", ())),
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return Memory()


def note(root: Path, state: State) -> None:
    """Call with each decision and each review. It is only a convenience, so it never raises."""
    decision, review, name = state.decision, state.review, state.question.id
    if decision is None or decision.decided_by in ("script", "replay"):
        return
    path = _path(root, state.question.key)
    stored = files.read(path)
    stored = {"previous": None, "correction": None} | (stored if isinstance(stored, dict) else {})
    if review is None and decision.answer is not None:
        stored["previous"] = codec.dump_result(decision)
        if decision.decided_by == "human":
            stored["correction"] = None
    elif review is None:
        return
    elif review.verdict == "overturned":
        question, earlier = state.question, recall(root, state.question.key)
        defaults = [question.default.value] if question.default else []
        if (last := earlier.correction) and last.answer and defaults == [last.answer.value]:
            defaults = [*earlier.defaults, *defaults] if earlier.defaults else []
        stored |= {"correction": codec.dump_result(review), "corrected": name, "defaults": defaults}
        stored |= {"source": question.origin.source, "text": question.text}
    elif stored.get("corrected") == name:
        stored["correction"] = None
    with contextlib.suppress(OSError):
        files.replace(path, stored)


def _path(root: Path, key: str) -> Path:
    # Beside the reservations, which git ignores.
    return root / ".writers" / "keys" / hashlib.sha256(key.encode()).hexdigest()[:32]
