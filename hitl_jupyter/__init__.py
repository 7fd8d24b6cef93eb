"""Human-in-the-loop decisions for long experiments.

    import hitl_jupyter as hitl

    lr = hitl.ask("Learning rate?", [1e-4, 5e-5], default=5e-5, timeout="5m")
    with hitl.guard("Delete the old checkpoints?"):
        ...

In a notebook, `%load_ext hitl_jupyter` adds `%hitl` and `%%hitl`.
"""

import sys as _sys
import typing as _typing
from importlib import import_module as _import_module

if _typing.TYPE_CHECKING:
    from . import channels, testing
    from ._api.approval import confirm, guard
    from ._api.blockers import needs_human
    from ._api.dask import attach
    from ._api.forms import edit, label
    from ._api.log import corrections, decisions
    from ._api.questions import ask, notify, submit
    from ._api.retry import retry
    from ._api.secrets import secret
    from ._api.tools import capture, resolve
    from ._api.watching import knob, progress, should_stop, watch
    from ._asking.form import Field
    from ._asking.option import Option
    from ._asking.pending import Pending
    from ._core.errors import Cancelled, Denied, HitlError, Unanswered, UsageError
    from ._log.decisions import Decision, Decisions
    from ._runs.knob import Knob

__version__ = "0.1.0"
__all__ = [
    "Cancelled",
    "Decision",
    "Decisions",
    "Denied",
    "Field",
    "HitlError",
    "Knob",
    "Option",
    "Pending",
    "Unanswered",
    "UsageError",
    "ask",
    "attach",
    "capture",
    "channels",
    "confirm",
    "corrections",
    "decisions",
    "edit",
    "guard",
    "knob",
    "label",
    "needs_human",
    "notify",
    "progress",
    "resolve",
    "retry",
    "secret",
    "should_stop",
    "submit",
    "testing",
    "watch",
]

# Each name is imported on first use, so that a run pays only for what it calls.
_HOMES = {
    "._api.approval": ("confirm", "guard"),
    "._api.blockers": ("needs_human",),
    "._api.dask": ("attach",),
    "._api.forms": ("edit", "label"),
    "._api.log": ("corrections", "decisions"),
    "._api.questions": ("ask", "notify", "submit"),
    "._api.retry": ("retry",),
    "._api.secrets": ("secret",),
    "._api.tools": ("capture", "resolve"),
    "._api.watching": ("knob", "progress", "should_stop", "watch"),
    "._asking.form": ("Field",),
    "._asking.option": ("Option",),
    "._asking.pending": ("Pending",),
    "._core.errors": ("Cancelled", "Denied", "HitlError", "Unanswered", "UsageError"),
    "._log.decisions": ("Decision", "Decisions"),
    "._runs.knob": ("Knob",),
}

if not _typing.TYPE_CHECKING:  # or a type checker would accept any misspelling

    def __getattr__(name: str) -> _typing.Any:
        if name in ("channels", "testing"):
            return _import_module(f".{name}", __name__)
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(_import_module(home, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def load_ipython_extension(shell: _typing.Any) -> None:
    from . import _magics

    _magics.load(shell)


def unload_ipython_extension(shell: _typing.Any) -> None:
    from . import _magics

    _magics.unload(shell)


if "ipykernel" in _sys.modules:
    # The page must be watched from now on, to know at the first question whether anyone is there.
    from ._app import current as _current

    _current()
