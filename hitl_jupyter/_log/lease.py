"""Tells whether the process that asked a question is still there."""

import contextlib
import functools
import os
import socket
import time
from pathlib import Path

from .._core.model import Json

RENEWAL = 15.0
# Long enough for NFS to show a renewal, and for clocks that differ a little between hosts.
EXPIRY = 120.0


@functools.cache
def _machine() -> str:
    """Names the space in which a process id means something: containers can share a host name."""
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):
        parts.append(Path("/proc/sys/kernel/random/boot_id").read_text().strip())
        parts.append(str(Path("/proc/self/ns/pid").readlink()))
    return " ".join(parts)


def _birth(pid: int) -> float | None:
    """Seconds from boot to a live process's start. A reused id has another."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return process.create_time() - psutil.boot_time()
    except psutil.NoSuchProcess:
        return None


@functools.cache
def holder(pid: int) -> dict[str, Json]:
    return {"machine": _machine(), "pid": pid, "birth": _birth(pid), "user": _user()}


def is_held(owner: Json, path: Path) -> bool:
    """On the owner's machine the process itself tells, even when it is stopped or stalled.

    `owner` is None where the file is another user's, and only its age can be read.
    """
    if owner and (owner["machine"], owner["user"]) == (_machine(), _user()):
        birth = _birth(owner["pid"])
        return birth is not None and abs(birth - owner["birth"]) < 2
    try:
        return time.time() - path.stat().st_mtime < EXPIRY
    except OSError:
        return False


def _user() -> int:
    """Some systems hide the processes of other users."""
    return os.getuid() if hasattr(os, "getuid") else 0
