"""Copies what is about to be destroyed."""

from __future__ import annotations

import glob
import inspect
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .._core.errors import UsageError
from .._risk import marks
from .._risk.targets import Budget, survey
from . import preview

Place = str | os.PathLike[str]
Given = Place | Sequence[Place] | Callable[[], object]


class Backup:
    """Of paths, which may be globs; or by a function of the user's."""

    def __init__(self, given: Given) -> None:
        self.function = given if callable(given) else None
        self.call = f"{getattr(given, '__name__', 'backup')}()"
        items = () if self.function else given if isinstance(given, list | tuple) else [given]
        if not (self.function or items) or not all(
            isinstance(item, str | os.PathLike) and str(item).strip() for item in items
        ):
            raise UsageError(
                f"backup must be a path, a list of paths or a function, not {given!r}."
            )
        self.names = [str(item) for item in items]
        self.paths = [_absolute(name) for name in self.names]

    @property
    def patterns(self) -> list[str]:
        return [str(path) if path.exists() else marks.wild(str(path)) for path in self.paths]

    def make(self, name: str, homes: Iterable[Path], doomed: Iterable[str]) -> Path | None:
        """In the first home that is out of harm's way. Any failure raises, and leaves no copy."""
        if self.function is not None:
            _call(self.function)
            return None
        sources = [source for path in self.paths for source in _existing(path)]
        unsafe = [path.resolve() for path in (*sources, *map(Path, doomed))]
        home = next((h for h in homes if not any(map(h.resolve().is_relative_to, unsafe))), None)
        if home is None:
            raise OSError("every place for it is among the files at risk")
        folder = home / ".backups" / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"
        folder.mkdir(parents=True, mode=0o700)
        try:
            (folder.parent / ".gitignore").write_text("*\n")
            _copy(sources, folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return folder


def _absolute(name: str) -> Path:
    """With its links left as they are, except where a `..` climbs out of one."""
    parts = Path(name).expanduser().absolute().parts
    climbed = max((index + 1 for index, part in enumerate(parts) if part == ".."), default=1)
    return Path(*parts[:climbed]).resolve().joinpath(*parts[climbed:])


def _call(function: Callable[[], object]) -> None:
    """A dump that fails often says so only in what it returns."""
    before, result = _children(), function()
    if inspect.iscoroutine(result):
        result.close()
        raise OSError("the function is async, and must do its work when it is called")
    if result is False:
        raise OSError("the function returned False")
    if isinstance(result, subprocess.Popen):
        result.communicate()
    status = getattr(result, "returncode", getattr(result, "exit_code", 0))
    # A number is a count, as from write(), unless a command has ended meanwhile.
    first = result[0] if type(result) is tuple and result else result
    if type(first) is int and (before is None or _children() != before):
        status = first
    if status:
        raise OSError(f"it ran a command and returned the status {status}")


def _children() -> object:
    """Changes whenever a child process has been waited for. None where that is not known."""
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN)


def _existing(path: Path) -> list[Path]:
    names = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    found = [Path(name) for name in names]
    if not found:
        raise OSError(f"there is no {path}")
    return found


def _copy(sources: list[Path], folder: Path) -> None:
    needed = survey(map(str, sources), Budget(60, 10**7), follow=True).size
    if needed > (free := shutil.disk_usage(folder).free):
        raise OSError(f"it needs {preview.size(needed)}, and {preview.size(free)} is free")
    common = Path(os.path.commonpath([source.parent for source in sources]))
    for source in sorted(sources, key=lambda source: len(source.parts)):
        copy = folder
        for part in source.relative_to(common).parts:
            copy /= part
            # It came as a link with its folder, but what lies behind it is named too.
            if copy.is_symlink() and source.exists():
                copy.unlink()
        if os.path.lexists(copy):
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy)
