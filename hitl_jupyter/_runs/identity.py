"""The first record of this process: what it is, and which run it is part of."""

import contextlib
import os
import sys
import time

import psutil

from .._asking.cluster import job
from .._asking.launch import WRAPPER
from .._config import Settings
from .._log import lease
from .._util import files
from . import folders, registry, traces
from .own_process import OwnProcess
from .record import Kind, Process


def describe(own: OwnProcess, settings: Settings, watcher: str) -> Process:
    env = own.env
    writer, run = own.asker.run.names(settings)
    top, rank = _top_process(own), job.rank()
    kind: Kind = "kernel" if own.has_cells or env.in_kernel else "script"
    kind = "wrapper" if env.program else kind
    group = files.digest(rank.launch if rank else f"{top} {lease.holder(top)['birth']}")
    wrapper = registry.read(given.split("/")[0]) if (given := os.environ.get(WRAPPER)) else None
    if wrapper is not None and wrapper.is_alive:
        env.run_name = env.run_name or wrapper.process.origin.name
        group = wrapper.process.group
    oom_file, job_ends = traces.oom_file(), os.environ.get("SLURM_JOB_END_TIME", "")
    process = Process(
        writer=writer,
        group=group,
        kind=kind if top == os.getpid() or (rank and not own.forked_from) else "worker",
        owner=folders.own_process(),
        pid=os.getpid(),
        watcher=watcher,
        log=str(env.roots()[0].absolute() / run),
        folder=str(env.folder),
        origin=env.origin(None),
        rank=rank.number if rank else None,
        began=job.began(),
        oom_file=oom_file,
        oom_kills=traces.oom_kills(oom_file),
        error_file=traces.file_behind(2),
        alive_at=time.monotonic(),
    )
    if "SLURM_JOB_ID" in os.environ:
        process.job_ends = float(job_ends) if job_ends.isdecimal() else 0.0
    with contextlib.suppress(psutil.Error):
        process.ancestors = tuple(parent.pid for parent in psutil.Process().parents())
    if sys.platform != "win32" and process.kind in ("script", "wrapper"):
        with contextlib.suppress(OSError):
            # Not for a job in the background, whose output nobody need be reading.
            if os.tcgetpgrp(0) == os.getpgrp():
                process.terminal = os.ttyname(0)
    return process


def _top_process(own: OwnProcess) -> int:
    """For a worker, the process that started it. Otherwise this one."""
    if own.forked_from is not None:
        return own.forked_from
    multiprocessing = sys.modules.get("multiprocessing")
    parent = multiprocessing and multiprocessing.parent_process()
    return int(parent.pid) if parent else os.getpid()
