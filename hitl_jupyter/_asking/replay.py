"""Gives a run the values that an earlier run really got."""

import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from .._core.errors import UsageError, suggest
from .._core.model import Origin, Resolution, State
from .._core.sameness import Asked
from .._log import steered
from .._log.steered import Steered
from . import recorded
from .recorded import Row, has_value
from .recorded import asked as _asked


class Replay:
    """Each recorded answer serves once, and only its own question. Equal ones go in order."""

    def __init__(self, source: Path, warn: Callable[[str], None]) -> None:
        self.source, self._warn = source, warn
        rows, self._steered = recorded.load(source, warn, "Replay")
        if not (rows or self._steered):
            raise UsageError(f"Replay: there are no decisions in {source}.")
        # The end of a series has all that its items gave the code.
        self._rows = [each for each in rows if not recorded.is_item(each)]
        self._run: str | None = None  # chosen at the first question or knob
        self._by_key: dict[str, list[Row]] | None = None
        self._left: dict[str, list[Row]] = {}
        self._lock = threading.Lock()

    def decide(self, state: State) -> Resolution | None:
        """None means that a person must be asked afresh."""
        question = state.question
        with self._lock:
            earlier = self._take(Asked.of(question), question.collective)
        reasoning = f"Replayed from {earlier['id']}, which was {earlier['status']}."
        if not has_value(earlier):
            if not question.reversible:
                return None
            status = "blocked" if earlier["status"] == "blocked" else "cancelled"
            return Resolution(status, question.asked_at, reasoning=reasoning)  # type: ignore[arg-type]
        answer = recorded.answer(state, earlier)
        if question.is_final(answer):
            return None
        return Resolution("replayed", question.asked_at, answer, "replay", reasoning=reasoning)

    def steered(self, origin: Origin) -> Steered | None:
        """What people did to the run, which is the same one that the answers come from."""
        with self._lock:
            chosen = steered.choose(self._steered, self._run, origin.title, origin.command)
            self._run = self._run or (chosen.run if chosen else None)
        return chosen

    def _take(self, asked: Asked, is_collective: bool) -> Row:
        if self._by_key is None:
            self._by_key = self._choose_run(asked, is_collective)
            self._left = {key: list(rows) for key, rows in self._by_key.items()}
        rows, left = self._by_key.get(asked.key, []), self._left.get(asked.key, [])
        found = next((each for each in left if _asked(each).is_same(asked)), None)
        # A question's text may include a loss or a time. Changed text is accepted only when no
        # other recorded question could be meant.
        if found is None and len(rows) == len(left) == 1 and _asked(rows[0]).has_options_of(asked):
            others = (_asked(each) for kept in self._by_key.values() for each in kept)
            found = None if any(asked.has_words_of(other) for other in others) else rows[0]
        if found is None or found.get("withheld"):
            raise UsageError(f"Replay: the run in {self.source} {self._mismatch(asked)}")
        left.remove(found)
        if any(r.get("cell") != found.get("cell") and _asked(r).is_same(asked) for r in left):
            self._warn(
                f"{asked.key!r} was answered in several runs of cells, and is replayed from the "
                "first on. If a cell was rerun to change it, export the log with --since."
            )
        return found

    def _mismatch(self, asked: Asked) -> str:
        key, by_key = asked.key, self._by_key or {}
        if not (rows := by_key.get(key)):
            return f"has no decision with the key {key!r}. {suggest(key, by_key)}"
        if any(each.get("withheld") for each in rows):
            return f"lacks the answer to {key!r}, which is private. Replay its owner's own log."
        if count := sum(_asked(each).is_same(asked) for each in rows):
            return f"asked {key!r} {count} time(s), and this run asks it once more."
        candidates = map(_asked, self._left[key] or rows)
        nearest = max(candidates, key=lambda each: each.text == asked.text)
        if nearest.text != asked.text:
            return f"asked {nearest.text!r} under {key!r}, and this run asks {asked.text!r}."
        if nearest.subject != asked.subject:
            return f"differs: the items or the form's values under {key!r} have changed."
        before, now = nearest.labels, asked.labels
        if not nearest.has_options_of(asked):
            before, now = nearest.values, asked.values
        return f"differs: the options of {key!r} have changed, from {before} to {now}."

    def _choose_run(self, first: Asked, is_collective: bool) -> dict[str, list[Row]]:
        """Of several runs, the latest that has the first question and is not a replay or a test."""
        runs: dict[str, list[Row]] = defaultdict(list)
        for each in self._rows:
            runs[each["run"]].append(each)

        def merit(name: str) -> tuple[bool, bool, bool]:
            valued = [each for each in runs[name] if _counts(each, [])]
            is_real = all(each.get("decided_by") not in ("replay", "script") for each in runs[name])
            has_key = any(each["key"] == first.key for each in valued)
            return has_key, is_real, any(_asked(each).is_same(first) for each in valued)

        # A collective question is in the job's run, and not in that of a rank's changes.
        with_changes = {each.run for each in self._steered}
        shared = [name for name in runs if is_collective and name not in with_changes]
        among = list(runs) if self._run is None else [self._run] if self._run in runs else shared
        name = max(reversed(among), key=merit, default="")
        self._run = self._run or (None if name in shared else name)
        if len(among) > 1:
            self._warn(f"{self.source} holds {len(runs)} runs. Replaying {name}.")
        by_key: dict[str, list[Row]] = defaultdict(list)
        for each in runs[name]:
            by_key[each["key"]].append(each)
        return {
            key: [each for i, each in enumerate(rows) if _counts(each, rows[i + 1 : i + 2])]
            for key, rows in by_key.items()
        }


def _counts(earlier: Row, following: list[Row]) -> bool:
    """Whether to replay a row. One that ended its cell is left out if the cell was run again."""
    if has_value(earlier) or earlier.get("blocking") is False:
        return True
    rerun = any(later.get("cell") != earlier.get("cell") for later in following)
    return earlier["status"] == "blocked" and not rerun
