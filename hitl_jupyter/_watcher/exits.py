"""Waits for processes that are not our children to exit, and learns how they did if it can."""

import contextlib
import os
import select
import struct
import sys
import time
from pathlib import Path
from typing import Any

from .._core.model import Json
from .._log import lease

# From linux/pidfd.h. Since Linux 6.15, these give the status of a process that has been reaped.
_GET_INFO, _INFO_SIZE, _HAS_EXIT, _EXIT_AT = 0xC040FF0B, 64, 8, 60
_POLL_EVERY = 1.0  # seconds, where there is no descriptor to wait on


class Exits:
    def __init__(self) -> None:
        self._waited: dict[int, tuple[str, int]] = {}  # names and pids, by descriptor
        self._polled: dict[str, tuple[Json, Path]] = {}
        self._poller: Any = None
        if sys.platform == "linux":
            self._poller = select.poll()
        self._next_poll = 0.0

    def add(self, name: str, owner: Json, record: Path) -> None:
        if sys.platform == "linux" and lease.is_here(owner):
            descriptor = None
            with contextlib.suppress(AttributeError, OSError):  # before Linux 5.3
                descriptor = os.pidfd_open(owner["pid"])
            # Checked after opening, since its id may have gone to another process before.
            if descriptor is not None and lease.is_running(owner, or_zombie=True):
                self._poller.register(descriptor, select.POLLIN)
                self._waited[descriptor] = name, owner["pid"]
                return
            if descriptor is not None:
                os.close(descriptor)
        self._polled[name], self._next_poll = (owner, record), 0.0

    def forget(self, name: str) -> None:
        self._polled.pop(name, None)
        for descriptor in [key for key, (each, _) in self._waited.items() if each == name]:
            self._close(descriptor)

    def wait(self, timeout: float) -> dict[str, int | None]:
        """Those that have exited, each with its status as `subprocess` would give it, if known."""
        gone: dict[str, int | None] = {}
        if self._polled and time.monotonic() >= self._next_poll:
            self._next_poll = time.monotonic() + _POLL_EVERY
            for name, (owner, record) in list(self._polled.items()):
                if not lease.is_held(owner, record):
                    gone[name] = (
                        _of_zombie(owner["pid"])
                        if lease.is_running(owner, or_zombie=True)
                        else None
                    )
                    del self._polled[name]
        if self._poller is None:
            time.sleep(0 if gone else timeout)
            return gone
        for descriptor, _ in self._poller.poll(0 if gone else timeout * 1000):
            name, pid = self._waited[descriptor]
            status = _of_zombie(pid)
            gone[name] = _of_reaped(descriptor) if status is None else status
            self._close(descriptor)
        return gone

    def _close(self, descriptor: int) -> None:
        self._poller.unregister(descriptor)
        del self._waited[descriptor]
        os.close(descriptor)


def _of_zombie(pid: int) -> int | None:
    with contextlib.suppress(OSError, IndexError, ValueError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        if fields[0] in (b"Z", b"X"):
            return os.waitstatus_to_exitcode(int(fields[49]))
    return None


def _of_reaped(descriptor: int) -> int | None:
    if sys.platform != "linux":
        return None
    import fcntl

    info = bytearray(struct.pack("Q", _HAS_EXIT).ljust(_INFO_SIZE, b"\0"))
    with contextlib.suppress(OSError, ValueError):
        fcntl.ioctl(descriptor, _GET_INFO, info)
        if struct.unpack_from("Q", info)[0] & _HAS_EXIT:
            return os.waitstatus_to_exitcode(struct.unpack_from("i", info, _EXIT_AT)[0])
    return None
