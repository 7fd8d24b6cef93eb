"""The calls that ask for approval."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable

from ._api import Duration, checks_keywords, start
from ._core import present
from ._core.errors import Denied
from ._request import UNSET, Request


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
) -> bool:
    """Ask for approval, and return whether it was given.

        if hitl.confirm("Overwrite results.csv?"): ...

    Silence gives False with `default=False`, and True only with both `default=True` and
    `reversible=True`. Otherwise it raises `Unanswered`. `risk` is "low", "medium", "high" or
    "critical"; the last takes a typed phrase or a second tap. The rest is as for `ask`.
    """
    request = Request(
        question,
        default=default,
        confirmation=True,
        why=why,
        key=key,
        timeout=timeout,
        severity=severity,
        risk=risk,
        reversible=reversible,
        fallback=fallback,
        private=private,
        on_block=on_block,
        max_provisional=max_provisional,
    )
    return bool(start(request, context).result())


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
) -> contextlib.AbstractContextManager[None]:
    """Run a block only once it is approved; else raise `Denied`.

        with hitl.guard("Drop the table?", risk="critical"): ...

    Silence lets it run only with `reversible=True`. The arguments are as for `confirm`.
    """
    request = Request(
        question,
        default=True if reversible else UNSET,
        confirmation=True,
        why=why,
        key=key,
        timeout=timeout,
        severity=severity,
        risk=risk,
        reversible=reversible,
        fallback=fallback,
        private=private,
        on_block=on_block,
        max_provisional=max_provisional,
    )
    return _Guard(request, context)


def require_approval(request: Request, context: object) -> None:
    from ._pending import name_of
    from ._wiring import current

    pending = start(request, context)
    if not pending.result():
        current().front.before_raising()
        state = pending.state
        raise Denied(f"{name_of(state.question)} Denied {present.how(state)}, so it did not run.")


class _Guard:
    """Asks when it is made, so that a call without `with` guards what follows it all the same."""

    def __init__(self, request: Request, context: object) -> None:
        self._ask = functools.partial(require_approval, request, context)
        self._ask()
        self._spent = False

    def __enter__(self) -> None:
        if self._spent:  # one approval covers one run
            self._ask()
        self._spent = True

    def __exit__(self, *exception: object) -> None:
        return None
