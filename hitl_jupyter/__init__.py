"""Human-in-the-loop decisions for long experiments.

    import hitl_jupyter as hitl

    lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m")
    with hitl.guard("Delete the old checkpoints?"):
        ...

In a notebook, `%load_ext hitl_jupyter` adds `%hitl` and `%%hitl`.
"""

import sys as _sys
from typing import Any as _Any

from . import testing
from ._api import ask, confirm, guard
from ._core.errors import Cancelled, Denied, HitlError, Unanswered, UsageError
from ._decisions import Decision, Decisions, decisions
from ._request import Option

__all__ = [
    "Cancelled",
    "Decision",
    "Decisions",
    "Denied",
    "HitlError",
    "Option",
    "Unanswered",
    "UsageError",
    "ask",
    "confirm",
    "decisions",
    "guard",
    "testing",
]


def load_ipython_extension(shell: _Any) -> None:
    from ._notebook import magics

    magics.load(shell)


def unload_ipython_extension(shell: _Any) -> None:
    from ._notebook import magics

    magics.unload(shell)


if "ipykernel" in _sys.modules:
    # The page must be watched from now on, to know at the first question whether anyone is there.
    from ._wiring import current as _current

    _current()
