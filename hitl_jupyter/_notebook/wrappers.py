"""Carries our errors out of the wrappers that show an error and then go on.

`%%capture`, `%time`, `%run` and `with ipywidgets.Output()` do, so that the code after a refusal
would run. They all call `showtraceback`, which tells them from a user's own `except`.
"""

import functools
import sys
import traceback
from types import FrameType
from typing import Any, TypeGuard

from .._core.errors import HitlError
from . import running

_RUNNERS = ("run_code", "run_ast_nodes")  # where IPython catches what a cell raises


def install(shell: Any) -> None:
    if hasattr(shell, "hitl_wrappers"):
        return
    shell.hitl_wrappers = True
    show, run = shell.showtraceback, shell.run_cell

    @functools.wraps(run)
    def run_cell(*args: Any, **kwargs: Any) -> Any:
        result = run(*args, **kwargs)
        error = result and (result.error_in_exec or result.error_before_exec)
        if _is_ours(error) and running.cells():
            raise error
        return result

    @functools.wraps(show)
    def showtraceback(exc_tuple: Any = None, *args: Any, **kwargs: Any) -> Any:
        error = (exc_tuple or sys.exc_info())[1]
        display = functools.partial(show, exc_tuple, *args, **kwargs)
        if not _is_ours(error) or error.__traceback__ is None:
            return display()
        catcher, cells = error.__traceback__.tb_frame, running.cells()
        if catcher.f_code.co_name in _RUNNERS:
            if len(cells) > 1 and _inside(run_cell, cells[1]):
                return None  # run_cell will raise it in the outer cell
            for outer in cells[1:]:  # they began before our run_cell was installed
                outer.fail(error)
            return display()
        if exc_tuple is None and catcher.f_globals is shell.user_global_ns:
            return display()  # the user has caught it
        if not cells:  # in a thread or a widget's callback, nothing else may show it
            display()
        if _leave_output_widget(catcher) or cells:
            raise error
        return None

    shell.showtraceback, shell.run_cell = showtraceback, run_cell


def _is_ours(error: object) -> TypeGuard[BaseException]:
    """An interrupt counts if it ended a question or a backup."""
    if sys.version_info >= (3, 11) and isinstance(error, BaseExceptionGroup):  # noqa: F821
        return any(map(_is_ours, error.exceptions))
    if not isinstance(error, KeyboardInterrupt):
        return isinstance(error, HitlError)
    scopes = (frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(str(scope.get("__name__")).startswith("hitl_jupyter.") for scope in scopes)


def _inside(function: Any, cell: running.RunningCell) -> bool:
    """Whether this cell has a call of the function under way."""
    return any(frame.f_code is function.__code__ for frame in running.frames(until=cell.frame))


def _leave_output_widget(catcher: FrameType) -> bool:
    """Finishes the `__exit__` that we cut short, or the widget would keep taking the output."""
    output: Any = getattr(sys.modules.get("ipywidgets"), "Output", None)
    for frame in running.frames(until=catcher) if output else ():
        if frame.f_code is output.__exit__.__code__:
            output.__exit__(frame.f_locals["self"], None, None, None)
            return True
    return False
