"""`decisions` and `corrections`."""

from .. import _app
from .._app import corrections as _waiting
from .._log.decisions import Decision, Decisions


def decisions() -> Decisions:
    """Read every decision in the log's folder, from all runs.

    Returns:
        A sequence of `Decision`, oldest first. It shows as a table, and has `to_pandas()`. This
        process's scripted answers are among them, though they are not in the log.

    Raises:
        UsageError: a setting is wrong.
    """
    app = _app.current()
    entries = sorted(app.run.entries() + app.run.scripted, key=lambda e: e.state.question.asked_at)
    return Decisions(entries, app.env.language())


def corrections() -> list[Decision]:
    """Collect this process's overturned decisions. It is cheap enough for every step.

        for decision in hitl.corrections():
            if decision.key == "lr":
                lr = decision.corrected

    Returns:
        Those that no earlier call has returned. A correction to something irreversible is logged,
        and never returned.

    Raises:
        Nothing.
    """
    if not _waiting:
        return []
    taken = (_waiting.pop(name, None) for name in list(_waiting))  # another thread may be first
    return [decision for decision in taken if decision is not None]
