"""Asks for an approval, and asks again if the targets changed while it waited."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._asking.asked import AskedQuestion
from .._asking.asker import Asker
from .._asking.option import Option
from .._asking.request import Request
from .._asking.run import Run
from .._core import present
from .._core.errors import Denied, HitlError, UsageError
from .._core.model import Block
from .._risk.model import Finding
from .._risk.targets import Budget, survey
from . import grants, preview
from .backup import Backup
from .policy import Policy
from .policy import of as policy_of
from .preview import Preview
from .words import say


@dataclass(frozen=True)
class Subject:
    """What is to be approved, as it is now."""

    request: Request
    preview: Preview
    code: Block | None = None
    grantable: Sequence[Finding] = ()
    offers: Mapping[str, Option[None]] = field(default_factory=dict)  # more ways to approve


@dataclass(frozen=True)
class Outcome:
    asked: AskedQuestion
    subject: Subject
    chosen: str  # "run", "deny", or the name of an offer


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


def require(asker: Asker, look: Look, extras: Extras) -> Outcome:
    outcome = ask(asker, look, extras)
    if outcome.chosen == "deny":
        asker.front.before_raising()
        asked = outcome.asked
        raise Denied(f"{asked.name} Refused {present.how(asked.state)}, so it did not run.")
    return outcome


def ask(asker: Asker, look: Look, extras: Extras) -> Outcome:
    """An approval counts only if `look`, called again afterwards, gives the same preview."""
    policy = policy_of(asker.env)
    subject, again = _look(look, extras, policy), False
    while True:
        offers = _offers(subject, extras, policy)
        risk = policy.raised(subject.request.risk)
        request = replace(subject.request, risk=risk, approvals=(*offers.values(),))
        asked = asker.submit(request, _context(asker.run, subject, extras, policy, again))
        if not asked.result():
            return Outcome(asked, subject, "deny")
        decision = asked.state.decision
        assert decision is not None and decision.answer is not None
        by_person = decision.decided_by == "human"
        chosen = ["run", "deny", *offers][decision.answer.picks[0]]
        # Nobody saw the preview that a default approved, so its change is no reason to ask again.
        if decision.status == "provisional" and "backup" in offers:
            chosen = "backup"
        now = _look(look, extras, policy) if by_person else subject
        made = None
        if chosen == "backup" and extras.backup and subject.preview.is_same(now.preview):
            made = _back_up(asker, extras.backup, subject, asked, policy)
            if by_person and extras.backup.function is None:  # a copy can take long
                now = _look(look, extras, policy)
        if subject.preview.is_same(now.preview):
            if chosen == "always" and by_person:
                try:
                    grants.give(_rules(subject), policy.folder, asked.state)
                except UsageError as error:  # the approval of this run stands
                    asker.env.say(str(error))
            return Outcome(asked, subject, chosen)
        asked.record_action(made, say(policy.language, "outdated"))
        subject, again = now, True


def _look(look: Look, extras: Extras, policy: Policy) -> Subject:
    subject = look(policy, Budget())
    if extras.backup and extras.backup.takes_targets and not subject.preview.paths:
        subject.preview.summary.append(Block("text", text=say(policy.language, "backup_later")))
    if extras.backup and extras.backup.paths and not extras.backup.takes_targets:
        found = survey(extras.backup.patterns, Budget(), follow=True)
        if found.missing or not {*found.paths} <= {*subject.preview.paths}:
            text = "\n".join(preview.describe(found, policy.language))
            title = say(policy.language, "backup_title")
            subject.preview.summary.append(Block("text", title, text))
        for key, paths in zip(("uncovered", "unsure"), subject.preview.outside(found), strict=True):
            if paths:
                text = say(policy.language, key, paths=preview.few(paths, policy.language))
                subject.preview.summary.append(Block("text", text=text, alert=True))
        subject.preview.copied = found
    return subject


def _offers(subject: Subject, extras: Extras, policy: Policy) -> dict[str, Option[None]]:
    offers, language, backup = dict(subject.offers), policy.language, extras.backup
    if backup and (backup.function or backup.paths or subject.preview.paths):
        key = "backup_calls" if backup.function else "backup_copies"
        key = "backup_targets" if backup.takes_targets else key
        means = say(language, key, name=backup.call, paths=", ".join(backup.names))
        offers["backup"] = Option(None, say(language, "backup"), consequence=means)
    if (rules := _rules(subject)) and subject.request.risk != "critical" and not policy.production:
        means = say(language, "always_means", folder=policy.folder, rule=" ".join(rules))
        label = say(language, "always", rules=", ".join(rules))
        offers["always"] = Option(None, label, consequence=means)
    return offers


def _rules(subject: Subject) -> list[str]:
    return sorted({finding.rule.id for finding in subject.grantable})


def _context(
    run: Run, subject: Subject, extras: Extras, policy: Policy, again: bool
) -> list[object]:
    language, shown = policy.language, subject.preview
    banners = [key for key, due in (("production", policy.production), ("changed", again)) if due]
    blocks: list[object] = [Block("text", text=say(language, key), alert=True) for key in banners]
    blocks += preview.dry_run(extras.dry_run, language) if extras.dry_run else []
    blocks += shown.summary
    for key, text in (("impact", extras.impact), ("rollback", extras.rollback)):
        blocks += [Block("text", say(language, key), text)] if text else []
    code, details = subject.code, shown.details
    if code and code.marks:
        familiar = not again and _was_approved_before(run, subject.request)
        code = replace(code, title=say(language, "code"), folded=familiar)
        details = [replace(block, folded=familiar) for block in details]
    return [*blocks, code, extras.show, extras.context, *details]


def _was_approved_before(run: Run, request: Request) -> bool:
    """Whether a person has approved this very question before, in any run in this folder."""
    key = request.key or request.text.strip()
    try:
        entries = run.entries(warn=False)
    except Exception:  # it decides only what starts folded
        return False
    for entry in entries:
        decision = entry.state.decision
        answer = decision.answer if decision and decision.decided_by == "human" else None
        if entry.state.question.key == key and answer and answer.value is True:
            return True
    return False


def _back_up(
    asker: Asker, backup: Backup, subject: Subject, asked: AskedQuestion, policy: Policy
) -> str:
    """Logs how it went, and gives the copy's folder or the function's name."""
    env, question = asker.env, asked.state.question
    at_risk = [*subject.preview.paths, *subject.preview.cut.values()]
    if subject.preview.cleans_ignored:
        at_risk += [str(Path.cwd()), str(env.folder)]
    try:
        folder = backup.make(question.id, env.roots(), at_risk, subject.preview.surveys)
    except BaseException as error:
        cause = " ".join(env.redactor()(str(error) or type(error).__name__).split())
        cause = cause[:300].rstrip(".")
        key = "backup_failed" if question.private else "backup_failed_why"
        asked.record_action(None, say(policy.language, key, cause=cause))
        if not isinstance(error, Exception):
            raise
        asker.front.before_raising()
        raise HitlError(say("en", "backup_failed_why", cause=cause)) from error
    asked.record_action(made := str(folder or backup.call), None)
    if folder is not None:
        env.say(say(policy.language, "backed_up", path=folder))
        if not env.in_kernel:  # there, the receipt has it
            command = f"{'%' * bool(env.shell)}hitl restore {question.id}"
            env.say(say(policy.language, "to_restore", command=command))
    return made
