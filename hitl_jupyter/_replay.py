"""Gives a run the values that an earlier run really got."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ._core import judge
from ._core.errors import UsageError, suggest
from ._core.model import Answer, Decision, Json, Reply, State
from ._core.redaction import MARK
from ._core.sameness import Asked, canonical
from ._core.text import decode
from ._decisions import row
from ._log import reader

Row = dict[str, Json]
_NEEDED = {"id", "run", "key", "question", "options", "status", "value"}


class Replay:
    """Each recorded answer serves once, and only its own question. Equal ones go in order."""

    def __init__(self, source: Path, warn: Callable[[str], None]) -> None:
        self.source, self._warn = source, warn
        self._rows = _load(source, warn)
        self._by_key: dict[str, list[Row]] | None = None
        self._left: dict[str, list[Row]] = {}
        self._lock = threading.Lock()

    def decide(self, state: State) -> Decision | None:
        """None means that a person must be asked afresh."""
        question = state.question
        with self._lock:
            earlier = self._take(Asked.of(question))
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

    def _take(self, asked: Asked) -> Row:
        if self._by_key is None:
            self._by_key = self._choose_run(asked)
            self._left = {key: list(rows) for key, rows in self._by_key.items()}
        rows, left = self._by_key.get(asked.key, []), self._left.get(asked.key, [])
        found = next((each for each in left if _asked(each).is_same(asked)), None)
        # Words may hold a loss or a time. That is safe to allow only where nothing could be meant
        # but this.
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
        key, recorded = asked.key, self._by_key or {}
        if not (rows := recorded.get(key)):
            return f"has no decision with the key {key!r}. {suggest(key, recorded)}"
        if any(each.get("withheld") for each in rows):
            return f"lacks the answer to {key!r}, which is private. Replay its owner's own log."
        if count := sum(_asked(each).is_same(asked) for each in rows):
            return f"asked {key!r} {count} time(s), and this run asks it once more."
        candidates = map(_asked, self._left[key] or rows)
        nearest = max(candidates, key=lambda each: each.text == asked.text)
        if nearest.text != asked.text:
            return f"asked {nearest.text!r} under {key!r}, and this run asks {asked.text!r}."
        before, now = nearest.labels, asked.labels
        if not nearest.has_options_of(asked):
            before, now = nearest.values, asked.values
        return f"differs: the options of {key!r} have changed, from {before} to {now}."

    def _choose_run(self, first: Asked) -> dict[str, list[Row]]:
        """Of several runs, the latest that has the first question and is not a replay or a test."""
        runs: dict[str, list[Row]] = defaultdict(list)
        for each in self._rows:
            runs[each["run"]].append(each)
        name = max(
            reversed(runs),
            key=lambda name: (
                any(r["key"] == first.key and _counts(r, []) for r in runs[name]),
                all(r.get("decided_by") not in ("replay", "script") for r in runs[name]),
                any(_asked(r).is_same(first) and _counts(r, []) for r in runs[name]),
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


def _asked(earlier: Row) -> Asked:
    return Asked(earlier["key"], earlier["question"], earlier["options"], earlier.get("labels"))


def _answer(state: State, earlier: Row) -> Answer:
    question, value, label = state.question, earlier["value"], earlier.get("label")
    picks, texts = list[int](), []
    several = question.multiple and isinstance(value, list)
    for item in value if several else [value]:
        same = [
            index
            for index, choice in enumerate(question.choices)
            if canonical(choice.value) == canonical(item) and index not in picks
        ]
        # Objects that JSON cannot hold may differ only in their labels.
        picks += sorted(same, key=lambda index: question.choices[index].label != label)[:1]
        texts += [] if same else [label if label and not several else str(item)]
    default = question.default
    if texts and default and not default.picks and canonical(default.value) == canonical(value):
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
