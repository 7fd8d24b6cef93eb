"""What a launcher's environment says about the job that this process is part of."""

import contextlib
import os
import re
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from ..._core.errors import UsageError
from ..._core.times import span
from ..._util import files

# Set to one value for all ranks of one launch.
_MPI_IDS = ("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PMI_KVSNAME")
_TORCH_ID = "TORCHELASTIC_RUN_ID"
# A variable that it sets, and those that count the ranks of the launch and of this node.
_LAUNCHERS = {
    "torchrun": (_TORCH_ID, "WORLD_SIZE", "LOCAL_WORLD_SIZE"),
    "mpiexec": ("MPI_LOCALNRANKS", "PMI_SIZE", "MPI_LOCALNRANKS"),
}
_RANKS = (
    (("RANK", "LOCAL_RANK"), "WORLD_SIZE"),
    (("OMPI_COMM_WORLD_RANK",), "OMPI_COMM_WORLD_SIZE"),
    (("PMI_RANK",), "PMI_SIZE"),
    (("SLURM_PROCID",), "SLURM_STEP_NUM_TASKS"),
)
_MARGIN = 120.0  # seconds before the job's end, to take the fallback and save a checkpoint


@dataclass(frozen=True)
class Start:
    """One start of a job: a requeue, a restart or a second launch is another."""

    token: str  # the same in all its ranks
    is_sure: bool  # whether another start is bound to have another token
    began: float  # when this process started

    def is_that_of(self, token: str | None, moment: float) -> bool:
        """Whether what was done under this token, at this moment, was done by this start."""
        return token == self.token and (self.is_sure or self.began <= moment)


@dataclass(frozen=True)
class Rank:
    number: int
    count: int
    launch: str  # the same in all ranks, and perhaps in a later launch too


def rank() -> Rank | None:
    """None for a process that is no rank among several."""
    given = os.environ.get
    for numbers, counts in _RANKS:
        number, count = next(filter(None, map(given, numbers)), ""), given(counts, "")
        if number.isdecimal() and count.isdecimal() and int(count) > 1:
            meeting = given("MASTER_ADDR"), given("MASTER_PORT")
            launch = repr([start(is_named=False).token, *meeting])
            # Lightning starts its own ranks, and numbers them by node.
            node = 0 if given(numbers[0]) else int(given("NODE_RANK", "0") or 0)
            return Rank(int(number) + node * int(count), int(count), launch)
    return None


def name(root: Path) -> str:
    """A run id that all ranks arrive at, and that a requeued job arrives at again."""
    launch = _named_launch() or _local_launch()
    if job := os.environ.get("SLURM_JOB_ID"):
        # A requeue numbers its steps and launches as before, so it arrives at the same name.
        parts = ["slurm", job, *filter(None, [_step()])]
        number = _ordinal(root, "-".join(parts), launch) if launch else 0
        parts += [f"l{number}"] if number or (launch and not _step()) else []
        return re.sub(r"\W", "-", "-".join(parts))
    if launch is None:
        raise UsageError(
            "collective=True needs a name that all ranks share, and no launcher gives one here. "
            "Set HITL_RUN to a name for this job. srun and Open MPI give one; so do torchrun and "
            "MPICH on one node, and torchrun with --rdzv-id on several."
        )
    readable = re.sub(r"\W", "-", launch)[:24]
    return f"job-{readable}-{zlib.crc32(launch.encode()):08x}"


def start(*, is_named: bool) -> Start:
    if is_named:  # HITL_RUN may join separate launches, so only time tells starts apart
        return Start("", False, began())
    given, local = os.environ.get, _local_launch()
    # Each of torchrun's agents counts restarts for itself, so on several nodes they can differ.
    restarts = given("SLURM_RESTART_COUNT", "0"), local and given("TORCHELASTIC_RESTART_COUNT")
    token = repr([given("SLURM_JOB_ID"), _step(), _named_launch(), local, *restarts])
    # A step of one task, or with a terminal, is a shell in which anything may be run twice.
    tasks = given("SLURM_STEP_NUM_TASKS", "1") != "1" and not given("SLURM_PTY_PORT")
    by_others = (_step() and tasks) or any(map(given, _MPI_IDS))
    return Start(token, bool(local or (by_others and not given(_TORCH_ID))), began())


def _step() -> str | None:
    """Open MPI's ranks on other nodes are in a step of its own, and those on the first in none."""
    return None if "OMPI_COMM_WORLD_SIZE" in os.environ else os.environ.get("SLURM_STEP_ID")


def _named_launch() -> str | None:
    if torch_id := os.environ.get(_TORCH_ID):
        return None if torch_id == "none" else torch_id  # as every launch with no --rdzv-id is
    return next(filter(None, map(os.environ.get, _MPI_IDS)), None)


def _local_launch() -> str | None:
    """A launch that is all on this node is known by its launcher's process."""
    for launcher, (mark, everywhere, here) in _LAUNCHERS.items():
        if mark in os.environ and os.environ.get(everywhere) == os.environ.get(here):
            import psutil

            # A wrapper script may stand between, and has been given the same variables.
            for parent in psutil.Process().parents():
                with contextlib.suppress(psutil.Error):
                    if mark not in parent.environ():
                        return f"{launcher}-{parent.pid}-{parent.create_time():.0f}"
    return None


def began() -> float:
    import psutil

    created: float = psutil.Process().create_time()
    if sys.platform != "linux":
        return created
    # There, psutil counts from a boot time that is cut to the second.
    since_boot: float = created - psutil.boot_time()
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot


def _ordinal(root: Path, place: str, launch: str) -> int:
    """Which launch of this start of the job it is. The second must not get the first's answers."""
    start = f"{place}-{os.environ.get('SLURM_RESTART_COUNT', '0')}"
    number = 0
    while True:
        path = root / ".writers" / re.sub(r"\W", "-", f"launch-{start}-{number}")
        if files.create_once(path, {"launch": launch}) or files.read(path)["launch"] == launch:
            return number
        number += 1


def latest_deadline(now: float) -> float | None:
    """The end of a SLURM job, less a margin. If that is past, its limit was raised."""
    end = os.environ.get("SLURM_JOB_END_TIME", "")
    left = float(end) - now if end.isdecimal() else 0.0
    return float(end) - min(_MARGIN, left / 5) if left > 0 else None


def lone_rank_warning() -> str | None:
    """For a rank that is about to wait alone inside a process group."""
    distributed = sys.modules.get("torch.distributed")
    try:
        if not (distributed and distributed.is_initialized() and distributed.get_world_size() > 1):
            return None
    except AttributeError:  # a build without distributed support
        return None
    limit = "its timeout"
    try:
        group = distributed.group.WORLD
        timeout = group._get_backend(group._device_types[0]).options._timeout
        limit = f"its timeout of {span(timeout.total_seconds())}"
    except Exception:  # torch has no public way to read it
        pass
    return (
        f"Rank {distributed.get_rank()} is waiting alone. If the other ranks wait for it in the "
        f"process group, {limit} will end the job. Ask on every rank, with collective=True."
    )
