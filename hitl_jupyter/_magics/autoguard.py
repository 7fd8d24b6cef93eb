"""Scans each cell just before it runs, and the rest of a cell that switches autoguard on."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from .. import _app
from .._config.guard_settings import MODES
from .._notebook import requests, running

if TYPE_CHECKING:
    from .._guard.policy import Policy

_CHANGE_SETTINGS = ("config", "env", "set_env")


class _Autoguard:
    """It wraps `run_code`, so that it runs before each statement and its errors stop the cell.

    An error in an event handler would not, and IPython drops an AST transformer that raises.
    """

    def __init__(self, shell: Any) -> None:
        self.is_loaded = False
        self._shell = shell
        self._policy: Policy | None = None  # the last that loaded
        # By a cell's ExecutionInfo: the mode under which it was let through.
        self._passed: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self._last_seen: tuple[str, str | None] = "off", None  # the mode, and its variable
        self._approved: list[str] = []
        shell.run_code = self._checking_before(shell.run_code)
        for name in _CHANGE_SETTINGS:
            magic = self._checking_after(shell.find_line_magic(name))
            shell.magics_manager.magics["line"][name] = magic

    @contextlib.contextmanager
    def covering(self, source: str) -> Iterator[None]:
        """While this approved source runs, it is not asked about again."""
        self._approved.append(source)
        try:
            yield
        finally:
            self._approved.pop()

    def check(self) -> None:
        """Returns if what is left of the running cell may run, under the settings as they are."""
        if not (self.is_loaded and (cells := running.cells())) or requests.in_hidden(self._shell):
            return
        info, policy = cells[0].result.info, self._current_policy()
        mode = policy.mode if policy else "off"
        self._last_seen = mode, os.environ.get("HITL_AUTOGUARD")
        if policy and not self._is_covered(cells, mode):
            from .._guard.cell import Cell, inspect

            # IPython counts from the first line that is not blank.
            source = info.raw_cell
            blank = source[: len(source) - len(source.lstrip())].count("\n")
            cell = Cell(source, self._shell.user_ns, start=blank + cells[0].line)
            approved = inspect(_app.current().asker, cell, policy)
            if mode == "on":
                run = self._shell.hitl_runs.begin(cell, policy)
                if approved is not None:
                    run.approve(approved)
        if mode != "on" and _app.audit is not None:
            _app.audit.release(keep=lambda run: run.request is not None)
        self._passed[info] = max(mode, self._passed.get(info, mode), key=MODES.index)

    def _checking_before(self, run_code: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(run_code)
        def checked(code: Any, result: Any = None, **options: Any) -> Any:
            if result is not None and not result.info.silent:
                # Within a cell, the settings are read again only on a sign that they have changed.
                now = self._passed.get(result.info), os.environ.get("HITL_AUTOGUARD")
                if now != self._last_seen:
                    self.check()
            return run_code(code, result, **options)

        return checked

    def _checking_after(self, magic: Callable[..., Any]) -> Callable[..., Any]:
        """Inside an `if` or `%%time`, no `run_code` comes between the magic and the next line."""

        @functools.wraps(magic)
        def checked(*args: Any, **kwargs: Any) -> Any:
            value = magic(*args, **kwargs)
            self.check()
            return value

        return checked

    def _is_covered(self, cells: list[running.RunningCell], mode: str) -> bool:
        def has_passed(info: Any) -> bool:
            return MODES.index(self._passed.get(info, "off")) >= MODES.index(mode)

        info, *outer = (cell.result.info for cell in cells)
        # %%capture runs its body as a cell, and that has been scanned with it.
        magics = (o.raw_cell for o in outer if o.raw_cell.lstrip()[:2] == "%%" and has_passed(o))
        source = info.raw_cell.strip()
        return has_passed(info) or any(source in each for each in [*self._approved, *magics])

    def _current_policy(self) -> Policy | None:
        """None until some setting mentions autoguard. Until then the guard is not imported."""
        env = _app.current().env
        try:
            if self._policy is not None or "autoguard" in env.settings().sources:
                from .._guard import policy

                self._policy = policy.of(env)
            return self._policy
        except Exception as error:  # a slip in the settings must not switch the guard off
            from .._config import salvage
            from .._guard.policy import Policy

            last = self._policy or Policy()
            modes = [last.mode, str(env.overrides().get("autoguard", "off"))]
            with contextlib.suppress(RuntimeError):  # there is no home folder
                modes.append(salvage.autoguard(env.folder))
            if (mode := max(modes, key=MODES.index)) != "off":
                env.warn(f"{error} Autoguard stays on meanwhile.")
            return replace(last, mode=mode)


def install(shell: Any) -> None:
    """Its hooks stay for good, since other extensions may have wrapped them in turn."""
    if not hasattr(shell, "hitl_autoguard"):
        shell.hitl_autoguard = _Autoguard(shell)
    shell.hitl_autoguard.is_loaded = True
    shell.hitl_autoguard.check()


def uninstall(shell: Any) -> None:
    if hasattr(shell, "hitl_autoguard"):
        shell.hitl_autoguard.is_loaded = False
