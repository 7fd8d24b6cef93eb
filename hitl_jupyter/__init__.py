"""Human-in-the-loop decisions for long experiments.

    import hitl_jupyter as hitl

    lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m")
    with hitl.guard("Delete the old checkpoints?"):
        ...

In a notebook, `%load_ext hitl_jupyter` adds `%hitl` and `%%hitl`.
"""

import sys as _sys
from importlib import import_module as _import_module
from typing import Any as _Any

from . import testing
from ._api import ask, notify, submit
from ._approval import confirm, guard
from ._core.errors import Cancelled, Denied, HitlError, Unanswered, UsageError
from ._corrections import corrections
from ._decisions import Decision, Decisions, decisions
from ._request import Option
from ._secret import secret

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
    "corrections",
    "decisions",
    "guard",
    "notify",
    "secret",
    "submit",
    "testing",
]


# Imported on first use, since most programs need none of them.
_LAZY = {
    "attach": "._cluster.dask",
    "capture": "._agents.evidence",
    "needs_human": "._agents.blockers",
    "resolve": "._agents.tool_results",
}


def __getattr__(name: str) -> _Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(_LAZY[name], __name__), name)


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
