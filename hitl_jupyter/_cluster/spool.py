"""The files through which offline nodes and a relay talk. The questions are in the log."""

import os
from dataclasses import dataclass
from pathlib import Path

from .._core.model import Json
from .._log import files, lease


@dataclass(frozen=True)
class Spool:
    root: Path

    @property
    def _folder(self) -> Path:
        return self.root / ".writers" / "relay"

    @property
    def requests(self) -> Path:
        """By question id: its run, and what the log does not hold. The asker writes them."""
        return self._folder / "requests"

    @property
    def reports(self) -> Path:
        """By question id: how far it has got. The relay writes them."""
        return self._folder / "reports"

    @property
    def notices(self) -> Path:
        return self._folder / "notices"

    @property
    def sending(self) -> Path:
        """The notices that a relay has taken, until they have been delivered."""
        return self._folder / "sending"

    def beat(self) -> None:
        files.replace(self._folder / "alive", lease.holder(os.getpid()))

    def leave(self) -> None:
        files.remove(self._folder / "alive")

    def relay(self) -> Json:
        """The relay's process, if one is alive."""
        path = self._folder / "alive"
        owner = files.read(path)
        return owner if owner and lease.is_held(owner, path) else None
