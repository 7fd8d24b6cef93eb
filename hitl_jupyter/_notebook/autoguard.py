"""Scans each cell just before it runs, and puts a question ahead of one that needs it."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .. import _wiring
from .._core.errors import UsageError
from . import statements

if TYPE_CHECKING:
    from .._guard.auto import Inspector


class _Autoguard:
    """An AST transformer, since an error in an event's handler cannot stop a cell."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._inspector: Inspector | None = None
        self._source: str | None = None  # of the cell that is about to run
        self._running: list[str] = []  # the bodies of the cell magics that are running

    def before_cell(self, info: Any) -> None:
        # %%capture runs its body as a cell, and that has been scanned with it.
        covered = any(info.raw_cell.strip() in outer for outer in self._running)
        is_magic = info.raw_cell.lstrip().startswith("%%")
        self._source = None if covered else info.raw_cell
        self._running.append(info.raw_cell.lstrip().partition("\n")[2] if is_magic else "")

    def after_cell(self, result: Any) -> None:
        self._source = None
        del self._running[-1:]

    @contextlib.contextmanager
    def covering(self, source: str) -> Iterator[None]:
        """While this approved source runs, it is not asked about again."""
        self._running.append(source)
        try:
            yield
        finally:
            del self._running[-1:]

    def visit(self, module: ast.Module) -> ast.Module:
        source, self._source = self._source, None
        if source is None or not module.body:
            return module
        if self._inspector is None and _may_be_on():
            from .._guard.auto import Inspector

            self._inspector = Inspector(self._shell.user_ns)
        if self._inspector is not None and self._inspector.stops(source):
            statements.begin_with("get_ipython().hitl_autoguard.ask()", module)
        return module

    def ask(self) -> None:
        assert self._inspector is not None
        self._inspector.ask()


def _may_be_on() -> bool:
    """Until some setting mentions it, the guard is not even imported."""
    runtime = _wiring.current()
    try:
        return "autoguard" in runtime.settings().sources
    except UsageError:
        from .._config import salvage

        return salvage.autoguard(runtime.resolver.base) != "off"


def install(shell: Any) -> None:
    shell.hitl_autoguard = guard = _Autoguard(shell)
    shell.ast_transformers.append(guard)
    shell.events.register("pre_run_cell", guard.before_cell)
    shell.events.register("post_run_cell", guard.after_cell)


def uninstall(shell: Any) -> None:
    for guard in [each for each in shell.ast_transformers if isinstance(each, _Autoguard)]:
        shell.ast_transformers.remove(guard)
        shell.events.unregister("pre_run_cell", guard.before_cell)
        shell.events.unregister("post_run_cell", guard.after_cell)
