"""Exactly one answer wins: whoever first creates a question's claim has decided it."""

import time

from .._core.model import Decision
from . import codec, files
from .layout import RunFolder


def make(run: RunFolder, question_id: str, decision: Decision) -> Decision:
    """The winner: `decision` itself if this call won."""
    claim = {"v": codec.VERSION, "id": question_id, **codec.dump_result(decision)}
    if files.create_once(run.claim(question_id), claim):
        return decision
    # Without hard links, the winner may still be writing.
    for _ in range(50):
        if winner := read(run, question_id):
            return winner
        time.sleep(0.01)
    raise OSError(f"{run.claim(question_id)} is damaged")


def read(run: RunFolder, question_id: str) -> Decision | None:
    data = files.read(run.claim(question_id))
    try:
        return None if data is None else codec.load_decision(data)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
