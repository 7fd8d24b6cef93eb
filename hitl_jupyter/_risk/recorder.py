"""Collects findings, and drops those that are silenced or turn out harmless."""

import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from . import disposable, marks, sensitive
from .marks import HOLE, TEMP
from .model import ABOUT_FILES, UNCHECKED, Finding, Problem, Report, Rule, Site
from .rulebook import Rulebook
from .targets import Budget, matches
from .values import MOST

_ALLOW = re.compile(r"(?m)(?:#|--)[ \t]*hitl:[ \t]*allow\b([\w \t,-]*)(?:\(.*\))?[ \t]*$")
_URL = re.compile(r"[a-z][\w+.-]*://|dbfs:")
_NOT_A_FILE = re.compile(r"-$|/dev/(?:null|std\w+|tty|fd/\d+)$|/proc/")
_LONGEST_SCRIPT = 500_000


class Recorder:
    """Also holds the working folder and the environment, as the code would leave them."""

    def __init__(self, rules: Rulebook, *, live: bool) -> None:
        self.rules, self.live = rules, live
        self.folder = disposable.working_folder() if live else ""
        self.environment: dict[str, str] = {}
        self.makes_folders = False  # so one that is missing now may be there when it is needed
        self.moves: list[tuple[str, str]] = []  # by `mv`: from, and to
        self._aliases: list[tuple[str, str, bool]] = []  # from, to, and whether it is a link
        self._expected: set[str] = set()  # folders that the code makes
        self.no_folder: tuple[str, ...] = ()  # where a cd has failed to go
        self._budget = Budget(0.2)
        self._findings: dict[Finding, None] = {}
        self._problems: dict[Problem, None] = {}

    def take(self) -> Report:
        findings = sorted(self._findings, key=lambda finding: finding.site.first)
        report = Report(tuple(findings), tuple(self._problems), tuple(self.moves))
        self._findings, self._problems = {}, {}
        self.moves.clear()
        self._aliases.clear()
        return report

    def problem(self, line: int, reason: str) -> None:
        self._problems[Problem(line, reason)] = None

    def give_up(self, site: Site, why: str = "too_long", name: str = "") -> None:
        self.add(Finding(UNCHECKED, replace(site, notes=((why, name),)), folder=self.folder))

    def variable(self, name: str) -> str | None:
        """An environment variable; None if it is known to be unset."""
        if sensitive.is_secret_setting(name):
            return marks.SECRET
        if name in self.environment or marks.STAR in self.environment:
            return self.environment.get(name, HOLE)
        return os.environ.get(name) if self.live else HOLE

    def path(self, given: str) -> str:
        if given[:1] in (HOLE, TEMP) or _URL.match(given):
            return given
        return os.path.join(self.folder, given)  # noqa: PTH118 - keeps a final slash

    def home(self, given: str) -> str:
        if not given.startswith("~"):
            return given
        return os.path.expanduser(given) if self.live else f"/{given}"  # noqa: PTH111

    def change_folder(self, given: str) -> None:
        """As `cd` and `%cd` do. If they fail, what follows runs in the old folder."""
        folder = self.path(given)
        if not self._can_see(folder) or marks.is_wild(folder) or self._is_folder(folder):
            self.folder, self.no_folder = folder, ()
        elif self.makes_folders:
            self.folder = HOLE
        else:
            self.no_folder = (folder,)

    def expect_folder(self, name: str, *, parents: bool) -> None:
        """For a `mkdir`, which counts only if it will work."""
        path = Path(os.path.normpath(self.path(name)))
        above = next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
        is_free = self._is_folder(str(above)) and os.access(above, os.W_OK)
        if is_free and (parents or self._is_folder(str(path.parent))):
            self._expected.add(str(path))

    def alias(self, old: str, new: str, *, is_link: bool = False) -> None:
        """After a move or a link, a delete by the new name takes what now has the old one."""
        old, new = old.replace(marks.SOME, ""), self.path(new.replace(marks.SOME, ""))
        if not self.live:
            return
        if self._is_folder(new) or new.endswith("/") or marks.is_wild(old):
            new = f"{new}/{Path(old).name}"
        old = str(Path(new).parent / old) if is_link else self.path(old)
        self._aliases.append((os.path.normpath(old), os.path.normpath(new), is_link))

    def _former(self, path: str) -> list[str]:
        """The names that its files have until the code has moved them."""
        paths = [path]
        for old, new, is_link in reversed(self._aliases):
            for each in paths[:MOST]:
                plain = os.path.normpath(each) + "/" * each.endswith("/")
                if plain.startswith(f"{new}/"):
                    paths.append(old + plain.removeprefix(new))
                elif not is_link and _may_hold(plain, new):
                    paths.append(old)
        return paths[1:]

    def _is_folder(self, path: str) -> bool:
        return os.path.normpath(path) in self._expected or os.path.isdir(path)  # noqa: PTH112

    def script(self, name: str) -> str | None:
        """The text of a script of the user's. Installed programs are not read."""
        path = self.path(name)
        if not self._can_see(path) or re.search(r"/(?:site|dist)-packages/|^/usr/", path):
            return None
        with contextlib.suppress(OSError, ValueError):
            if (file := Path(path)).is_file() and file.stat().st_size < _LONGEST_SCRIPT:
                return file.read_text("utf-8-sig", errors="replace")
        return None

    def report(
        self,
        rule: Rule | str,
        site: Site,
        targets: Iterable[str] = (),
        subject: str = "",
        content: str | None = None,
    ) -> None:
        rule = self.rules.by_id[rule] if isinstance(rule, str) else rule
        # An empty operand names nothing; it must not become the working folder.
        given = [each for each in dict.fromkeys(targets) if each]
        paths = [HOLE if site.remote else self.resolve(each) for each in given]
        site = site.noting("cd", *self.no_folder)
        if rule.id == "delete-files" and (former := [o for p in paths for o in self._former(p)]):
            paths = list(dict.fromkeys([*paths, *former]))
            site = replace(site, conditional=True)  # the code may move them on again
        if paths and rule.id in ABOUT_FILES:
            paths = [path for path in paths if not disposable.is_temporary(path, live=self.live)]
            if not paths:
                return
        if rule.id == "overwrite-file":
            paths = [path for path in paths if not _NOT_A_FILE.match(path)]
            if unsure := [path for path in paths if not self._can_see(path)]:
                self.add(Finding(self.rules.by_id["write-file"], site, tuple(unsure)))
            paths = [path for path in paths if self._can_see(path) and self._holds_data(path)]
            if not paths:
                return
            if {*paths} <= {old for old, _, is_link in self._aliases if not is_link}:
                site = replace(site, conditional=True)  # they may be out of the way by then
        self.add(Finding(rule, site, tuple(paths), marks.shown(subject), content, self.folder))

    def add(self, finding: Finding) -> None:
        names = {finding.rule.id, *["overwrite-file"] * (finding.rule.id == "write-file")}
        if names & self.rules.silenced:
            return
        for comment in _ALLOW.finditer(f"{finding.site.code}\n{finding.site.call}"):
            allowed = set(comment[1].replace(",", " ").split())
            if not allowed or names & allowed:
                return
            typos = sorted(allowed - {*self.rules.ids})
            finding = replace(finding, site=finding.site.noting("no_rule", *typos))
        self._findings[finding] = None

    def _can_see(self, path: str) -> bool:
        return self.live and marks.is_known(path) and not _URL.match(path)

    def _holds_data(self, path: str) -> bool:
        for found in map(Path, matches(path, self._budget)):
            with contextlib.suppress(OSError):
                if found.is_dir():
                    with os.scandir(found) as entries:
                        if any(entries):
                            return True
                elif found.stat().st_size or found.is_block_device():
                    return True
        return self._budget.is_spent and marks.is_wild(path)

    def resolve(self, given: str) -> str:
        """A target's whole path. For a copy, see `patterns.into`."""
        destination, _, name = given.partition("\0")
        path = destination if _NOT_A_FILE.match(destination) else self.path(destination)
        is_folder = name and self._can_see(path) and os.path.isdir(path)  # noqa: PTH112
        return f"{path.rstrip('/')}/{name}" if is_folder else path


def _may_hold(pattern: str, other: str) -> bool:
    """Whether something that it names may be what the other names, or lie above or below it."""
    for one, two in zip(pattern.rstrip("/").split("/"), other.split("/"), strict=False):
        if marks.STAR * 2 in (one, two):
            break
        fits = fnmatchcase(two, marks.as_glob(one)) or fnmatchcase(one, marks.as_glob(two))
        if not (fits or (marks.is_wild(one) and marks.is_wild(two))):
            return False
    return True
