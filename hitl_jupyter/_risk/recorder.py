"""Collects findings, and drops those that are silenced or turn out harmless."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from . import marks, sensitive
from .marks import HOLE, SOME, TEMP
from .model import UNCHECKED, Finding, Problem, Report, Rule, Site
from .rulebook import Rulebook
from .targets import Budget, matches

_ALLOW = re.compile(r"(?m)(?:#|--)[ \t]*hitl:[ \t]*allow\b([\w \t,-]*)(?:\(.*\))?[ \t]*$")
_URL = re.compile(r"[a-z][\w+.-]*://|dbfs:")
_NOT_A_FILE = re.compile(r"-$|/dev/(?:null|std\w+|tty|fd/\d+)$|/proc/")
_ABOUT_FILES = ("delete-files", "overwrite-file", "change-permissions")


class Recorder:
    """Also holds the working folder and the environment, as the code would leave them."""

    def __init__(self, rules: Rulebook, *, live: bool) -> None:
        self.rules, self.live = rules, live
        self.folder = _working_folder() if live else ""
        self.environment: dict[str, str] = {}
        self._budget = Budget(0.2)
        self._findings: dict[Finding, None] = {}
        self._problems: dict[Problem, None] = {}

    def take(self) -> Report:
        findings = sorted(self._findings, key=lambda finding: finding.site.first)
        report = Report(tuple(findings), tuple(self._problems))
        self._findings, self._problems = {}, {}
        return report

    def problem(self, line: int, reason: str) -> None:
        self._problems[Problem(line, reason)] = None

    def give_up(self, site: Site, why: str = "too_long", name: str = "") -> None:
        self._add(Finding(UNCHECKED, replace(site, notes=((why, name),))))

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

    def report(
        self,
        rule: Rule | str,
        site: Site,
        targets: Iterable[str] = (),
        subject: str = "",
        content: str | None = None,
    ) -> None:
        rule = self.rules[rule] if isinstance(rule, str) else rule
        given = list(dict.fromkeys(targets))
        if given:
            # An empty operand names nothing; it must not become the working folder.
            paths = [HOLE if site.remote else self._landing(each) for each in given if each]
            if rule.id in _ABOUT_FILES:
                kept = [path for path in paths if not self._is_temporary(path)]
                if paths and not kept:
                    return
                paths = kept
            given = paths
        if rule.id == "overwrite-file":
            given = [path for path in given if not _NOT_A_FILE.match(path)]
            unsure = [path for path in given if not self._can_see(path)]
            if unsure:
                self._add(Finding(self.rules["write-file"], site, tuple(unsure)))
            given = [
                path for path in given if path not in unsure and _holds_data(path, self._budget)
            ]
            if not given:
                return
        self._add(Finding(rule, site, tuple(given), marks.shown(subject), content))

    def _add(self, finding: Finding) -> None:
        names = {finding.rule.id, *["overwrite-file"] * (finding.rule.id == "write-file")}
        if names & self.rules.silenced:
            return
        for comment in _ALLOW.finditer(f"{finding.site.code}\n{finding.site.call}"):
            allowed = set(comment[1].replace(",", " ").split())
            if not allowed or names & allowed:
                return
            typos = (("no_rule", name) for name in sorted(allowed - {*self.rules.ids}))
            finding = replace(
                finding, site=replace(finding.site, notes=(*finding.site.notes, *typos))
            )
        self._findings[finding] = None

    def _can_see(self, path: str) -> bool:
        return self.live and marks.is_known(path) and not _URL.match(path)

    def _landing(self, given: str) -> str:
        destination, _, name = given.partition("\0")
        path = destination if _NOT_A_FILE.match(destination) else self.path(destination)
        is_folder = name and self._can_see(path) and os.path.isdir(path)  # noqa: PTH112
        return f"{path.rstrip('/')}/{name}" if is_folder else path

    def _is_temporary(self, path: str) -> bool:
        if ".." in path.split("/"):
            return False
        if path.startswith(TEMP):
            return True
        roots = [*[tempfile.gettempdir()] * self.live, "/tmp", "/var/tmp"]
        root = next((each for each in roots if path.startswith(f"{each}/")), None)
        name = path[len(root) + 1 :].partition("/")[0].replace(SOME, "") if root else ""
        if name in ("", ".") or name[0] in (HOLE, marks.STAR):
            return False
        if not self.live:
            return True
        # People do keep checkpoints in /tmp, so what is there counts unless tempfile named it.
        top = f"{root}/{name}"
        if re.fullmatch(r"tmp[a-z0-9_]{8}(\.\w+)?", name):
            return not f"{_working_folder()}/".startswith(f"{top}/")
        return marks.is_known(top) and not marks.is_wild(top) and not os.path.lexists(top)


def _working_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # it has been deleted
        return HOLE


def _holds_data(path: str, budget: Budget) -> bool:
    for found in matches(path, budget):
        try:
            if Path(found).is_dir():
                with os.scandir(found) as entries:
                    if any(entries):
                        return True
            elif Path(found).stat().st_size or Path(found).is_block_device():
                return True
        except OSError:
            continue
    return budget.is_spent and marks.is_wild(path)
