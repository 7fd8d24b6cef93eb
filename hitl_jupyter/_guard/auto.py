"""What autoguard does with a cell once it is switched on."""

import functools

from .._core import words
from .._request import Request
from .._risk.model import Report
from . import flow
from .cell import Cell, unsettled
from .policy import Policy
from .words import say

_NOTES = 5


def inspect(cell: Cell, policy: Policy) -> None:
    """Returns if the cell may run."""
    report = cell.scan(policy)
    if policy.mode == "on" and unsettled(report, policy):
        request = Request(words.say(policy.language, "run_cell"), confirmation=True)
        look = functools.partial(cell.subject, request, worded=False, auto=True)
        flow.require(look, flow.Extras())
    else:
        for note in _notes(report, policy):
            flow.tell(note)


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
