"""Gives a run the values that an earlier run really got."""

import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ._core import judge
from ._core.errors import UsageError, suggest
from ._core.model import Answer, Decision, Json, Question, Reply, State
from ._core.redaction import MARK
from ._core.text import decode
from ._decisions import row
from ._log import reader

Row = dict[str, Json]
_NEEDED = {"id", "run", "key", "options", "status", "value"}


class Replay:
    """Questions are matched by key and occurrence."""

    def __init__(self, source: Path, warn: Callable[[str], None]) -> None:
        self.source, self._warn = source, warn
        self._rows = _load(source, warn)
        self._by_key: dict[str, list[Row]] | None = None
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def decide(self, state: State) -> Decision | None:
        """None means that a person must be asked afresh."""
        question = state.question
        earlier = self._next(question)
        if _canonical(earlier["options"]) != _canonical([c.value for c in question.choices]):
            raise UsageError(
                f"Replay: the options of {question.key!r} have changed, from "
                f"{earlier['options']} to {[choice.value for choice in question.choices]}."
            )
        reasoning = f"Replayed from {earlier['id']}, which was {earlier['status']}."
        if not _has_value(earlier):
            if not question.reversible:
                return None
            status = "blocked" if earlier["status"] == "blocked" else "cancelled"
            return Decision(status, question.asked_at, reasoning=reasoning)  # type: ignore[arg-type]
        answer = _answer(state, earlier)
        if question.is_final(answer):
            return None
        return Decision("replayed", question.asked_at, answer, "replay", reasoning=reasoning)

    def _next(self, question: Question) -> Row:
        key = question.key
        with self._lock:
            if self._by_key is None:
                self._by_key = self._choose_run(key)
            found, number = self._by_key.get(key, []), self._asked[key]
            if number < len(found):
                self._asked[key] += 1
                if len({each.get("cell") for each in found}) > 1:
                    self._warn(
                        f"{key!r} was answered in several runs of cells, and is replayed from the "
                        "first on. If a cell was rerun to change it, export the log with --since."
                    )
                return found[number]
        if found:
            problem = f"asked {key!r} {len(found)} time(s), and this run asks it once more."
        else:
            problem = f"has no decision with the key {key!r}. {suggest(key, self._by_key)}"
        raise UsageError(f"Replay: the run in {self.source} {problem}")

    def _choose_run(self, first_key: str) -> dict[str, list[Row]]:
        """Of several runs, the latest that has the first key and is not a replay or a test."""
        runs: dict[str, list[Row]] = defaultdict(list)
        for each in self._rows:
            runs[each["run"]].append(each)
        name = max(
            reversed(runs),
            key=lambda name: (
                any(r["key"] == first_key and _counts(r, []) for r in runs[name]),
                all(r.get("decided_by") not in ("replay", "script") for r in runs[name]),
            ),
        )
        if len(runs) > 1:
            self._warn(f"{self.source} holds {len(runs)} runs. Replaying {name}.")
        by_key: dict[str, list[Row]] = defaultdict(list)
        for each in runs[name]:
            by_key[each["key"]].append(each)
        return {
            key: [each for i, each in enumerate(rows) if _counts(each, rows[i + 1 : i + 2])]
            for key, rows in by_key.items()
        }


def _has_value(earlier: Row) -> bool:
    return earlier["status"] in ("answered", "provisional", "replayed")


def _counts(earlier: Row, following: list[Row]) -> bool:
    """Not an ask that ended its cell, which was then run again."""
    if _has_value(earlier) or earlier.get("blocking") is False:
        return True
    rerun = any(later.get("cell") != earlier.get("cell") for later in following)
    return earlier["status"] == "blocked" and not rerun


def _canonical(values: list[Json]) -> list[str]:
    """As JSON, where 1 and true differ. The order of a menu does not matter."""
    return sorted(json.dumps(value, sort_keys=True) for value in values)


def _answer(state: State, earlier: Row) -> Answer:
    question, value, label = state.question, earlier["value"], earlier.get("label")
    picks, texts = list[int](), []
    several = question.multiple and isinstance(value, list)
    for item in value if several else [value]:
        same = [
            index
            for index, choice in enumerate(question.choices)
            if _canonical([choice.value]) == _canonical([item]) and index not in picks
        ]
        # Objects that JSON cannot hold may differ only in their labels.
        picks += sorted(same, key=lambda index: question.choices[index].label != label)[:1]
        texts += [] if same else [label if label and not several else str(item)]
    default = question.default
    if (
        texts
        and default
        and not default.picks
        and _canonical([default.value]) == _canonical([value])
    ):
        return default
    if any(MARK in text for text in texts):
        raise UsageError(
            f"Replay: the answer to {question.key!r} held a secret, which is not logged."
        )
    reply = Reply(question.id, "replay", picks=tuple(picks), text=" ".join(texts), literal=True)
    try:
        return judge.answer_in(state, replace(reply, picks=None) if texts and not picks else reply)
    except judge.NotAnAnswer as hint:
        raise UsageError(f"Replay: {value!r} no longer fits {question.key!r}. {hint}") from None


def _load(source: Path, warn: Callable[[str], None]) -> list[Row]:
    if source.is_dir():
        rows = list(map(row, reader.entries([reader.log_folder(source)], warn)))
    elif source.suffix == ".jsonl" and source.is_file():
        rows = list(map(row, reader.journal(source, warn)))
    else:
        try:
            rows = json.loads(decode(source.read_bytes()))
        except OSError as error:
            raise UsageError(f"Replay: {source} cannot be read: {error.strerror}.") from None
        except ValueError as error:
            raise UsageError(f"Replay: {source} is not JSON: {error}.") from None
        if not isinstance(rows, list) or not all(
            isinstance(r, dict) and set(r) >= _NEEDED for r in rows
        ):
            raise UsageError(f"Replay: {source} is not what `hitl log --export` writes.")
    if not rows:
        raise UsageError(f"Replay: there are no decisions in {source}.")
    return rows
