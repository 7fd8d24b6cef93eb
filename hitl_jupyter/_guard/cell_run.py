"""One run of a guarded cell: it remembers what was approved, and asks about anything more."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator

from .._asking.asker import Asker
from .._asking.option import Option
from .._asking.request import Request
from .._core.errors import Cancelled, HitlError
from .._core.model import Block
from .._log import layout
from .._risk import disposable, marks
from .._risk.model import ABOUT_FILES, Finding, Report
from .._risk.targets import Budget, lies_within, named_by, survey, walk
from .._util import files
from . import flow, loops, preview
from .approved import Approved
from .backup import Backup
from .cell import Cell, can_be_granted, unsettled
from .made import Made
from .policy import Policy
from .preview import Preview
from .stack import Line, Loop, Stack
from .words import say

_KEPT = re.compile(r"/\.backups/|\.jsonl$")  # of our own files, these are the user's records


class CellRun:
    """`request` has the terms of `%%hitl`, and is None under autoguard alone."""

    def __init__(self, asker: Callable[[], Asker], cell: Cell, policy: Policy) -> None:
        self.cell, self.policy, self._asker = cell, policy, asker
        self.request: Request | None = None
        self.offers_backup = False
        self.made = Made()
        self.made.look_at(disposable.working_folder())
        self.temporary: set[str] = set()  # what tempfile has made
        self._confirmed: set[Line] = set()  # where `guard` or `confirm` was approved
        self.refusal: HitlError | None = None
        self.lock = threading.RLock()
        self._approved = Approved()
        self._by_loop: dict[Line, list[tuple[Approved, list[str]]]] = {}
        self._user_folder = os.path.realpath(layout.user_folder())

    def approve(self, shown: Preview) -> None:
        for findings, found in shown.groups:
            self._approved.add(findings)
            self._approved.add_files(findings[0].rule.id, found)

    def note_confirmation(self, approved: bool) -> None:
        """The user's code has just called `guard` or `confirm`."""
        for frame in Stack(sys._getframe()).users[:1]:
            line = frame.f_code.co_filename, frame.f_lineno
            (self._confirmed.add if approved else self._confirmed.discard)(line)

    def is_expendable(self, path: str) -> bool:
        """Whether all of it is the cell's own, temporary, or a cache."""
        return not any(self._precious(path))

    def is_free(self, rule: str, path: str, stack: Stack) -> bool:
        """A quick test, which spares most acts the making of a finding."""
        by_loop = self._for_loops(stack.loops()) if self._by_loop else []
        return not self._is_beyond(rule, [path], [self._approved, *(a for a, _ in by_loop)])

    def check(self, report: Report, stack: Stack) -> None:
        """Returns if the act may go ahead."""
        if not self._beyond(report, [self._approved]) or stack.is_under(self._confirmed):
            return
        around = stack.loops()
        with self.lock:  # threads that want the same thing wait for one answer
            known = self._for_loops(around)
            if not (findings := self._beyond(report, [self._approved, *(a for a, _ in known)])):
                return
            if self.refusal is not None:
                raise type(self.refusal)(*self.refusal.args)
            try:
                with self.made.waiting():
                    self._ask(findings, around, [each for _, all in known for each in all])
            except BaseException as error:
                # Whoever swallows this gets no second try, even at what was approved before.
                self.refusal = error if isinstance(error, HitlError) else Cancelled("Interrupted.")
                self._approved, self._by_loop = Approved(), {}
                raise

    def _for_loops(self, around: list[Loop]) -> list[tuple[Approved, list[str]]]:
        return [each for loop in around for each in self._by_loop.get(loop.line, ())]

    def _precious(self, top: str) -> Iterator[tuple[str, os.stat_result]]:
        is_disposable = (
            lies_within(top, self.temporary)
            or disposable.is_temporary(top, live=True)
            or disposable.is_cache(top)
        )
        is_ours = "/.hitl/" in top or lies_within(top, {self._user_folder})
        for path, status in walk(top, Budget.endless()):
            is_spare = is_disposable or (is_ours and not _KEPT.search(path))
            if self.made.was_moved(path, status) or not (is_spare or self.made.has(path, status)):
                yield path, status

    def _is_beyond(self, rule: str, paths: Iterable[str], approvals: list[Approved]) -> bool:
        return any(
            not any(
                approved.has_file(rule, name, status)
                for name in self.made.names_of(path)
                for approved in approvals
            )
            for top in paths
            for path, status in self._precious(top)
        )

    def _beyond(self, report: Report, approvals: list[Approved]) -> list[Finding]:
        def is_beyond(finding: Finding) -> bool:
            rule, targets = finding.rule.id, finding.targets
            known = [target for target in targets if marks.is_resolved(target)]
            is_all_known = rule in ABOUT_FILES and targets and len(known) == len(targets)
            if not (is_all_known or any(each.has_command(finding) for each in approvals)):
                return True
            return self._is_beyond(rule, _paths(finding), approvals)

        if self.request is None:
            return list(filter(is_beyond, unsettled(report, self.policy)))
        return [each for each in report.findings if self.policy.blocks(each) and is_beyond(each)]

    def _ask(self, findings: list[Finding], around: list[Loop], earlier: list[str]) -> None:
        language, first = self.policy.language, preview.by_risk(findings)[0]
        rule, paths = first.rule.id, list(_paths(first))
        terms = self.request or Request(text="", confirmation=True)
        request = Request(
            text=preview.question(findings, language, "question_now"),
            confirmation=True,
            key=f"act-{files.digest(self.cell.source.strip())[:10]}",
            risk=first.rule.risk,
            timeout=terms.timeout,
            private=terms.private,
            skips=terms.skips,
        )
        offers: dict[str, Option[None]] = {}
        more, blocks = None, []
        if around and paths:
            patterns = loops.reach(around, rule, paths, self.policy.rules, earlier)
            more = survey(patterns, Budget(), follow=rule != "delete-files")
            if more.cut or {path.rstrip("/") for path in more.paths} - {*paths}:
                more.missing.clear()
                lines = [*preview.describe(more, language), say(language, "some")]
                blocks = [Block("text", say(language, "loop_title"), "\n".join(lines))]
                offers["once"] = Option(None, say(language, "once"))
            else:
                more = None
        elif around:
            means = say(language, "whole_loop_means", what=first.rule.message(language))
            offers["loop"] = Option(None, say(language, "whole_loop"), consequence=means)
        auto = self.request is None and all(map(can_be_granted, findings))

        def look(policy: Policy, budget: Budget) -> flow.Subject:
            shown = preview.of(Report(tuple(findings)), policy, budget)
            shown.summary += blocks
            shown.details += preview.other_paths(more, language) if more else []
            shown.more = more
            code = self.cell.code(findings)
            return flow.Subject(request, shown, code, findings if auto else (), offers)

        extras = flow.Extras(backup=Backup((), takes_targets=True) if self.offers_backup else None)
        outcome = flow.require(self._asker(), look, extras)
        self.approve(outcome.subject.preview)
        for path in paths:
            self.made.look_at(os.path.dirname(path))  # noqa: PTH120
        further = Approved(rules={rule} if outcome.chosen == "loop" else set())
        if more and outcome.chosen != "once":
            further.add_files(rule, more)
        for loop in around if outcome.chosen != "once" else ():
            self._by_loop.setdefault(loop.line, []).append(
                (further, more.patterns if more else paths)
            )


def _paths(finding: Finding) -> Iterator[str]:
    follow = finding.rule.id != "delete-files"
    for target in filter(marks.is_resolved, finding.targets):
        yield from named_by(target, Budget.endless(), follow=follow)
