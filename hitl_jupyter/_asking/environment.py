"""Where this process runs, and its settings."""

from __future__ import annotations

import contextlib
import functools
import getpass
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _transports
from .._config import Resolver, Settings
from .._core.errors import HitlError
from .._core.redaction import Redactor, secrets_in
from .._core.text import printable
from .._desk.clock import Clock
from . import launch

if TYPE_CHECKING:
    from .._config.traits import Traits
    from .._core.model import Origin


class Environment:
    """A forked child passes its parent's, and so keeps its project, log folder and secrets."""

    def __init__(self, parent: Environment | None = None) -> None:
        ipython = sys.modules.get("IPython")
        self.shell: Any = ipython and ipython.get_ipython()
        self.clock = Clock()
        self.user: str | None = None
        with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
            self.user = getpass.getuser()
        self.is_command: bool = parent is not None and parent.is_command  # this is `hitl …`
        self.secrets: dict[str, str] = dict(parent.secrets) if parent else {}
        # Set by the first question. From then on, a changed setting does not move the log.
        self.log_root: Path | None = parent.log_root if parent else None
        self.run_name: str = parent.run_name if parent else ""
        self.program: list[str] = []  # the one that `hitl run` stands for
        self._notebook = notebook = launch.notebook_path(self.shell)
        self.folder: Path = parent.folder if parent else notebook.parent if notebook else Path.cwd()
        self.traits: Traits | None = parent.traits if parent else self._add_traits()
        self._resolver = Resolver(self.folder, self.warn, _transports.table())
        self._started_at = self.clock.now()
        self._warned: set[str] = set()

    @property
    def in_kernel(self) -> bool:
        return getattr(self.shell, "kernel", None) is not None

    def settings(self) -> Settings:
        return self._resolver.resolve(self.overrides())

    def overrides(self) -> dict[str, object]:
        """What `%config` has set."""
        return self.traits.overrides() if self.traits else {}

    def language(self) -> str:
        """For reading a log, which must work while the settings are broken."""
        try:
            return self.settings().language
        except HitlError:
            return "en"

    def redactor(self, settings: Settings | None = None) -> Redactor:
        known = [*(settings or self.settings()).secrets, *self.secrets.values()]
        return Redactor([*secrets_in(os.environ), *known])

    def roots(self) -> list[Path]:
        """The log's folder, and the per-user one that is used when it cannot be written."""
        from .._log import layout

        root = self.log_root or self.settings().run_dir
        return [root, layout.spare_for(root)]

    def origin(self, cell_run: object) -> Origin:
        cell = cell_run if isinstance(cell_run, int) else None
        return replace(self._origin, cell=cell, name=self.run_name)

    def warn(self, message: str) -> None:
        """Tell the user once. Not through logging, which they may have pointed at a file."""
        if message not in self._warned:
            self._warned.add(message)
            self.say(Redactor()(message))

    def say(self, message: str) -> None:
        if sys.stderr is not None:
            print(printable(f"hitl: {message}"), file=sys.stderr)

    @functools.cached_property
    def _origin(self) -> Origin:
        if self.program:
            found = launch.origin_of(self.program)
        else:
            found = launch.origin(self.shell, self._notebook, self.roots()[0], self.is_command)
        return replace(found, started_at=self._started_at, user=self.user or "")

    def _add_traits(self) -> Traits | None:
        if self.shell is None:
            return None
        from .._config.traits import make

        traits = make(_transports.table(), self.shell)
        self.shell.configurables.append(traits)
        return traits
