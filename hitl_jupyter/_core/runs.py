"""What happens to a run, as plain values: its start, its progress, changes to it, and its end."""

from dataclasses import dataclass, field
from typing import Literal

from .model import Json
from .words import say

RunState = Literal[
    "running", "waiting", "paused", "stalled", "finished", "failed", "died", "stopped"
]
# For each metric, its steps and values in order. None stands for a NaN or an infinity.
Curves = dict[str, list[tuple[float, float | None]]]


@dataclass(frozen=True)
class Start:
    at: float
    name: str = ""
    command: str = ""  # runs it again
    commit: str = ""  # git's, when the process started
    host: str = ""
    is_replay: bool = False
    is_steerable: bool = False  # its code reports progress, has a knob, or asks whether to stop


@dataclass(frozen=True)
class Progress:
    step: float | None = None
    total: float | None = None
    metrics: dict[str, Json] = field(default_factory=dict)  # numbers, or "nan", "inf" and "-inf"


@dataclass(frozen=True)
class Ending:
    """How a script, or one cell of a kernel, ended."""

    state: RunState
    at: float
    reason: str = ""  # with "cause_" before it, a key of `words.runs`
    what: str = ""  # the signal, the exception's type, the exit status, or who stopped it
    line: str = ""  # of code
    cell: int | None = None
    began: float = 0.0
    progress: Progress = field(default_factory=Progress)
    code: str = ""  # a digest of the cell's code

    @property
    def is_bad(self) -> bool:
        return self.state in ("failed", "died")

    @property
    def is_news(self) -> bool:
        """Whether the person neither asked for it nor hoped for it."""
        return self.is_bad or self.what == "SIGTERM"

    def cause(self, language: str = "en") -> str | None:
        return say(language, f"cause_{self.reason}", what=self.what) if self.reason else None


@dataclass(frozen=True)
class Stall:
    at: float
    quiet: float  # seconds since the last sign of life
    step: float | None = None
    line: str = ""  # where it is stuck


@dataclass(frozen=True)
class Note:
    """A message from `notify`. A later one with the same key replaces it."""

    at: float
    key: str
    text: str


@dataclass(frozen=True)
class Change:
    """A knob that was set, or a pause, its end, or a request to stop."""

    kind: Literal["set", "pause", "resume", "stop"]
    at: float
    name: str = ""  # the knob's
    before: Json = None
    value: Json = None
    by: str | None = None
    channel: str = ""  # "code" for the run's own doing, and "replay" for a replayed one
    step: float | None = None
    # With the step, these name one call of `progress`, so that a replay can find it again.
    lap: int = 0  # how often the step had gone back
    repeat: int = 0  # how many calls had been made since the step last changed
    code: str = ""  # a digest of the cell's code
    cell_began: float = 0.0  # tells one run of that cell from another


RunEvent = Start | Ending | Stall | Note | Change
