"""Overturned decisions, on their way to the code that is still running."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._decisions import Decision
    from ._log.reader import Entry

# By question id, so that a second thought replaces a first that nobody has collected.
waiting: dict[str, Decision] = {}


def corrections() -> list[Decision]:
    """This process's overturned decisions, each handed out once. Cheap enough for every step.

        for decision in hitl.corrections():
            if decision.key == "lr":
                lr = decision.corrected

    A correction to something irreversible is logged, and never handed out.
    """
    if not waiting:
        return []
    found = []
    for name in list(waiting):
        with contextlib.suppress(KeyError):  # another thread took it
            found.append(waiting.pop(name))
    return found


def offer(entry: Entry) -> None:
    """For a decision so old that the caller's own options are gone: it carries the logged value."""
    from ._decisions import Decision

    if entry.state.correction is not None:
        waiting[entry.state.question.id] = Decision(entry)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=waiting.clear)
