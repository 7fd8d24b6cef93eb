"""What a person has been shown, and has approved."""

import os
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePath

from .._risk import marks
from .._risk.model import Finding
from .._risk.targets import Survey, lies_within


@dataclass
class Approved:
    rules: set[str] = field(default_factory=set)  # approved whatever the command
    _commands: set[tuple[str, ...]] = field(default_factory=set)
    _files: list[tuple[str, "_Files"]] = field(default_factory=list)

    def add(self, findings: Iterable[Finding]) -> None:
        self._commands.update(map(_command, findings))

    def add_files(self, rule: str, found: Survey) -> None:
        self._files.append((rule, _Files(found)))

    def has_command(self, finding: Finding) -> bool:
        return finding.rule.id in self.rules or _command(finding) in self._commands

    def has_file(self, rule: str, path: str, status: os.stat_result) -> bool:
        """What may be deleted may also be written over."""
        rules = (rule, "delete-files") if rule == "overwrite-file" else (rule,)
        return any(files.has(path, status) for each, files in self._files if each in rules)


def _command(finding: Finding) -> tuple[str, ...]:
    site = finding.site
    text = " ".join((site.command or site.code).replace(marks.SOME, "").split())
    return finding.rule.id, text, finding.subject, os.path.realpath(finding.folder)


class _Files:
    def __init__(self, found: Survey) -> None:
        self._found, self._shown_at = found, time.time()
        self._tops = {path.rstrip("/") for path in found.paths}
        self._parents = {str(parent) for top in self._tops for parent in PurePath(top).parents}
        # The patterns that were not listed in time, from their real folders.
        self._cut = [
            found.cut[marks.shown(each)].rstrip("/")
            + marks.as_glob(each[len(marks.literal_root(each)) :])
            for each in found.patterns
            if marks.shown(each) in found.cut
        ]

    def has(self, path: str, status: os.stat_result) -> bool:
        """For one entry. What a folder holds is judged apart from it."""
        is_folder = stat.S_ISDIR(status.st_mode)
        if self._found.inodes.get(path) == status.st_ino or (is_folder and path in self._parents):
            return True
        # Where counting stopped early, the approval is for what has not changed since.
        if not self._found.partial or (status.st_ctime > self._shown_at and not is_folder):
            return False
        return lies_within(path, self._tops) or any(_is_under(path, each) for each in self._cut)


def _is_under(path: str, pattern: str) -> bool:
    places = (PurePath(path), *PurePath(path).parents)
    if "/**/" in pattern:
        top, _, rest = pattern.partition("/**/")
        return any(fnmatchcase(str(each), f"{top}/*") and each.match(rest) for each in places)
    return any(each.match(pattern) for each in places)
