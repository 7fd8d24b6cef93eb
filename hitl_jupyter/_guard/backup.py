"""Copies what is about to be destroyed."""

import contextlib
import glob
import inspect
import os
import shutil
import stat
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .._core.errors import UsageError
from .._risk import marks
from .._risk.targets import Budget, Survey, named_by, survey
from .._util import records
from . import preview, saved

Place = str | os.PathLike[str]
Given = Place | Sequence[Place] | Callable[[], object]


class Backup:
    """A copy of paths, which may be globs, or a call to the user's own function."""

    def __init__(self, given: Given, *, takes_targets: bool = False) -> None:
        self.takes_targets = takes_targets  # it also copies whatever the preview names
        self.function = given if callable(given) else None
        self.call = f"{getattr(given, '__name__', 'backup')}()"
        items = () if self.function else given if isinstance(given, list | tuple) else [given]
        are_paths = all(isinstance(item, str | os.PathLike) and str(item).strip() for item in items)
        if not ((self.function or items or takes_targets) and are_paths):
            raise UsageError(
                f"backup must be a path, a list of paths or a function, not {given!r}."
            )
        self.names = [str(item) for item in items]
        self.paths = [_absolute(name) for name in self.names]

    @property
    def patterns(self) -> list[str]:
        return [str(path) if path.exists() else marks.wild(str(path)) for path in self.paths]

    def make(
        self, name: str, roots: Iterable[Path], at_risk: Iterable[str], shown: Iterable[Survey]
    ) -> Path | None:
        """Copy into the first of `roots` that is not at risk. A failure raises, leaving none."""
        if self.function is not None:
            _call(self.function)
            return None
        sources = [source for path in self.paths for source in _existing(path)]
        targets = _targets(shown) if self.takes_targets else []
        unsafe = [path.resolve() for path in (*sources, *targets, *map(Path, at_risk))]
        root = next((r for r in roots if not any(map(r.resolve().is_relative_to, unsafe))), None)
        if root is None:
            raise OSError("every place for it is among the files at risk")
        folder = root / saved.FOLDER / f"{time.strftime(saved.TIME)}-{name}"
        folder.mkdir(parents=True, mode=0o700)
        try:
            (folder.parent / ".gitignore").write_text("*\n")
            records.write(saved.record_of(folder), saved.Record(), sync=True)
            records.write(saved.record_of(folder), _copy(sources, targets, folder), sync=True)
        except BaseException:
            with contextlib.suppress(OSError):
                saved.remove(folder)
            raise
        return folder


def _absolute(name: str) -> Path:
    """Links are not resolved, except before a `..`, whose meaning depends on them."""
    parts = Path(name).expanduser().absolute().parts
    split_at = max((index + 1 for index, part in enumerate(parts) if part == ".."), default=1)
    return Path(*parts[:split_at]).resolve().joinpath(*parts[split_at:])


def _call(function: Callable[[], object]) -> None:
    """Also checks what it returns, since a failed command often raises nothing."""
    result = function()
    if inspect.iscoroutine(result):
        result.close()
        raise OSError("the function is async, and must do its work when it is called")
    if result is False:
        raise OSError("the function returned False")
    if isinstance(result, subprocess.Popen):
        result.communicate()
    if status := getattr(result, "returncode", getattr(result, "exit_code", 0)):
        raise OSError(f"it ran a command and returned the status {status}")
    # The 3 from write() looks like the 3 from subprocess.call(), so both count as a failure.
    number = result[0] if type(result) is tuple and result else result
    if type(number) is int and number:
        raise OSError(
            f"it ran a command and returned the status {number}, or it returned a count. "
            "Return None in place of a count"
        )


def _existing(path: Path) -> list[Path]:
    names = [str(path)] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
    found = [Path(name) for name in names]
    if not found:
        raise OSError(f"there is no {path}")
    return found


def _targets(shown: Iterable[Survey]) -> list[Path]:
    """In full, though the preview may have stopped counting."""
    patterns = ((pattern, each.follow) for each in shown for pattern in each.patterns)
    found = (
        p for each, follow in patterns for p in named_by(each, Budget.endless(), follow=follow)
    )
    return list(map(Path, dict.fromkeys(found)))


def _copy_file(source: Place, copy: Place, *, follow: bool = False) -> None:
    """A socket or a named pipe holds no data, and cannot be copied."""
    mode = os.stat(source, follow_symlinks=follow).st_mode  # noqa: PTH116
    if not (stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode)):
        shutil.copy2(source, copy, follow_symlinks=follow)


def _copy(named: list[Path], targets: list[Path], folder: Path) -> saved.Record:
    """A link that is `named` stands for what it points to. One among the `targets` is a link."""
    budget = Budget(60, 10**7)
    found = survey([*map(os.path.realpath, named), *map(str, targets)], budget)
    if found.size > (free := shutil.disk_usage(folder).free):
        raise OSError(f"it needs {preview.size(found.size)}, and {preview.size(free)} is free")
    sources = sorted([*named, *targets], key=lambda source: len(source.parts))
    base = Path(os.path.commonpath([source.parent for source in sources]))
    base = Path.cwd() if base.is_relative_to(Path.cwd()) else base
    links, parents, followed = {}, [], set(named)
    for source in sources:
        relative = source.relative_to(base)
        for part in [*reversed(relative.parents[:-1]), relative]:
            original, copy = base / part, folder / part
            if original.is_symlink() and source in followed and source.exists():
                links[str(part)] = os.readlink(original), str(original.resolve())  # noqa: PTH115
                if copy.is_symlink():  # it was copied with its folder
                    copy.unlink()
            if os.path.lexists(copy):
                continue
            if part != relative:
                copy.mkdir()
                parents.append(part)
            elif source.is_dir() and (source in followed or not source.is_symlink()):
                shutil.copytree(source, copy, symlinks=True, copy_function=_copy_file)
            else:
                _copy_file(source, copy, follow=str(part) in links)
    for part in reversed(parents):
        shutil.copystat(base / part, folder / part)
    paths = list(dict.fromkeys(map(str, sources)))
    return saved.Record(str(base.resolve()), paths, links)
