"""Small file operations that stay right under kills, races and network file systems."""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._core.model import Json

# Whatever the umask, nobody else may write: a file here can answer a question.
PRIVATE, READABLE = 0o600, 0o644


def encode(data: Json) -> bytes:
    return json.dumps(data, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n"


def exists(path: Path) -> bool:
    """Raises nothing inside, so it is the cheapest way to learn that nothing has happened."""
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


def make_folder(folder: Path) -> None:
    """For the owner alone. `mkdir` would give missing parents the umask's mode."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def replace(path: Path, data: Json) -> None:
    """Write a file so that no reader sees part of it."""
    temporary = _beside(path)
    try:
        _write(temporary, encode(data), new=True, durable=False)
        temporary.replace(path)
    except OSError:
        remove(temporary)
        raise


def append(path: Path, line: bytes, *, durable: bool = True, mode: int = PRIVATE) -> None:
    """Add a line. The file is opened each time, since git may have replaced it."""
    _write(path, line, new=False, durable=durable, mode=mode)


def create_once(path: Path, data: Json) -> bool:
    """Create a file whole and durably unless it exists, and say whether this call did."""
    content = encode({**data, "nonce": os.urandom(16).hex()})
    temporary = _beside(path)
    try:
        _write(temporary, content, new=True, durable=True)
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
            if not path.stat().st_size:  # else it only seemed to fail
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


def _beside(path: Path) -> Path:
    return path.with_name(f".{os.urandom(16).hex()}.tmp")


def _write(path: Path, content: bytes, *, new: bool, durable: bool, mode: int = PRIVATE) -> None:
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
            if durable:
                os.fsync(file.fileno())
        except OSError:
            # On a full disk, leave no half line to spoil the next and no half claim to win.
            with contextlib.suppress(OSError):
                file.truncate(start)
            if new:
                remove(path)
            raise
