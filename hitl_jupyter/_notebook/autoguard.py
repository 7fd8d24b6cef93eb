"""Scans each cell just before it runs, and puts a question ahead of one that needs it."""

import ast
import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from .. import _wiring
from .._core import words
from .._core.errors import UsageError
from .._guard import flow
from .._guard.cell import Cell, unsettled
from .._guard.policy import Policy
from .._guard.words import say
from .._request import Request
from .._risk.model import Report
from . import statements

_NOTES = 5


class _Autoguard:
    """An AST transformer, since an error in an event's handler cannot stop a cell."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._policy = Policy()
        self._source: str | None = None  # of the cell that is about to run
        self._asking: Cell | None = None
        self._running: list[str] = []  # the bodies of the cell magics that are running

    def before_cell(self, info: Any) -> None:
        # %%capture runs its body as a cell, and that has been scanned with it.
        covered = any(info.raw_cell.strip() in outer for outer in self._running)
        is_magic = info.raw_cell.lstrip().startswith("%%")
        self._source = None if covered else info.raw_cell
        self._running.append(info.raw_cell.lstrip().partition("\n")[2] if is_magic else "")

    def after_cell(self, result: Any) -> None:
        self._source = None
        del self._running[-1:]

    @contextlib.contextmanager
    def covering(self, source: str) -> Iterator[None]:
        """While this approved source runs, it is not asked about again."""
        self._running.append(source)
        try:
            yield
        finally:
            del self._running[-1:]

    def visit(self, module: ast.Module) -> ast.Module:
        source, self._source = self._source, None
        if source is None or not module.body:
            return module
        cell = Cell(source, self._shell.user_ns)
        try:
            if self._needs_a_person(cell):
                statements.begin_with("get_ipython().hitl_autoguard.ask()", module)
                self._asking = cell
        except Exception as error:  # IPython would drop a transformer that raised
            flow.tell(
                say(self._policy.language, "failed", error=f"{type(error).__name__}: {error}")
            )
        return module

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
                _wiring.current().warn(f"{error} Autoguard keeps its earlier settings.")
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


def install(shell: Any) -> None:
    shell.hitl_autoguard = guard = _Autoguard(shell)
    shell.ast_transformers.append(guard)
    shell.events.register("pre_run_cell", guard.before_cell)
    shell.events.register("post_run_cell", guard.after_cell)


def uninstall(shell: Any) -> None:
    for guard in [each for each in shell.ast_transformers if isinstance(each, _Autoguard)]:
        shell.ast_transformers.remove(guard)
        shell.events.unregister("pre_run_cell", guard.before_cell)
        shell.events.unregister("post_run_cell", guard.after_cell)
