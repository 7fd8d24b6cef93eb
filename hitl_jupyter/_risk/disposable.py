"""Paths whose loss costs nobody their work: temporary files and caches."""

import os
import re
import tempfile
from pathlib import Path

from . import marks
from .marks import HOLE, SOME, TEMP

_MADE_BY_LIBRARIES = re.compile(
    r"tmp[a-z0-9_]{8}(\.\w+)?|(pymp-|pip-|joblib_memmapping_folder_|torchinductor_).+"
)
_CACHE = re.compile(
    r"/(?:__pycache__|\.ipynb_checkpoints|\.(?:pytest_|mypy_|ruff_)?cache|\.triton|Library/Caches)/"
)


def is_temporary(path: str, *, live: bool) -> bool:
    """With `live`, the disk may be looked at."""
    if ".." in path.split("/"):
        return False
    if path.startswith(TEMP):
        return True
    roots = ["/tmp", "/var/tmp"]
    if live:
        roots = [own := tempfile.gettempdir(), os.path.realpath(own), "/dev/shm", *roots]
    root = next((each for each in roots if path.startswith(f"{each}/")), None)
    name = path[len(root) + 1 :].partition("/")[0].replace(SOME, "") if root else ""
    if name in ("", ".") or name[0] in (HOLE, marks.STAR):
        return False
    # People do keep checkpoints in /tmp, so what is there counts unless a library named it.
    is_made = _MADE_BY_LIBRARIES.fullmatch(name) and not _holds_the_work(f"{root}/{name}/")
    return not live or bool(is_made)


def may_be_temporary(path: str) -> bool:
    """For a real path. With a prefix of its own, tempfile's name looks like a person's."""
    root = f"{os.path.realpath(tempfile.gettempdir())}/"
    top = root + path.removeprefix(root).partition("/")[0]
    is_random = re.search(r"[a-z0-9_]{8}(\.\w+)?$", top)
    return path.startswith(root) and bool(is_random) and not _holds_the_work(f"{top}/")


def is_cache(path: str) -> bool:
    """For a real path."""
    path = f"{Path(path).as_posix()}/"
    folders = [path[: found.end()] for found in _CACHE.finditer(path)]
    if (home := os.environ.get("XDG_CACHE_HOME")) and path.startswith(f"{home.rstrip('/')}/"):
        folders.append(f"{home.rstrip('/')}/")
    return not all(map(_holds_the_work, folders))


def working_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # it has been deleted
        return HOLE


def _holds_the_work(folder: str) -> bool:
    return f"{working_folder()}/".startswith(folder)
