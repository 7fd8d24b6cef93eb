"""`confirm` and `guard`, which ask for approval."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from .. import _app
from .._asking.arguments import make_request
from .._asking.terms import Risk, Terms
from .._core.errors import UsageError
from .._guard import flow
from .._guard.backup import Backup, Given
from .._guard.preview import Preview
from .keywords import public

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SHOWN = ("context", "impact", "rollback", "show", "dry_run")


class _Approval(Terms, total=False):
    """
    risk: "low", "medium", "high" or "critical". The last takes a typed phrase or a second tap.
    impact: a sentence on what the work will affect.
    rollback: a sentence on how to undo it.
    show: more context.
    backup: paths to copy, or a function to call. It adds the button "Back up, then run".
    dry_run: a function that is called first. What it prints and returns is shown.
    approvers: chat ids on the allowlist. Only they can approve, and only in the chat.
    """

    risk: Risk | None
    impact: str | None
    rollback: str | None
    show: object
    backup: Given | None
    dry_run: Callable[[], object] | None
    approvers: Iterable[str | int] | None


@public(_Approval)
def confirm(question: str, *, default: bool | None = None, **terms: "Unpack[_Approval]") -> bool:
    """Ask a person for approval, and wait.

        if hitl.confirm("Overwrite results.csv?"): ...

    Args:
        question: what is to be approved.
        default: what silence gives. True counts only together with `reversible=True`.
        reversible: whether the work can be undone.

    Returns:
        Whether it was approved.

    Raises:
        Unanswered: nobody answered, and there is no default that is safe to take.
        Cancelled: a person pressed Stop.
        UsageError: an argument or a setting is wrong. Nobody was asked.
        HitlError: the backup failed.
    """
    look, extras = _approval(question, default, terms)
    return _ask(flow.ask, look, extras)


@public(_Approval)
def guard(question: str, **terms: "Unpack[_Approval]") -> contextlib.AbstractContextManager[None]:
    """Run a block only once a person approves.

        with hitl.guard("Drop the table?", risk="critical"): ...

    Args:
        question: what is to be approved.
        reversible: if True, the block runs when nobody answers, provisionally.

    Returns:
        A context manager. The call itself asks, so it also guards what follows it without `with`.

    Raises:
        Denied: a person said no.
        Unanswered: nobody answered, and the work is not marked reversible.
        Cancelled: a person pressed Stop.
        UsageError: an argument or a setting is wrong. Nobody was asked.
        HitlError: the backup failed.
    """
    look, extras = _approval(question, True if terms.get("reversible") else None, terms)
    return _Guard(lambda: _ask(flow.require, look, extras))


def _ask(ask: Callable[..., flow.Outcome], look: flow.Look, extras: flow.Extras) -> bool:
    """In a guarded cell, the code that rests on this approval is not asked about again."""
    run = _app.audit.current() if _app.audit else None
    approved = False
    try:
        with run.made.waiting() if run else contextlib.nullcontext():
            approved = ask(_app.current().asker, look, extras).chosen != "deny"
        return approved
    finally:
        if run:
            run.note_confirmation(approved)


def _approval(
    text: str, default: object, given: Mapping[str, Any]
) -> tuple[flow.Look, flow.Extras]:
    terms = dict(given)
    shown, backup = {name: terms.pop(name, None) for name in _SHOWN}, terms.pop("backup", None)
    request = make_request(text, default=default, confirmation=True, **terms)
    if request.collective and backup is not None:
        raise UsageError("backup= cannot go with collective=True: every rank would make the copy.")
    extras = flow.Extras(backup=None if backup is None else Backup(backup), **shown)
    return lambda policy, budget: flow.Subject(request, Preview()), extras  # no cell to scan


class _Guard:
    def __init__(self, ask: Callable[[], object]) -> None:
        self._ask = ask
        self._ask()
        self._spent = False

    def __enter__(self) -> None:
        if self._spent:  # one approval covers one run
            self._ask()
        self._spent = True

    def __exit__(self, *exception: object) -> None:
        return None

    def __call__(self, function: object) -> NoReturn:
        raise UsageError("guard is no decorator. Inside the function, write: with hitl.guard(…):")
