"""What each way of setting up is given."""

from collections.abc import Callable
from dataclasses import dataclass

from .._config import Settings
from .._config.settings import SPECS
from .saving import Values
from .talk import Talk


@dataclass(frozen=True)
class Job:
    talk: Talk
    settings: Settings
    # Saves at once what could not be had again, should a later step fail.
    keep: Callable[[Values], object]
    target: str | None
    allowed: tuple[str, ...]
    app_id: str | None
    lark: bool
    group: bool
    buzz: bool
    redo: bool
    wait: float

    def secret(self, label: str, setting: str, reuse: bool = True) -> str:
        """One that is saved already is not asked for again, unless this is a redo."""
        variable, saved = str(SPECS[setting].env), getattr(self.settings, setting)
        may_reuse = reuse and not (self.redo and self.talk.prompts)
        return str(self.talk.secret(label, variable, saved=saved if may_reuse else None))
