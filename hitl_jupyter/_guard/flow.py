"""Asks for an approval, and holds it to what was shown."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _wiring
from .._api import start
from .._core import present
from .._core.errors import Denied, HitlError, UsageError
from .._core.model import RISKS, Block, State
from .._log import reader
from .._option import Option
from .._request import Request
from .._risk.targets import Budget, survey
from . import dry_run, grants, policy, preview
from .backup import Backup
from .policy import Policy
from .preview import Preview
from .words import say

if TYPE_CHECKING:
    from .._pending import Pending
    from .._risk.model import Finding


@dataclass(frozen=True)
class Subject:
    """What is to be approved, as it is now."""

    request: Request
    preview: Preview
    code: Block | None = None
    grantable: Sequence[Finding] = ()


@dataclass(frozen=True)
class Extras:
    """What the caller adds to a question."""

    context: object = None
    impact: str | None = None
    rollback: str | None = None
    show: object = None
    backup: Backup | None = None
    dry_run: Callable[[], object] | None = None

    def __post_init__(self) -> None:
        for name in ("impact", "rollback"):
            if not isinstance(getattr(self, name), str | None):
                raise UsageError(f"{name} must be text, not {getattr(self, name)!r}.")
        if self.dry_run is not None and not callable(self.dry_run):
            raise UsageError(f"dry_run must be a function to call, not {self.dry_run!r}.")


Look = Callable[[Policy, Budget], Subject]


def current_policy() -> Policy:
    runtime = _wiring.current()
    return policy.of(runtime.settings(), runtime.resolver.base, runtime.warn)


def require(look: Look, extras: Extras) -> None:
    from .._pending import name_of

    approved, state = ask(look, extras)
    if not approved:
        _wiring.current().front.before_raising()
        raise Denied(f"{name_of(state.question)} Refused {present.how(state)}, so it did not run.")


def ask(look: Look, extras: Extras) -> tuple[bool, State]:
    """`look` is called again after an approval, which holds only if it sees the same."""
    terms = current_policy()
    subject, again = _look(look, extras, terms), False
    while True:
        offers = _offers(subject, extras, terms)
        risk = terms.raised(subject.request.risk)
        request = replace(subject.request, risk=risk, approvals=(*offers.values(),))
        pending = start(request, _context(subject, extras, terms, again))
        if not pending.result():
            return False, pending._state
        state, decision = pending._state, pending._state.decision
        assert decision is not None and decision.answer is not None
        by_person = decision.decided_by == "human"
        chosen = ["run", "deny", *offers][decision.answer.picks[0]]
        # Nobody saw the preview that a default approved, so its change is no reason to ask again.
        if decision.status == "provisional" and extras.backup:
            chosen = "backup"
        now = _look(look, extras, terms) if by_person else subject
        made = None
        if chosen == "backup" and extras.backup and subject.preview.is_same(now.preview):
            made = _back_up(extras.backup, subject, pending, terms)
            if by_person and extras.backup.function is None:  # a copy can take long
                now = _look(look, extras, terms)
        if subject.preview.is_same(now.preview):
            if chosen == "always" and by_person:
                _grant(subject, state)
            return True, state
        pending._asking.acted(made, say(terms.language, "outdated"))
        subject, again = now, True


def tell(message: str) -> None:
    if sys.stderr is not None:
        print(present.printable(f"hitl: {message}"), file=sys.stderr)


def _look(look: Look, extras: Extras, terms: Policy) -> Subject:
    subject = look(terms, Budget())
    if extras.backup and extras.backup.paths:
        found = survey(extras.backup.patterns, Budget(), follow=True)
        if found.missing or not {*found.paths} <= {*subject.preview.paths}:
            text = "\n".join(preview.describe(found, terms.language))
            subject.preview.summary.append(Block("text", say(terms.language, "backup_title"), text))
        for key, paths in zip(("uncovered", "unsure"), subject.preview.outside(found), strict=True):
            if paths:
                text = say(terms.language, key, paths=preview.few(paths, terms.language))
                subject.preview.summary.append(Block("text", text=text, alert=True))
        subject.preview.surveys.append(found)
    return subject


def _offers(subject: Subject, extras: Extras, terms: Policy) -> dict[str, Option]:
    offers, language = {}, terms.language
    if backup := extras.backup:
        key = "backup_calls" if backup.function else "backup_copies"
        means = say(language, key, name=backup.call, paths=", ".join(backup.names))
        offers["backup"] = Option(None, say(language, "backup"), consequence=means)
    below_critical = RISKS.index(subject.request.risk or "low") < RISKS.index("critical")
    if (rules := _rules(subject)) and below_critical and not terms.production:
        folder = _wiring.current().resolver.base
        means = say(language, "always_means", folder=folder, rule=" ".join(rules))
        label = say(language, "always", rules=", ".join(rules))
        offers["always"] = Option(None, label, consequence=means)
    return offers


def _rules(subject: Subject) -> list[str]:
    return sorted({finding.rule.id for finding in subject.grantable})


def _context(subject: Subject, extras: Extras, terms: Policy, again: bool) -> list[object]:
    language, shown = terms.language, subject.preview
    banners = [key for key, due in (("production", terms.production), ("changed", again)) if due]
    blocks: list[object] = [Block("text", text=say(language, key), alert=True) for key in banners]
    blocks += dry_run.show(extras.dry_run, language) if extras.dry_run else []
    blocks += shown.summary
    for key, text in (("impact", extras.impact), ("rollback", extras.rollback)):
        blocks += [Block("text", say(language, key), text)] if text else []
    code, details = subject.code, shown.details
    if code and code.marks:
        routine = not again and _is_routine(subject.request)
        code = replace(code, title=say(language, "code"), folded=routine)
        details = [replace(block, folded=routine) for block in details]
    return [*blocks, code, extras.show, extras.context, *details]


def _is_routine(request: Request) -> bool:
    """Whether a person has approved this very question before, in any run in this folder."""
    runtime = _wiring.current()
    if runtime.started_desk is not None:
        runtime.started_desk.flush()
    key = request.key or request.text.strip()
    try:
        entries = reader.entries(runtime.roots(), lambda warning: None)
    except Exception:  # it decides only what starts folded
        return False
    for entry in entries:
        decision = entry.state.decision
        answer = decision.answer if decision and decision.decided_by == "human" else None
        if entry.state.question.key == key and answer and answer.value is True:
            return True
    return False


def _back_up(backup: Backup, subject: Subject, pending: Pending, terms: Policy) -> str:
    """Logs how it went, and gives the copy's folder or the function's name."""
    runtime, question = _wiring.current(), pending._state.question
    doomed = [*subject.preview.paths, *subject.preview.cut.values()]
    if subject.preview.sweeps:
        doomed += [str(Path.cwd()), str(runtime.resolver.base)]
    try:
        folder = backup.make(question.id, runtime.roots(), doomed)
    except BaseException as error:
        cause = " ".join(runtime.redactor()(str(error) or type(error).__name__).split())
        cause = cause[:300].rstrip(".")
        key = "backup_failed" if question.private else "backup_failed_why"
        pending._asking.acted(None, say(terms.language, key, cause=cause))
        if not isinstance(error, Exception):
            raise
        runtime.front.before_raising()
        raise HitlError(say("en", "backup_failed_why", cause=cause)) from error
    pending._asking.acted(made := str(folder or backup.call), None)
    if folder is not None:
        tell(say(terms.language, "backed_up", path=folder))
    return made


def _grant(subject: Subject, state: State) -> None:
    try:
        grants.give(_rules(subject), _wiring.current().resolver.base, state)
    except UsageError as error:  # the approval of this run stands
        tell(str(error))
