"""Which decisions a review shows, and in what order."""

from collections.abc import Sequence

from .._log.reader import Entry


def awaits(entry: Entry) -> bool:
    return entry.state.wants_a_look


def timeline(entries: Sequence[Entry], *, everything: bool = False) -> list[Entry]:
    """All that awaits a person, blocks first; then the rest of those runs and of the latest."""
    queue = sorted(filter(awaits, entries), key=lambda entry: entry.status != "blocked")
    runs = {entry.state.question.run for entry in [*queue, *entries[-1:]]}
    rest = (entry for entry in entries if not awaits(entry))
    return queue + [
        entry
        for entry in rest
        if everything or (entry.state.question.run in runs and not _is_minor(entry))
    ]


def _is_minor(entry: Entry) -> bool:
    state = entry.state
    return (
        entry.status == "provisional" and state.question.fallback == "proceed" and not state.review
    )
