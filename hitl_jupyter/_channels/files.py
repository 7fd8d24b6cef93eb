"""The files that this user's processes share about chats.

They hold typed replies and say who may answer, so they are this user's alone, whatever the umask.
"""

import contextlib
import hashlib
import json
import os
import time
from pathlib import Path

from .._core.model import Json

KEPT = 14 * 86400  # as long as a card works


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def make_folder(folder: Path) -> None:
    """`mkdir` alone would give the missing parents the umask's mode."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def write(path: Path, data: Json) -> None:
    """Whole or not at all."""
    make_folder(path.parent)
    draft = path.with_name(f"{os.urandom(6).hex()}.draft")
    draft.touch(mode=0o600, exist_ok=False)
    draft.write_text(json.dumps(data))
    draft.replace(path)


def read(path: Path) -> Json:
    """None if it is not there, or not whole."""
    try:
        return json.loads(path.read_text())
    except (OSError, ValueError):
        return None


def prune(folder: Path, age: float = KEPT) -> None:
    for path in list(folder.glob("*")):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - age:
                path.unlink()
