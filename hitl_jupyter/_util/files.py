"""Small file operations that stay right under kills, races and network file systems."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._core.model import Json

# Whatever the umask, nobody else may write: a file here can answer a question.
PRIVATE, READABLE = 0o600, 0o644


def encode(data: Json, convert: Callable[[object], Json] | None = None) -> bytes:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, default=convert)
    return text.encode(errors="replace") + b"\n"


def exists(path: Path) -> bool:
    """Cheaper than Path.exists for a missing file, since no exception is raised inside."""
    try:
        return os.access(path, os.F_OK)
    except ValueError:  # no such name can exist
        return False


def read(path: Path) -> Json:
    """A JSON file's content, or None if it is absent or not whole."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def end_of(path: Path | str | None, size: int) -> bytes:
    """A file's last bytes, or none if it cannot be read."""
    try:
        with Path(path or "").open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return file.read(size)
    except OSError:
        return b""


def names(folder: Path) -> list[str]:
    """A folder's entries in order, without half-written files."""
    if not exists(folder):
        return []
    try:
        return sorted(entry.name for entry in os.scandir(folder) if entry.name[0] != ".")
    except OSError:
        return []


def remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def prune(folder: Path, age: float) -> None:
    """Remove the files that were last written more than `age` seconds ago."""
    for path in list(folder.glob("*")):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - age:
                path.unlink()


def digest(text: str) -> str:
    """A name for a file that stands for any text."""
    import hashlib

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def make_folder(folder: Path, mode: int = 0o700) -> None:
    """Missing parents get `mode` too, where `mkdir` would give them the umask's."""
    if not folder.parent.exists():
        make_folder(folder.parent, mode)
    folder.mkdir(mode=mode, exist_ok=True)


def write(
    path: Path, content: bytes, *, sync: bool = True, mode: int = PRIVATE, keep_mode: int = 0
) -> None:
    """Write a file so that no reader sees part of it. A link at `path` is replaced, not followed.

    With `sync`, it also outlasts a power cut. A new file gets `mode`, less the umask. One that
    exists keeps those of its permission bits that are in `keep_mode`, if any are given.
    """
    temporary = beside(path)
    try:
        _write(temporary, content, new=True, sync=sync, mode=mode)
        if keep_mode and path.exists():
            temporary.chmod(path.stat().st_mode & keep_mode)
        _replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise
    if sync:
        sync_folder(path.parent)


def write_json(path: Path, data: Json, *, sync: bool = True) -> None:
    write(path, encode(data), sync=sync)


def append(path: Path, line: bytes, *, sync: bool = True, mode: int = PRIVATE) -> None:
    """Add a line. The file is opened each time, since git may have replaced it."""
    _write(path, line, new=False, sync=sync, mode=mode)


def create_once(path: Path, data: Json) -> bool:
    """Create a file whole and durably unless it exists, and say whether this call did."""
    content = encode({**data, "nonce": os.urandom(16).hex()})
    temporary = beside(path)
    try:
        _write(temporary, content, new=True, sync=True)
        linked = link_once(temporary, path)
        sync_folder(path.parent)
        # NFS can report a link that it made as failed, so only the content tells.
        return linked or path.read_bytes() == content
    finally:
        remove(temporary)


def link_once(source: Path, path: Path) -> bool:
    """Give a finished file this name, unless the name is taken. The old name may be gone after.

    True if it surely did.
    """
    try:
        os.link(source, path)
        return True
    except OSError:
        # Where there are no links, an empty file takes the name and the whole one replaces it.
        try:
            path.touch(PRIVATE, exist_ok=False)
        except FileExistsError:
            return False
        try:
            source.replace(path)
        except OSError:
            if not path.stat().st_size:  # otherwise the rename did happen
                remove(path)
                raise
    return False


def sync_folder(folder: Path) -> None:
    """Make a new name outlast a power cut. Windows and some network file systems cannot."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def beside(path: Path) -> Path:
    return path.with_name(f".{os.urandom(16).hex()}.tmp")


def _replace(source: Path, path: Path) -> None:
    """Windows refuses for as long as a reader has the old file open."""
    for _ in range(50 if sys.platform == "win32" else 0):
        with contextlib.suppress(PermissionError):
            source.replace(path)
            return
        time.sleep(0.01)
    source.replace(path)


def _write(path: Path, content: bytes, *, new: bool, sync: bool, mode: int = PRIVATE) -> None:
    try:
        path.touch(mode, exist_ok=not new)
    except FileNotFoundError:
        make_folder(path.parent)
        path.touch(mode, exist_ok=not new)
    with path.open("ab", buffering=0) as file:
        start = file.tell()
        try:
            view = memoryview(content)
            while view:
                view = view[file.write(view) :]
            if sync:
                os.fsync(file.fileno())
        except OSError:
            # On a full disk, leave no partial line or file for a reader to find.
            with contextlib.suppress(OSError):
                file.truncate(start)
            if new:
                remove(path)
            raise
