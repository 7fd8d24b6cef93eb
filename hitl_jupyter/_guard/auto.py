"""What autoguard does with a cell once it is switched on."""

import functools
from typing import Any

from .. import _wiring
from .._config import salvage
from .._core import words
from .._core.errors import UsageError
from .._request import Request
from .._risk.model import Report
from . import flow
from .cell import Cell, unsettled
from .policy import Policy
from .words import say

_NOTES = 5


class Inspector:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        # It holds until the settings first load.
        self._policy = Policy(salvage.autoguard(_wiring.current().resolver.base))
        self._asking: Cell | None = None

    def stops(self, source: str) -> bool:
        """Whether this cell must begin with `ask`."""
        cell = Cell(source, self._namespace)
        try:
            self._asking = cell if self._needs_a_person(cell) else None
        except Exception as error:  # IPython would drop a transformer that raised
            self._asking, problem = None, f"{type(error).__name__}: {error}"
            flow.tell(say(self._policy.language, "failed", error=problem))
        return self._asking is not None

    def ask(self) -> None:
        cell, self._asking = self._asking, None
        assert cell is not None
        request = Request(words.say(self._policy.language, "run_cell"), confirmation=True)
        look = functools.partial(cell.subject, request, worded=False, auto=True)
        flow.require(look, flow.Extras())

    def _needs_a_person(self, cell: Cell) -> bool:
        try:
            self._policy = flow.current_policy()
        except UsageError as error:  # a slip in the settings must not switch the guard off
            if self._policy.mode != "off":
                _wiring.current().warn(f"{error} Autoguard stays on meanwhile.")
        policy = self._policy
        if policy.mode == "off":
            return False
        report = cell.scan(policy)
        if policy.mode == "on" and unsettled(report, policy):
            return True
        for note in _notes(report, policy):
            flow.tell(note)
        return False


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
