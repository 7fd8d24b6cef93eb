"""Keeps what was worked out from a run's journals. It can always be done without, or deleted."""

import contextlib
import functools
import hashlib
import os
import stat
import sys
import time
import zlib
from pathlib import Path

from .._util import files
from .layout import RunFolder

_WORTH_IT = 32_000  # bytes of journals


def key(run: RunFolder) -> str | None:
    """Stands for every byte of the journals, and of the code that reads them. Not for their times,
    which git and editors can leave as they were. None for a run that is as quick to read again.
    """
    try:
        journals = run.journals()
        if sum(path.stat().st_size for path in journals) < _WORTH_IT:
            return None
        # With the folder's number, nothing that came with a clone can match.
        place = run.path.name, run.path.stat().st_ino
        digest = hashlib.sha256(repr((_code(), time.tzname, place)).encode())
        for path in journals:
            with path.open("rb", buffering=0) as file:
                while block := file.read(1 << 16):
                    digest.update(block)
                digest.update(repr((path.name, file.tell())).encode())
    except OSError:
        return None
    return digest.hexdigest()


def load(run: RunFolder, name: str, under: str) -> str | None:
    with contextlib.suppress(OSError):
        if _is_private(run.cache):
            heading, _, content = (run.cache / name).read_bytes().partition(b"\n")
            if heading == _heading(under, content):
                return content.decode(errors="surrogatepass")
    return None


def save(run: RunFolder, name: str, under: str, text: str) -> None:
    """`under` is the key from before the journals were read. They may have changed meanwhile."""
    with contextlib.suppress(OSError):
        # A folder of root's would keep the owner from deleting their own run.
        if not _is_ours(run.path.stat()) or key(run) != under:
            return
        run.cache.mkdir(0o700, exist_ok=True)
        if _is_private(run.cache):
            content = text.encode(errors="surrogatepass")
            files.write(run.cache / ".gitignore", b"*\n", sync=False)
            files.write(run.cache / name, _heading(under, content) + b"\n" + content, sync=False)


def _heading(under: str, content: bytes) -> bytes:
    """A power cut can leave a part of the file."""
    return f"{under} {zlib.crc32(content)}".encode()


def _is_ours(status: os.stat_result) -> bool:
    return sys.platform == "win32" or status.st_uid == os.getuid()


def _is_private(folder: Path) -> bool:
    status = folder.lstat()
    is_closed = sys.platform == "win32" or not status.st_mode & 0o077
    return stat.S_ISDIR(status.st_mode) and _is_ours(status) and is_closed


@functools.cache
def _code() -> str:
    """This package, and those that it may import. A release's number misses an install from git."""
    digest, home = hashlib.sha256(sys.version.encode()), Path(__file__).parents[1]
    for package in ("_log", "_util", "_core"):
        for name in files.names(home / package):
            if name.endswith(".py"):
                digest.update((home / package / name).read_bytes())
    return digest.hexdigest()
