"""Gives a run what people answered in an earlier one, and leaves the rest to be asked."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from .._core.errors import UsageError
from .._core.model import Origin, Question, Resolution, State
from .._core.sameness import Asked, canonical
from .._core.times import to_iso
from .._log import reader
from .._log.decisions import row
from .._log.layout import writer_of
from . import recorded
from .recorded import Row


class Resume:
    """Each answer serves once, and only its own question. Equal ones go in order."""

    def __init__(
        self, source: str, roots: list[Path], here: Origin, warn: Callable[[str], None]
    ) -> None:
        """`source` is a path, or "last" for the latest run in `roots` that `here` made."""
        if source == "last":
            rows = [row(e) for e in reader.entries(roots, warn) if _led_to(e.state.question, here)]
        else:
            rows = recorded.load(Path(source).expanduser(), warn, "Resume")[0]
            rows = [each for each in rows if each.get("source") == here.source] or rows
        rows = [each for each in rows if each.get("decided_by") != "replay"]
        self.run = rows[-1]["run"] if rows else None
        # The labels in this project's own log are found with no resume.
        self.items = [each for each in rows if source != "last" and recorded.is_item(each)]
        self._by_key: dict[str, list[Row]] = defaultdict(list)
        for each in rows:
            if each["run"] == self.run and recorded.has_value(each) and not each.get("series"):
                self._by_key[each["key"]].append(each)
        self._taken: Counter[str] = Counter()
        self._lock = threading.Lock()

    def decide(self, state: State) -> Resolution | None:
        """None means that a person must be asked."""
        question, asked = state.question, Asked.of(state.question)
        rows = [r for r in self._by_key.get(asked.key, ()) if recorded.asked(r).is_same(asked)]
        if question.kind == "confirm" or not rows:
            return None
        with self._lock:
            turn = self._taken[rows[0]["id"]]
            self._taken[rows[0]["id"]] += 1
        if (meant := _at_turn(rows, turn)) is None:
            return None
        try:
            answer = recorded.answer(state, meant)
        except UsageError:  # it held a secret, or is outside the bounds that there are now
            return None
        if question.is_final(answer):
            return None
        reasoning = f"Resumed from {meant['id']}."
        return Resolution("replayed", question.asked_at, answer, "resume", reasoning=reasoning)


def owner(origin: Origin) -> tuple[str, str]:
    """Whose code it is. Where the notebook cannot be named, only one process is sure to be it."""
    return origin.script or to_iso(origin.started_at), origin.user


def _led_to(question: Question, here: Origin) -> bool:
    """Whether this code asked it, before or in this process. Another rank's is not earlier."""
    there = question.origin
    is_ours = to_iso(there.started_at) == to_iso(here.started_at)
    return owner(there) == owner(here) and (is_ours or question.asked_at < here.started_at)


def _at_turn(rows: list[Row], turn: int) -> Row | None:
    """What a person meant that time round. A cell that was rerun must have got the same again."""
    attempts: dict[object, list[Row]] = defaultdict(list)
    for each in rows:
        attempts[writer_of(each["id"]), each.get("cell")].append(each)
    reached = (attempt[turn] for attempt in attempts.values() if turn < len(attempt))
    meant = list(filter(None, map(recorded.meant, reached)))
    is_agreed = len({canonical([each["value"], each.get("label")]) for each in meant}) == 1
    return meant[-1] if is_agreed else None
