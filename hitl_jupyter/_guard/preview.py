"""Says what the work would touch. It is all in words, so a phone shows the same."""

from __future__ import annotations

import contextlib
import difflib
import functools
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from .._core.model import RISKS, Block
from .._core.text import clip
from .._risk import marks
from .._risk.model import Finding, Report
from .._risk.targets import Budget, Survey, lies_within, survey
from .policy import Policy
from .words import say

_GROUPS, _PATHS, _COMMANDS, _WIDTH, _NAMED = 6, 5, 3, 300, 200
_DIFF_BYTES, _DIFF_LINES = 200_000, 2000


@dataclass
class Preview:
    summary: list[Block] = field(default_factory=list)
    details: list[Block] = field(default_factory=list)
    groups: list[tuple[list[Finding], Survey]] = field(default_factory=list)
    more: Survey | None = None  # what the rest of a loop may touch
    copied: Survey | None = None  # what a backup would copy
    report: Report | None = None  # an approval is for these findings only
    cleans_ignored: bool = False  # it may delete whatever git ignores, backups included

    @property
    def surveys(self) -> list[Survey]:
        return [*(found for _, found in self.groups), *filter(None, [self.more, self.copied])]

    def is_same(self, other: Preview) -> bool:
        pairs = zip(self.surveys, other.surveys, strict=True)
        return self.report == other.report and all(old.is_same(new) for old, new in pairs)

    @property
    def paths(self) -> list[str]:
        return [path for each in self.surveys for path in each.paths]

    @property
    def cut(self) -> dict[str, str]:
        return {pattern: folder for each in self.surveys for pattern, folder in each.cut.items()}

    def outside(self, copied: Survey) -> tuple[list[str], list[str]]:
        """The targets that a copy of these would not wholly save, and those that it may not."""
        saved = {path.rstrip("/") for path in copied.paths}
        unlisted = {folder.rstrip("/") for folder in copied.cut.values()}
        left = [path for path in self.paths if not lies_within(path, saved)]
        unsure = [name for name, folder in self.cut.items() if not lies_within(folder, saved)]
        unsure += [path for path in left if lies_within(path, unlisted)]
        return [path for path in left if not lies_within(path, unlisted)], unsure


def by_risk(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -RISKS.index(finding.rule.risk))


def question(findings: Sequence[Finding], language: str, key: str = "question") -> str:
    kinds = list(dict.fromkeys(finding.rule.message(language) for finding in by_risk(findings)))
    *firsts, last = kinds if len(kinds) <= 3 else [*kinds[:2], say(language, "more_kinds")]
    parts = filter(None, [say(language, "comma").join(firsts), last])
    return say(language, key, what=say(language, "and").join(parts))


def of(report: Report, policy: Policy, budget: Budget) -> Preview:
    words = functools.partial(say, policy.language)
    groups: dict[object, list[Finding]] = {}
    for finding in by_risk(report.findings):
        groups.setdefault((finding.rule.id, finding.site.first), []).append(finding)
    cleans = any(finding.rule.id == "git-clean" for finding in report.findings)
    preview, rest = Preview(report=report, cleans_ignored=cleans), []
    for index, group in enumerate(groups.values()):
        first = group[0]
        targets = [target for finding in group for target in finding.targets]
        found = survey(targets, budget, follow=first.rule.id != "delete-files")
        preview.groups.append((group, found))
        what, site = first.rule.message(policy.language), first.site
        key = "line_via" if site.via else "line"
        title = words(key, line=site.first, via=site.within, what=what)
        if not (policy.blocks(first) or site.guarded):
            title = words("note", title=title)
        if index >= _GROUPS:
            rest.append(": ".join([title, *describe(found, policy.language)[:1]]))
            continue
        lines = [*_how(group, policy), *describe(found, policy.language)]
        picked = any(marks.SOME in target for target in [*targets, site.command])
        if (found.paths and picked) or (len(found.paths) > 1 and site.conditional):
            lines.append(words("some"))
        preview.summary.append(Block("text", title, "\n".join(lines)))
        preview.details += other_paths(found, policy.language)
        if first.content is not None and found.paths:
            preview.summary.append(_diff(found.paths[0], first.content, policy.language))
    if rest:
        preview.summary.append(Block("text", words("more_findings"), "\n".join(rest)))
    if report.problems:
        lines = [words("problem", line=each.line, reason=each.reason) for each in report.problems]
        preview.summary.append(Block("text", text="\n".join(lines)))
    return preview


