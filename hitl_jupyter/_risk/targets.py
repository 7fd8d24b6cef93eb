"""Measures the files that a cell would touch, within a budget of time."""

from __future__ import annotations

import fnmatch
import hashlib
import math
import os
import stat
import sys
import time
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import marks

_SECONDS, _ENTRIES = 0.4, 100_000
_ALWAYS = 100  # entries, since the time may have gone on a first import or a busy machine
# Asking writes the log, and Jupyter saves the notebook meanwhile. Neither is a change of target.
_IGNORED = (".hitl", ".ipynb_checkpoints")


class Budget:
    """Shared by all of one preview's targets."""

    def __init__(self, seconds: float = _SECONDS, entries: int = _ENTRIES) -> None:
        self._end, self._most, self._taken = time.monotonic() + seconds, entries, 0
        self.is_spent = False

    @classmethod
    def endless(cls) -> Budget:
        return cls(math.inf, sys.maxsize)

    def take(self) -> bool:
        self._taken += 1
        is_late = self._taken > _ALWAYS and time.monotonic() > self._end
        self.is_spent |= self._taken > self._most or is_late
        return not self.is_spent


@dataclass
class Survey:
    """What some patterns name now."""

    patterns: list[str] = field(default_factory=list)  # those that could be resolved
    follow: bool = False
    paths: list[str] = field(default_factory=list)  # those that exist
    inodes: dict[str, int] = field(default_factory=dict)  # of them, and of all that they hold
    cut: dict[str, str] = field(default_factory=dict)  # patterns not listed in time: their folders
    missing: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    files: int = 0
    size: int = 0
    oldest: float | None = None
    newest: float | None = None
    partial: bool = False  # the figures are lower bounds
    _digest: int = 0  # of every file, in any order
    _roots: int = 0  # of the patterns' literal roots, for when not every file could be seen

    def is_same(self, other: Survey) -> bool:
        if self.partial or other.partial:
            return self._roots == other._roots
        return (self._digest, self.missing) == (other._digest, other.missing)

    def _count(self, path: str, status: os.stat_result) -> None:
        is_folder, changed = stat.S_ISDIR(status.st_mode), status.st_mtime
        self.inodes[path] = status.st_ino
        if not is_folder:
            self.files += 1
            self.size += status.st_size
            self.oldest = changed if self.oldest is None else min(self.oldest, changed)
            self.newest = changed if self.newest is None else max(self.newest, changed)
        if not any(f"/{name}/" in f"{path}/" for name in _IGNORED):
            ignore_edits = is_folder or path.endswith(".ipynb")
            state = () if ignore_edits else (status.st_size, status.st_mtime_ns)
            self._digest ^= _hash(path, *state)


def survey(patterns: Iterable[str], budget: Budget, *, follow: bool = False) -> Survey:
    """With `follow`, a link stands for what it points at, as it does for a write."""
    result = Survey(follow=follow)
    for pattern in sorted({each.replace(marks.SOME, "") for each in patterns}):
        if not marks.is_resolved(pattern):
            result.unresolved.append(marks.shown(pattern))
            continue
        result.patterns.append(pattern)
        result._roots ^= _state_of_root(pattern)
        found = False
        for path in named_by(pattern, budget, follow=follow):
            found = True
            if path not in result.inodes:
                _measure(path, result, budget)
        if budget.is_spent and marks.is_wild(pattern):
            result.cut[marks.shown(pattern)] = os.path.realpath(marks.literal_root(pattern))
        elif not found:
            result.missing.append(marks.shown(pattern))
    result.partial |= budget.is_spent
    result.paths.sort()
    return result


def named_by(pattern: str, budget: Budget, *, follow: bool) -> Iterator[str]:
    """The matches, by their real paths. A final slash takes rm through a link."""
    for match in matches(pattern, budget):
        yield os.path.realpath(match) if follow or match.endswith("/") else physical(match)


def walk(path: str, budget: Budget) -> Iterator[tuple[str, os.stat_result]]:
    """The path and all that it holds. Links are not followed."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return
    yield path, status
    folders = [path] if stat.S_ISDIR(status.st_mode) else []
    while folders and not budget.is_spent:
        for entry in _entries(folders.pop(), budget):
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            yield entry.path, status
            if stat.S_ISDIR(status.st_mode):
                folders.append(entry.path)


def lies_within(path: str, folders: Container[str]) -> bool:
    """Whether it is one of them, or under one. They are given with no final slash."""
    path = path.rstrip("/")
    while path and path not in folders:
        path = path.rpartition("/")[0]
    return path in folders


def matches(pattern: str, budget: Budget) -> Iterator[str]:
    """Like glob, which would list a million names before it gave the first."""
    pattern = pattern.replace(marks.SOME, "")
    parts = pattern.split("/")
    index = next((i for i, part in enumerate(parts) if marks.is_wild(part)), None)
    if index is None:
        if os.path.lexists(pattern):
            yield pattern
        return
    folder, part, rest = "/".join(parts[:index]), parts[index], parts[index + 1 :]
    recursive, wanted = part == marks.STAR * 2, marks.as_glob(part)
    if recursive:
        yield from matches("/".join([folder, *(rest or [marks.STAR])]), budget)
    for entry in _entries(folder or "/", budget):
        if recursive:
            if entry.is_dir(follow_symlinks=False):
                yield from matches("/".join([entry.path, part, *rest]), budget)
        # As in the shell, a lone * passes over hidden names. pathlib's patterns ask for both.
        elif (entry.name[0] != "." or part[0] == ".") and fnmatch.fnmatchcase(entry.name, wanted):
            yield from matches("/".join([entry.path, *rest]), budget) if rest else [entry.path]


def _entries(folder: str, budget: Budget) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not budget.take():
                    return
                yield entry
    except (OSError, ValueError):
        return


def _measure(top: str, result: Survey, budget: Budget) -> None:
    for path, status in walk(top, budget):
        is_folder = stat.S_ISDIR(status.st_mode)
        if path == top:
            result.paths.append(path + "/" * (is_folder and path != "/"))
            if stat.S_ISLNK(status.st_mode):
                result.links[path] = os.path.realpath(path)
        if path not in result.inodes:
            result._count(path, status)
        result.partial |= is_folder and not os.access(path, os.R_OK | os.X_OK)


def physical(path: str) -> str:
    """With links resolved in all but the last part, which is what gets removed."""
    folder, name = os.path.split(path)
    if name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)  # noqa: PTH118


def _state_of_root(pattern: str) -> int:
    try:
        status = Path(marks.literal_root(pattern)).stat()
    except (OSError, ValueError):
        return _hash(pattern)
    return _hash(pattern, status.st_ino, status.st_mtime_ns)


def _hash(*facts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=16).digest(), "big")
