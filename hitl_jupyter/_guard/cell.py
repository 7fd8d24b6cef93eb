"""A cell as something to approve."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .._asking.arguments import make_request
from .._asking.asker import Asker
from .._asking.request import Request
from .._core.model import Block
from .._risk import disposable, marks
from .._risk.model import ABOUT_FILES, UNCHECKED, Finding, Report, Site
from .._risk.targets import Budget, named_by
from .._util import files
from . import flow, grants, preview
from .policy import Policy
from .words import say

_NOTES = 5


@dataclass(frozen=True)
class Cell:
    source: str
    namespace: Mapping[str, object]
    first_line: int = 1  # as the editor counts
    start: int = 1  # what lies above this line of the source has run already

    def scan(self, policy: Policy) -> Report:
        try:
            from .._risk.scanner import Scanner

            scanner = Scanner(policy.rules, self.namespace)
            return scanner.scan(self.source, self.first_line, self.start)
        except Exception as error:  # the person can still read the code
            notes = (("failed", type(error).__name__),)
            site = Site(self.first_line, self.first_line, "", notes=notes)
            return Report((Finding(UNCHECKED, site),))

    def subject(
        self, request: Request, policy: Policy, budget: Budget, *, worded: bool, auto: bool = False
    ) -> flow.Subject:
        """The scan fills in the request's risk and, unless the user has `worded` it, its text."""
        report = self.scan(policy)
        try:
            shown = preview.of(report, policy, budget)
        except Exception as error:  # the findings still set the risk
            note = say(policy.language, "no_preview", error=f"{type(error).__name__}: {error}")
            shown = preview.Preview([Block("text", text=note, alert=True)])
        findings = preview.by_risk(report.findings)
        asking = due(report, policy) if auto else [f for f in findings if policy.blocks(f)]
        if leading := preview.by_risk(asking) or findings:
            request = replace(request, risk=request.risk or leading[0].rule.risk)
            if not worded:
                text = preview.question(leading, policy.language)
                key = request.key or f"cell-{files.digest(self.source.strip())[:10]}"
                request = replace(request, text=text, key=key)
        grantable = asking if auto and all(map(can_be_granted, asking)) else ()
        return flow.Subject(request, shown, self.code(findings), grantable)

    def code(self, findings: list[Finding]) -> Block | None:
        text = self.source.strip("\n")
        above = self.first_line - 1 + len(self.source) - len(self.source.lstrip("\n"))
        lines = {n - above for f in findings for n in range(f.site.first, f.site.last + 1)}
        return Block("code", text=text, marks=tuple(sorted(lines))) if text.strip() else None


def unsettled(report: Report, policy: Policy) -> list[Finding]:
    """The findings that need a person: those that block, less those always allowed here."""
    blocking = [finding for finding in report.findings if policy.blocks(finding)]
    if not blocking or policy.production:
        return blocking
    allowed = {grant.rule for grant in grants.within(policy.folder)}
    return [f for f in blocking if not (can_be_granted(f) and f.rule.id in allowed)]


def due(report: Report, policy: Policy) -> list[Finding]:
    """What autoguard asks about before the cell runs. The rest waits for the act."""
    return [finding for finding in unsettled(report, policy) if not _is_a_guess(finding)]


def _is_a_guess(finding: Finding) -> bool:
    site, targets = finding.site, finding.targets
    if not site.audited or finding.rule == UNCHECKED:
        return False
    if not marks.is_known(site.command.replace(marks.SECRET, "") + finding.folder):
        return True  # the question would not show the real command
    if finding.rule.id not in ABOUT_FILES or not targets:
        return False
    is_vague = not all(marks.is_known(each) and marks.SOME not in each for each in targets)
    if site.conditional or (is_vague and not site.command):
        return True
    if not all(map(marks.is_known, targets)):
        return False  # the command is known, so the act would tell no more
    budget = Budget()
    found = (path for target in targets for path in named_by(target, budget, follow=False))
    is_spare = all(disposable.is_cache(p) or disposable.may_be_temporary(p) for p in found)
    return is_spare and not budget.is_spent


def can_be_granted(finding: Finding) -> bool:
    return finding.rule.risk != "critical" and finding.rule != UNCHECKED


def inspect(asker: Asker, cell: Cell, policy: Policy) -> preview.Preview | None:
    """What autoguard does with a cell. It returns if the cell may run, with what was approved."""
    report = cell.scan(policy)
    if policy.mode == "on" and due(report, policy):
        request = make_request(say(policy.language, "run_cell"), confirmation=True)
        look = functools.partial(cell.subject, request, worded=False, auto=True)
        return flow.require(asker, look, flow.Extras()).subject.preview
    later = unsettled(report, policy) if policy.mode == "on" else []
    findings = tuple(finding for finding in report.findings if finding not in later)
    for note in _notes(replace(report, findings=findings), policy):
        asker.env.say(note)
    return None


def _notes(report: Report, policy: Policy) -> list[str]:
    language, notes = policy.language, []
    for finding in report.findings:
        if not finding.site.guarded:
            rule, granted = finding.rule, policy.mode == "on" and policy.blocks(finding)
            risk = say(language, "granted") if granted else policy.risk_of(finding)
            line, what = finding.site.first, rule.message(language)
            note = say(language, "notice", line=line, what=what, rule=rule.id, risk=risk)
            notes.append((not policy.blocks(finding), note))
    lines = list(dict.fromkeys(note for _, note in sorted(notes, key=lambda pair: pair[0])))
    if len(lines) > _NOTES:
        lines[_NOTES:] = [say(language, "more", count=len(lines) - _NOTES)]
    problems = (say(language, "problem", line=p.line, reason=p.reason) for p in report.problems)
    return [*lines, *problems]
