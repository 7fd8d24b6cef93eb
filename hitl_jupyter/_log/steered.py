"""The changes that people made to a run, for a replay and for an export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .._core.runs import Change, Ending, Start
from .events import RunLog

UNDONE = "undone"  # the channel of the change that takes back one whose on_change raised


@dataclass(frozen=True)
class Steered:
    """One process that could be steered, whether or not it was."""

    run: str
    starts: tuple[Start, ...]
    changes: tuple[Change, ...]
    cells: tuple[str, ...] = ()  # the digests of those that reported progress or were steered


def in_logs(logs: Iterable[RunLog]) -> list[Steered]:
    steerable = (log for log in logs if any(start.is_steerable for start in log.of(Start)))
    return [Steered(log.run.path.name, tuple(log.of(Start)), *_kept(log)) for log in steerable]


def _kept(log: RunLog) -> tuple[tuple[Change, ...], tuple[str, ...]]:
    """Not what the code does by itself, and no pause. Of a cell, only those of its last run."""
    runs = [(each.began, each.code) for each in log.of(Ending) if each.code]
    runs += [(each.cell_began, each.code) for each in log.of(Change)]
    last = {code: began for began, code in sorted(runs)}
    kept: list[Change] = []
    for change in log.of(Change):
        if change.code and change.cell_began < last[change.code]:
            continue
        if change.channel == UNDONE:
            # It is still replayed, since its on_change may have done something before it raised.
            kept = [replace(c, channel=UNDONE) if _is_undone(c, change) else c for c in kept]
        elif change.kind in ("set", "stop") and change.channel != "code":
            kept.append(change)
    return tuple(kept), tuple(last)


def _is_undone(change: Change, undoing: Change) -> bool:
    first, second = ((c.name, c.code, c.lap, c.step, c.repeat) for c in (change, undoing))
    return first == second and change.value == undoing.before


def choose(found: Sequence[Steered], run: str | None, name: str, command: str) -> Steered | None:
    """The one that this process repeats: of that run if given, else its script's latest."""
    found = [each for each in found if run in (None, each.run)]
    if len({each.run for each in found}) > 1:  # another script's changes are not ours
        found = [
            e for e in found if any(name == s.name or command == s.command != "" for s in e.starts)
        ]

    def merit(each: Steered) -> tuple[bool, bool, bool, float]:
        start = each.starts[-1]
        return not start.is_replay, name == start.name, command == start.command, start.at

    return max(found, key=merit, default=None)
