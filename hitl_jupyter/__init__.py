"""Human-in-the-loop decisions for long experiments.

    import hitl_jupyter as hitl

    lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m")
    with hitl.guard("Delete the old checkpoints?"):
        ...

In a notebook, `%load_ext hitl_jupyter` adds `%hitl` and `%%hitl`.
"""

import sys as _sys
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

if _TYPE_CHECKING:
    from . import testing
    from ._agents.blockers import needs_human
    from ._agents.evidence import capture
    from ._agents.tool_results import resolve
    from ._api import ask, notify, submit
    from ._approval import confirm, guard
    from ._cluster.dask import attach
    from ._core.errors import Cancelled, Denied, HitlError, Unanswered, UsageError
    from ._corrections import corrections
    from ._decisions import Decision, Decisions, decisions
    from ._option import Option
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
    "attach",
    "capture",
    "confirm",
    "corrections",
    "decisions",
    "guard",
    "needs_human",
    "notify",
    "resolve",
    "secret",
    "submit",
    "testing",
]

# Each name is imported on first use, so that a run pays only for what it calls.
_HOMES = {
    "._agents.blockers": ("needs_human",),
    "._agents.evidence": ("capture",),
    "._agents.tool_results": ("resolve",),
    "._api": ("ask", "notify", "submit"),
    "._approval": ("confirm", "guard"),
    "._cluster.dask": ("attach",),
    "._core.errors": ("Cancelled", "Denied", "HitlError", "Unanswered", "UsageError"),
    "._corrections": ("corrections",),
    "._decisions": ("Decision", "Decisions", "decisions"),
    "._option": ("Option",),
    "._secret": ("secret",),
}

if not _TYPE_CHECKING:  # or a type checker would accept any misspelling

    def __getattr__(name: str) -> _Any:
        if name == "testing":
            return _import_module(".testing", __name__)
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(_import_module(home, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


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
