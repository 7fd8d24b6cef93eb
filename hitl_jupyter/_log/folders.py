"""Makes a run's folder. Whoever can write in it can answer, so only its owner may."""

import contextlib
import stat
from pathlib import Path

from .._util import files
from . import layout
from .layout import RunFolder

_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH


def prepare_root(root: Path) -> None:
    """Make the root. If colleagues can write there, the sticky bit protects each one's runs."""
    root.parent.mkdir(parents=True, exist_ok=True)
    for folder in (root, root / ".writers", layout.memories(root)):
        is_new = not folder.exists()
        folder.mkdir(exist_ok=True)
        mode = folder.stat().st_mode
        # The root may be a folder of the user's, with other things in it.
        if mode & _BY_OTHERS and (is_new or folder != root or root.name == ".hitl"):
            _change_mode(folder, mode | stat.S_ISVTX)
    _ignore(root / ".writers", "*\n")


def prepare_run(run: RunFolder) -> None:
    """Make the run's folder. Others may read its journals, and see which questions are open."""
    for folder in (run.path, run.open_questions):
        folder.mkdir(mode=0o755, exist_ok=True)
    files.make_folder(run.claims)  # made early, since the disk may be full when it is needed
    # HITL_RUN can name a run of an earlier release, whose folders others could write.
    for folder in (run.path, *(each for each in run.path.iterdir() if each.is_dir())):
        if (mode := folder.stat().st_mode) & _BY_OTHERS:
            _change_mode(folder, mode & ~_BY_OTHERS)
    _ignore(run.path, layout.GITIGNORE)


def _ignore(folder: Path, rules: str) -> None:
    path = folder / ".gitignore"
    if not (path.exists() and path.stat().st_size):  # a full disk leaves it empty
        files.append(path, rules.encode(), sync=False, mode=files.READABLE)


def _change_mode(folder: Path, mode: int) -> None:
    with contextlib.suppress(OSError):  # it is another's, or its file system has no modes
        folder.chmod(stat.S_IMODE(mode))
