"""A cell as something to approve."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .. import _wiring
from .._core.model import Block
from .._request import Request
from .._risk.model import UNCHECKED, Finding, Report, Site
from .._risk.targets import Budget
from . import grants, preview
from .flow import Subject
from .policy import Policy
from .words import say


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
    ) -> Subject:
        """Whatever the request leaves open comes from the scan; its text too, unless `worded`."""
        report = self.scan(policy)
        try:
            shown = preview.of(report, policy, budget)
        except Exception as error:  # the findings still set the risk
            note = say(policy.language, "no_preview", error=f"{type(error).__name__}: {error}")
            shown = preview.Preview([Block("text", text=note, alert=True)])
        findings = preview.by_risk(report.findings)
        asking = unsettled(report, policy) if auto else [f for f in findings if policy.blocks(f)]
        if leading := preview.by_risk(asking) or findings:
            request = replace(request, risk=request.risk or leading[0].rule.risk)
            if not worded:
                text = preview.question(leading, policy.language)
                key = request.key or f"cell-{_digest(self.source)}"
                request = replace(request, text=text, key=key)
        grantable = asking if auto and all(map(_can_be_granted, asking)) else ()
        return Subject(request, shown, self._code(findings), grantable)

    def _code(self, findings: list[Finding]) -> Block | None:
        text = self.source.strip("\n")
        above = self.first_line - 1 + len(self.source) - len(self.source.lstrip("\n"))
        lines = {n - above for f in findings for n in range(f.site.first, f.site.last + 1)}
        return Block("code", text=text, marks=tuple(sorted(lines))) if text.strip() else None


def unsettled(report: Report, policy: Policy) -> list[Finding]:
    """The findings that need a person: those that block, less those always allowed here."""
    blocking = [finding for finding in report.findings if policy.blocks(finding)]
    if not blocking or policy.production:
        return blocking
    allowed = {grant.rule for grant in grants.within(_wiring.current().resolver.base)}
    return [f for f in blocking if not (_can_be_granted(f) and f.rule.id in allowed)]


def _can_be_granted(finding: Finding) -> bool:
    return finding.rule.risk != "critical" and finding.rule != UNCHECKED


def _digest(source: str) -> str:
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:10]
