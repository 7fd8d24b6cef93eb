"""Tells whether the process that asked a question is still there."""

import contextlib
import functools
import os
import socket
import sys
import time
from pathlib import Path

from .._core.model import Json

RENEWAL = 15.0
# Long enough for NFS to show a renewal, and for clocks that differ a little between hosts.
EXPIRY = 120.0


@functools.cache
def _machine() -> str:
    """Identifies where a process id is valid. A host name is not enough, as containers share it."""
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):
        parts += [Path("/proc/sys/kernel/random/boot_id").read_text().strip(), namespace()]
    return " ".join(filter(None, parts))


def namespace() -> str:
    """Differs between containers, and stays the same when a host restarts."""
    try:
        return str(Path("/proc/self/ns/pid").readlink())
    except OSError:
        return ""


def _birth(pid: int, *, of_zombie: bool = False) -> float | None:
    """When a live process started, which tells it from one that reuses its id.

    It is what the system noted at the time, so no later change of the clock moves it.
    """
    if sys.platform == "linux":
        # Read as it is, since psutil adds a boot time that moves with the clock.
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except (FileNotFoundError, PermissionError, ProcessLookupError):
            return None
        is_gone = fields[0] == b"Z" and not of_zombie
        return None if is_gone else int(fields[19]) / os.sysconf("SC_CLK_TCK")
    import psutil

    try:
        process = psutil.Process(pid)
        if not of_zombie and process.status() == psutil.STATUS_ZOMBIE:
            return None
        # On macOS, `create_time` shifts it by any change since psutil was imported.
        return float(getattr(process, "_ident", (pid, None))[1] or process.create_time())
    except (psutil.NoSuchProcess, psutil.AccessDenied):
        return None


@functools.cache
def holder(pid: int) -> dict[str, Json]:
    return {"machine": _machine(), "pid": pid, "birth": _birth(pid), "user": _user()}


def is_held(owner: Json, path: Path) -> bool:
    """Whether the owner is alive: by its process on the same machine, else by the file's age.

    `owner` is None where the file is another user's, and only its age can be read.
    """
    if is_here(owner):
        return is_running(owner)
    try:
        return time.time() - path.stat().st_mtime < EXPIRY
    except OSError:
        return False


def is_here(owner: Json) -> bool:
    """Whether its process id means anything to this process."""
    return bool(owner) and (owner["machine"], owner["user"]) == (_machine(), _user())


def is_running(owner: Json, *, or_zombie: bool = False) -> bool:
    """Whether that very process is alive here, and not another that was given its id."""
    birth = _birth(owner["pid"], of_zombie=or_zombie) if is_here(owner) else None
    if birth is not None and sys.platform != "linux" and owner["birth"] < birth / 2:
        import psutil

        # An earlier release counted from the boot, whose time moves with the clock.
        return bool(abs(birth - psutil.boot_time() - owner["birth"]) < 2.0)
    return birth is not None and abs(birth - owner["birth"]) < 0.005


def is_suspended(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
    except psutil.Error:
        return False


def _user() -> int:
    """Recorded since some systems hide other users' processes, which would then seem dead."""
    return os.getuid() if hasattr(os, "getuid") else 0
