"""An earlier run's decisions, as the rows of `hitl log --json`, for a replay or a resume."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .._core import forms, judge
from .._core.errors import UsageError
from .._core.model import Answer, Json, Reply, State
from .._core.redaction import MARK
from .._core.sameness import Asked, canonical
from .._core.text import decode
from .._log import events, reader, steered
from .._log.decisions import row
from .._log.layout import RunFolder
from .._log.steered import Steered
from .._util import records

Row = dict[str, Json]
_NEEDED = {"id", "run", "key", "question", "options", "status", "value"}


def has_value(earlier: Row) -> bool:
    return earlier["status"] in ("answered", "provisional", "replayed")


def is_item(earlier: Row) -> bool:
    return bool(earlier.get("series")) and not earlier["series"]["is_end"]


def meant(earlier: Row) -> Row | None:
    """The row with the value that a person gave or last reviewed it to, or None if none did."""
    if earlier.get("withheld") or not has_value(earlier):
        return None
    if review := earlier.get("review"):
        return earlier | {"value": review["value"], "label": earlier.get("review_label")}
    return earlier if earlier.get("decided_by") in ("human", "resume", "repeat") else None


def asked(earlier: Row) -> Asked:
    optional = earlier.get("labels"), earlier.get("subject")  # an early export has neither
    return Asked(earlier["key"], earlier["question"], earlier["options"], *optional)


def answer(state: State, earlier: Row) -> Answer:
    """The row's value as an answer to this question. Raises UsageError if it no longer is one."""
    question, value, label = state.question, earlier["value"], earlier.get("label")
    if question.ends_series:
        return Answer(value, str(label))
    if question.fields:
        label = forms.in_words(question.fields, value) or "keep"
    picks, texts = list[int](), []
    several = question.multiple and isinstance(value, list)
    for item in value if several else [value]:
        left = (index for index in range(len(question.choices)) if index not in picks)
        same = [i for i in left if canonical(question.choices[i].value) == canonical(item)]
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
        return judge.read(state, replace(reply, picks=None) if texts and not picks else reply)[0]
    except judge.NotAnAnswer as hint:
        raise UsageError(f"Replay: {value!r} no longer fits {question.key!r}. {hint}") from None


def _is_decision(item: Json) -> bool:
    return isinstance(item, dict) and set(item) >= _NEEDED


def load(
    source: Path, warn: Callable[[str], None], purpose: str
) -> tuple[list[Row], list[Steered]]:
    if source.is_dir():
        roots = [reader.log_folder(source)]
        rows = list(map(row, reader.entries(roots, warn)))
        changed = steered.in_logs(events.read(roots, warn))
    elif source.suffix == ".jsonl" and source.is_file():
        run, writer = RunFolder(source.parent), source.name.partition(".")[0]
        journal = run.journal(writer) if source == run.events(writer) else source
        rows = list(map(row, reader.journal(journal, warn))) if journal.exists() else []
        has_events = run.events(writer).exists()
        changed = steered.in_logs([events.read_one(run, writer, warn)] if has_events else [])
    else:
        try:
            rows = json.loads(decode(source.read_bytes()))
        except OSError as error:
            raise UsageError(f"{purpose}: {source} cannot be read: {error.strerror}.") from None
        except ValueError as error:
            raise UsageError(f"{purpose}: {source} is not JSON: {error}.") from None
        items: list[Json] = rows if isinstance(rows, list) else [None]
        rows = [item for item in items if _is_decision(item)]
        try:
            changed = [records.load(Steered, item) for item in items if not _is_decision(item)]
        except (TypeError, ValueError):
            raise UsageError(
                f"{purpose}: {source} is not what `hitl log --export` writes."
            ) from None
    return rows, changed