def describe(found: Survey, language: str) -> list[str]:
    words, lines = functools.partial(say, language), []
    if found.partial and not found.paths:
        lines.append(words("too_many"))
    elif found.paths:
        key = "at_least" if found.partial else "one_file" if found.files == 1 else "files"
        total = words(key, count=f"{found.files:,}", size=size(found.size))
        if found.oldest is not None and found.newest is not None:
            oldest, newest = _date(found.oldest), _date(found.newest)
            total += words("age" if oldest == newest else "ages", oldest=oldest, newest=newest)
        lines.append(total)
    for path in found.paths[:_PATHS]:
        to = found.links.get(path)
        lines.append(words("link", path=path, to=to) if to else path)
    if len(found.paths) > _PATHS:
        key = "more_at_least" if found.partial else "more"
        lines.append(words(key, count=f"{len(found.paths) - _PATHS:,}"))
    if found.missing:
        lines.append(words("missing", paths=few(found.missing, language)))
    if named := [path for path in found.unresolved if path != "…"]:
        lines.append(words("unresolved", paths=few(named, language)))
    if "…" in found.unresolved:
        lines.append(words("unknown_target"))
    return lines


def other_paths(found: Survey, language: str) -> list[Block]:
    """Those that `describe` leaves out."""
    others = "\n".join(found.paths[_PATHS:_NAMED])
    return [Block("code", say(language, "all_targets"), others)] if others else []


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 999.95 or unit == "TB":
            break
        count /= 1000
    return f"{count:.{0 if unit == 'B' else 1}f} {unit}"


def _how(group: list[Finding], policy: Policy) -> list[str]:
    """The code at fault, or the command that comes of it, and any surprise in that."""
    language, redact = policy.language, policy.redactor()

    def snippet(code: str) -> str:
        # Masked before it is cut, or half a secret could get past the patterns.
        return clip(" ".join(redact(code).split()), _WIDTH)

    commands = list(dict.fromkeys(f.site.command for f in group if f.site.command))
    lines = [say(language, "shell", command=snippet(marks.shown(c))) for c in commands[:_COMMANDS]]
    if len(commands) > _COMMANDS:
        lines.append(say(language, "more", count=len(commands) - _COMMANDS))
    if not commands:
        lines = list(dict.fromkeys(snippet(f.site.code) for f in group if f.site.code))[:_COMMANDS]
    lines += remarks(group, language)
    subjects = [name for name in dict.fromkeys(f.subject for f in group) if name]
    if unread := [name for name in subjects if name not in "\n".join(lines)]:
        lines.append(f"→ {few(unread, language)}")
    return lines


def remarks(findings: list[Finding], language: str) -> list[str]:
    notes = dict.fromkeys(note for finding in findings for note in finding.site.notes)
    return [say(language, kind, name=name) for kind, name in notes]


def _diff(path: str, content: str, language: str) -> Block:
    title = say(language, "diff", path=path)
    try:
        with Path(path).open("rb") as file:
            data = file.read(_DIFF_BYTES + 1)
        old, new = data.decode().splitlines(), content.splitlines()
    except (OSError, UnicodeDecodeError):
        return Block("text", title, say(language, "no_diff"))
    if len(data) > _DIFF_BYTES or max(len(old), len(new)) > _DIFF_LINES:
        return Block("text", title, say(language, "no_diff"))
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]
    if not lines:
        return Block("text", title, say(language, "no_change"))
    lost = tuple(number for number, line in enumerate(lines, 1) if line.startswith("-"))
    return Block("code", title, "\n".join(lines), marks=lost)


def few(names: list[str], language: str) -> str:
    more = [say(language, "more", count=len(names) - _PATHS)] if len(names) > _PATHS else []
    return ", ".join([*names[:_PATHS], *more])


def _date(moment: float) -> str:
    try:
        return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
    except (OverflowError, OSError, ValueError):
        return "?"


def dry_run(function: Callable[[], object], language: str) -> list[object]:
    """Call the user's function, and show what it printed and returned."""
    title, printed = say(language, "dry_run"), io.StringIO()
    result: object = None
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            result = function()
    except Exception as error:  # the person who decides should see it
        message = say(language, "dry_run_failed", error=f"{type(error).__name__}: {error}")
        result = Block("text", text=message, alert=True)
    lines = [printed.getvalue().rstrip()]
    if isinstance(result, str):
        lines, result = [*lines, result], None
    elif isinstance(result, list | tuple) and result:
        lines, result = [*lines, *map(str, result)], None
    if text := "\n".join(filter(None, lines)):
        return [Block("code", title, text), result]
    if result is None:
        return [Block("text", title, say(language, "dry_run_silent"))]
    return [result if isinstance(result, Block) else {title: result}]
