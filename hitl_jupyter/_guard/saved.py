"""The backups on disk: finds them, puts one back, and removes one."""

import contextlib
import filecmp
import os
import re
import shutil
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._log.layout import ID
from .._risk.targets import Budget, Survey, survey, walk
from .._util import files, records

FOLDER, TIME = ".backups", "%Y%m%d-%H%M%S"
_NAME = re.compile(rf"(\d{{8}}-\d{{6}})-({ID.pattern})")


@dataclass(frozen=True)
class Record:
    """It lies beside the copy, where no name of the user's can clash with it."""

    base: str = ""  # the folder that the copy mirrors; empty until the copy is whole
    paths: list[str] = field(default_factory=list)
    # The links that were copied as what they point to: each one's text, and where that led.
    links: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Saved:
    id: str
    at: float
    folder: Path
    record: Record | None  # 0.1.0 wrote none

    def measure(self) -> Survey:
        return survey([str(self.folder.absolute())], Budget.endless())


def record_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.json")


def within(roots: Iterable[Path]) -> list[Saved]:
    """Oldest first."""
    found = []
    for place in dict.fromkeys((root / FOLDER).resolve() for root in roots):
        for name in filter(None, map(_NAME.fullmatch, files.names(place))):
            with contextlib.suppress(ValueError):  # no such date
                at, folder = time.mktime(time.strptime(name[1], TIME)), place / name[0]
                found.append(Saved(name[2], at, folder, records.read(record_of(folder), Record)))
    return sorted(found, key=lambda each: each.at)


def remove(folder: Path) -> None:
    for path, status in walk(str(folder), Budget.endless()):
        if stat.S_ISDIR(status.st_mode):
            Path(path).chmod(0o700)  # the copy of a read-only folder
    shutil.rmtree(folder)
    files.remove(record_of(folder))


@dataclass
class Restoring:
    """Puts back what is missing. With `force` it also replaces files and links, but no folder."""

    force: bool = False
    links: dict[Path, tuple[str, str]] = field(default_factory=dict)  # as in Record, by the copy
    restored: int = 0
    same: int = 0
    kept: list[Path] = field(default_factory=list)  # something else is there now
    failed: list[tuple[Path, str]] = field(default_factory=list)

    def folder(self, copy: Path, place: Path) -> None:
        for each in sorted(copy.iterdir()):
            try:
                self._put(each, place / each.name)
            except OSError as error:
                self.failed.append((place / each.name, error.strerror or str(error)))

    def _put(self, copy: Path, place: Path) -> None:
        if copy in self.links:
            text, real = self.links[copy]
            self._link(text, place)
            place = Path(real)
            place.parent.mkdir(parents=True, exist_ok=True)
        if copy.is_symlink():
            self._link(os.readlink(copy), place)  # noqa: PTH115
        elif not copy.is_dir():
            is_file = place.is_file() and not place.is_symlink()
            filecmp.clear_cache()
            if is_file and filecmp.cmp(copy, place, shallow=False):
                self.same += 1
            elif self._may_take(place):
                self._replace(place, copy=copy)
        elif _is_folder(place):
            self.folder(copy, place)
        elif self._may_take(place):
            place.unlink(missing_ok=True)
            place.mkdir(0o700)
            self.folder(copy, place)
            shutil.copystat(copy, place)

    def _link(self, text: str, place: Path) -> None:
        if place.is_symlink() and os.readlink(place) == text:  # noqa: PTH115
            self.same += 1
        elif self._may_take(place):
            self._replace(place, link=text)

    def _may_take(self, place: Path) -> bool:
        if os.path.lexists(place) and (not self.force or _is_folder(place)):
            self.kept.append(place)
            return False
        return True

    def _replace(self, place: Path, *, copy: Path | None = None, link: str = "") -> None:
        """Whole or not at all, or a second try would take half a file for the user's own."""
        temporary = files.beside(place)
        try:
            if copy is None:
                temporary.symlink_to(link)
            else:
                shutil.copy2(copy, temporary)
            temporary.replace(place)
        finally:
            files.remove(temporary)
        self.restored += 1


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
