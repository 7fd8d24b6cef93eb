"""Scans each cell just before it runs, and the rest of a cell that switches autoguard on."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from .. import _wiring
from .._config.guard_settings import MODES
from . import running

if TYPE_CHECKING:
    from .._guard.policy import Policy

_CHANGE_SETTINGS = ("config", "env", "set_env")


class _Autoguard:
    """It comes before each of a cell's statements, where any error of its own stops the cell.

    An error in an event's handler would not, and IPython drops an AST transformer that raises.
    """

    def __init__(self, shell: Any) -> None:
        self.is_loaded = False
        self._shell = shell
        self._policy: Policy | None = None  # the last that loaded
        # By a cell's ExecutionInfo: the mode under which it was let through.
        self._passed: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self._last_seen: tuple[str, str | None] = "off", None  # the mode, and its variable
        self._approved: list[str] = []
        shell.run_code = self._preceding(shell.run_code)
        for name in _CHANGE_SETTINGS:
            shell.magics_manager.magics["line"][name] = self._following(shell.find_line_magic(name))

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
        if not (self.is_loaded and (cells := running.cells())):
            return
        info, policy = cells[0].result.info, self._current_policy()
        mode = policy.mode if policy else "off"
        self._last_seen = mode, os.environ.get("HITL_AUTOGUARD")
        if policy and not self._is_covered(cells, mode):
            from .._guard import auto
            from .._guard.cell import Cell

            # IPython counts from the first line that is not blank.
            source = info.raw_cell
            blank = source[: len(source) - len(source.lstrip())].count("\n")
            auto.inspect(Cell(source, self._shell.user_ns, start=blank + cells[0].line), policy)
        self._passed[info] = max(mode, self._passed.get(info, mode), key=MODES.index)

    def _preceding(self, run_code: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(run_code)
        def checked(code: Any, result: Any = None, **options: Any) -> Any:
            if result is not None and not result.info.silent:
                # Within a cell, the settings are read again only on a sign that they have changed.
                now = self._passed.get(result.info), os.environ.get("HITL_AUTOGUARD")
                if now != self._last_seen:
                    self.check()
            return run_code(code, result, **options)

        return checked

    def _following(self, magic: Callable[..., Any]) -> Callable[..., Any]:
        """Within an `if` or under `%%time`, the next line is no statement of the cell's own."""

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
        """None until some setting mentions autoguard, and the guard is not even imported."""
        runtime = _wiring.current()
        try:
            if self._policy is not None or "autoguard" in runtime.settings().sources:
                from .._guard import flow

                self._policy = flow.current_policy()
            return self._policy
        except Exception as error:  # a slip in the settings must not switch the guard off
            from .._config import salvage
            from .._guard.policy import Policy

            last = self._policy or Policy()
            wishes = runtime.traits.overrides() if runtime.traits else {}
            modes = [last.mode, str(wishes.get("autoguard", "off"))]
            with contextlib.suppress(RuntimeError):  # there is no home folder
                modes.append(salvage.autoguard(runtime.resolver.base))
            if (mode := max(modes, key=MODES.index)) != "off":
                runtime.warn(f"{error} Autoguard stays on meanwhile.")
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
