"""What a launcher's environment says about the job that this process is part of."""

import os
import re
import sys
import zlib
from pathlib import Path

from .._core.errors import UsageError
from .._core.times import span
from .._log import files

# Set to one value for all ranks of one launch.
_MPI_IDS = ("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PMI_KVSNAME")
_MARGIN = 120.0  # for the fallback, and a checkpoint


def name(root: Path) -> str:
    """A run id that all ranks arrive at, and that a requeued job arrives at again."""
    launch = _launch()
    if job := os.environ.get("SLURM_JOB_ID"):
        # Steps are numbered afresh on a requeue, and so are launches within the batch script.
        step = os.environ.get("SLURM_STEP_ID") or (launch and f"l{_ordinal(root, job, launch)}")
        return re.sub(r"\W", "-", f"slurm-{job}-{step}" if step else f"slurm-{job}")
    if launch is None:
        raise UsageError(
            "collective=True needs a name that all ranks share. Set HITL_RUN, or start them with "
            "srun, mpirun or torchrun (on several nodes, with --rdzv-id)."
        )
    readable = re.sub(r"\W", "-", launch)[:24]
    return f"job-{readable}-{zlib.crc32(launch.encode()):08x}"


def _launch() -> str | None:
    torch_id = os.environ.get("TORCHELASTIC_RUN_ID")
    if torch_id not in (None, "", "none"):
        return torch_id
    if torch_id and os.environ.get("WORLD_SIZE") == os.environ.get("LOCAL_WORLD_SIZE"):
        import psutil

        # Every launch with no --rdzv-id is called "none". On one node, its agent tells them apart.
        return f"torchrun-{os.getppid()}-{psutil.Process(os.getppid()).create_time():.0f}"
    return next(filter(None, map(os.environ.get, _MPI_IDS)), None)


def _ordinal(root: Path, job: str, launch: str) -> int:
    """Which launch of this start of the job it is. The second must not get the first's answers."""
    start = f"{job}-{os.environ.get('SLURM_RESTART_COUNT', '0')}"
    number = 0
    while True:
        path = root / ".writers" / "launches" / re.sub(r"\W", "-", f"{start}-{number}")
        if files.create_once(path, {"launch": launch}) or files.read(path)["launch"] == launch:
            return number
        number += 1


def longest_wait(now: float) -> float | None:
    """What is left of a SLURM job, less a margin. Past its end, the limit has been raised."""
    end = os.environ.get("SLURM_JOB_END_TIME", "")
    left = float(end) - now if end.isdecimal() else 0.0
    return left - min(_MARGIN, left / 5) if left > 0 else None


def lone_rank_warning() -> str | None:
    """For a rank that is about to wait alone inside a process group."""
    distributed = sys.modules.get("torch.distributed")
    try:
        if (
            distributed is None
            or not distributed.is_initialized()
            or distributed.get_world_size() < 2
        ):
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
