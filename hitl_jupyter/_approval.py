"""The calls that ask for approval."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from ._api import Duration, checks_keywords
from ._core.errors import UsageError
from ._request import Request

if TYPE_CHECKING:
    from ._guard import flow
    from ._guard.backup import Given

_SHOWN = ("context", "impact", "rollback", "show", "dry_run")


@checks_keywords
def confirm(
    question: str,
    *,
    default: bool | None = None,
    reversible: bool | None = None,
    risk: str | None = None,
    why: str | None = None,
    timeout: Duration | None = None,
    key: str | None = None,
    context: object = None,
    severity: str | None = None,
    fallback: str | None = None,
    on_block: Callable[[], object] | None = None,
    max_provisional: int | None = None,
    private: bool = False,
    collective: bool = False,
    impact: str | None = None,
    rollback: str | None = None,
    show: object = None,
    backup: Given | None = None,
    dry_run: Callable[[], object] | None = None,
) -> bool:
    """Ask for approval, and return whether it was given.

        if hitl.confirm("Overwrite results.csv?"): ...

    Silence gives False with `default=False`, and True only with both `default=True` and
    `reversible=True`. Otherwise it raises `Unanswered`. `risk` is "low", "medium", "high" or
    "critical"; the last takes a typed phrase or a second tap.

    `impact` and `rollback` are text, and `show` is more context. `dry_run` is called first, and
    its output shown. `backup`, which is paths or a function, adds "Back up, then run". The rest
    is as for `ask`.
    """
    asking = _asking(**locals())
    from ._guard import flow

    return flow.ask(*asking)[0]


@checks_keywords
def guard(
    question: str,
    *,
    risk: str | None = None,
    reversible: bool | None = None,
    why: str | None = None,
    timeout: Duration | None = None,
    key: str | None = None,
    context: object = None,
    severity: str | None = None,
    fallback: str | None = None,
    on_block: Callable[[], object] | None = None,
    max_provisional: int | None = None,
    private: bool = False,
    collective: bool = False,
    impact: str | None = None,
    rollback: str | None = None,
    show: object = None,
    backup: Given | None = None,
    dry_run: Callable[[], object] | None = None,
) -> contextlib.AbstractContextManager[None]:
    """Run a block only once it is approved; else raise `Denied`.

        with hitl.guard("Drop the table?", risk="critical"): ...

    Silence lets it run only with `reversible=True`. The arguments are as for `confirm`.
    """
    asking = _asking(**locals(), default=True if reversible else None)
    from ._guard import flow

    return _Guard(functools.partial(flow.require, *asking))


def _asking(question: str, backup: Given | None, **terms: Any) -> tuple[flow.Look, flow.Extras]:
    from ._guard import flow
    from ._guard.backup import Backup
    from ._guard.preview import Preview

    extras = {name: terms.pop(name) for name in _SHOWN}
    request = Request(question, confirmation=True, **terms)
    if request.collective and backup is not None:
        raise UsageError("backup= cannot go with collective=True: every rank would make the copy.")

    def look(*terms: object) -> flow.Subject:
        return flow.Subject(request, Preview())

    return look, flow.Extras(backup=None if backup is None else Backup(backup), **extras)


class _Guard:
    """Asks when it is made, so that a call without `with` guards what follows it all the same."""

    def __init__(self, ask: Callable[[], None]) -> None:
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
