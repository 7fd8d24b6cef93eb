"""A watched run's life: when it counts as stalled, and what its end was."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from .runs import Ending, RunState

LEAST_STALL = 600.0  # seconds, unless the code set its own
_GAPS = 10
_CRASHES = ("SIGABRT", "SIGBUS", "SIGFPE", "SIGILL")
# Endings that often only follow from another process's: a launcher ends the other ranks.
_SYMPTOMS = ("status", "command", "terminated", "cancelled", "vanished")


def stall_limit(asked: float | None, longest_gap: float | None) -> float | None:
    """How long a run may be quiet. `longest_gap` is None until there is progress."""
    if asked is not None:
        return None if math.isinf(asked) else asked
    return None if longest_gap is None else max(LEAST_STALL, _GAPS * longest_gap)


def report_every(limit: float | None) -> float:
    """How often a run that moves must say so, for a short limit not to be passed by mistake."""
    return min(1.0, max(0.1, (limit or math.inf) / 4))


@dataclass(frozen=True)
class Sight:
    """A run as the watcher sees it. Times are on a clock that stops during a suspend."""

    is_running: bool  # and not waiting, paused, idle or ended
    alive_at: float
    limit: float | None
    waited_at: float = 0.0  # when a person last chose to wait
    woke_at: float = 0.0  # when the watcher was last held up itself, perhaps with the run


@dataclass(frozen=True)
class Life:
    stalled_at: float | None = None
    alive_at: float = 0.0  # the last sign of life before that
    is_put_off: bool = False  # a person chose to wait


News = Literal["stalled", "put_off", "moved"]


def step(life: Life, sight: Sight, now: float) -> tuple[Life, News | None]:
    if life.stalled_at is not None:
        if not sight.is_running or sight.alive_at > life.alive_at:
            return Life(), "moved"
        if sight.waited_at > life.stalled_at and not life.is_put_off:
            return replace(life, is_put_off=True), "put_off"
    if now >= due(life, sight):
        return Life(now, sight.alive_at), "stalled"
    return life, None


def due(life: Life, sight: Sight) -> float:
    """When it will count as stalled, if nothing happens until then."""
    is_told = life.stalled_at is not None and not life.is_put_off
    if is_told or sight.limit is None or not sight.is_running:
        return math.inf
    quiet_since = max(sight.alive_at, sight.waited_at, sight.woke_at)
    return quiet_since + sight.limit + report_every(sight.limit)


@dataclass(frozen=True)
class Exit:
    """All that is known of how a process ended. The system may tell neither status nor signal."""

    status: int | None = None
    signal: str | None = None
    exception: str | None = None  # the type of one that was not caught
    in_cell: bool = False  # a kernel, which has no reason to exit while it runs one
    was_interrupted: bool = False  # it got SIGINT shortly before
    was_terminated: bool = False  # or SIGTERM
    was_killed_on_request: bool = False
    was_asked_to_stop: bool = False
    is_out_of_memory: bool = False  # the OOM killer has acted in its cgroup
    job: str = ""  # under SLURM, what a SIGTERM means: "time_limit", "preempted" or "cancelled"


def ending(exit: Exit, at: float) -> Ending:
    state, reason, what = _judge(exit)
    return Ending(state, at, reason, what)


def _judge(exit: Exit) -> tuple[RunState, str, str]:
    is_unknown = exit.status is None and exit.signal is None and exit.exception is None
    if exit.was_killed_on_request:
        return "stopped", "killed", ""
    if exit.signal == "SIGSEGV":
        return "died", "segfault", exit.signal
    if exit.signal in _CRASHES:
        return "died", "crash", exit.signal
    # A shell gives 137 for a program that SIGKILL ended.
    if exit.is_out_of_memory and (exit.signal == "SIGKILL" or exit.status == 137 or is_unknown):
        return "died", "memory", "SIGKILL"
    is_ctrl_c = exit.signal == "SIGINT" or exit.exception == "KeyboardInterrupt"
    # Jupyter interrupts a kernel before it restarts it, and kills one that does not leave.
    if exit.was_interrupted or is_ctrl_c or exit.status == 130:
        return "stopped", "shutdown" if exit.in_cell else "interrupted", ""
    # A handler may save a checkpoint and exit with 0, but the work is cut short all the same.
    if exit.was_terminated or exit.signal == "SIGTERM" or exit.status == 143:
        return "stopped" if exit.status == 0 else "died", exit.job or "terminated", "SIGTERM"
    if exit.signal is not None:
        return "died", "signal", exit.signal
    if exit.exception is not None:
        return "failed", "exception", exit.exception
    if is_unknown:
        return "died", "vanished", ""
    if exit.status or exit.in_cell:
        return "died" if exit.in_cell else "failed", "status", str(exit.status)
    return ("stopped", "asked", "") if exit.was_asked_to_stop else ("finished", "", "")


def by_cause(ending: Ending) -> tuple[bool, bool, float]:
    """Sorts the endings of one run's processes, with the one that best explains it first."""
    return ending.state == "finished", ending.reason in _SYMPTOMS, ending.at


def incident_lasts(ending: Ending, *, among_ranks: bool) -> float:
    """For how long other processes of the run may still end because of this one."""
    if among_ranks:
        return 2400.0  # longer than they wait for each other in a collective
    return 60.0 if ending.is_bad else 10.0
