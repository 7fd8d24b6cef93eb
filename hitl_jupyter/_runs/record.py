"""What a watched process says of itself, and what its watcher adds. All text has been redacted."""

from dataclasses import dataclass, field
from typing import Literal

from .._core.bounds import Bounds
from .._core.life import Life
from .._core.model import Block, Json, Origin
from .._core.runs import Change, Curves, Ending, Progress, Start

Kind = Literal["script", "kernel", "wrapper", "worker"]  # a wrapper is `hitl run`
Phase = Literal["running", "waiting", "paused", "idle"]


@dataclass(frozen=True)
class KnobState:
    value: Json
    bounds: Bounds


@dataclass
class Process:
    writer: str  # a short name that no other process has
    group: str  # the same for the processes of one run: its ranks, workers and wrapper
    kind: Kind
    owner: dict[str, Json]  # see `lease.holder`
    pid: int  # for a wrapper, its program's
    watcher: str  # the name of its folder
    log: str  # the run's folder in the log
    folder: str
    origin: Origin
    language: str = "en"
    is_asked_for: bool = False  # the code asked to be watched, so its data may go to a chat
    rank: int | None = None
    ancestors: tuple[int, ...] = ()

    phase: Phase = "running"
    began: float = 0.0  # the script, or the cell
    cell: int | None = None
    code: str = ""  # the cell's
    is_private: bool = False  # the cell has a private question, so none of its code is shown
    cards: dict[str, str] = field(default_factory=dict)  # its questions' run folders, by their ids
    ending: Ending | None = None  # for a kernel, that of its last cell
    details: tuple[Block, ...] = ()
    is_leaving: bool = False  # it is exiting in good order, perhaps unsure of its status
    likely_status: int = 0  # for where the system does not tell it

    # On `time.monotonic`, which all processes share and which stops during a suspend.
    alive_at: float = 0.0
    written_at: float = 0.0
    limit: float | None = None  # seconds of quiet that make a stall
    has_own_limit: bool = False
    progress: Progress = field(default_factory=Progress)
    time_left: float | None = None
    stack: str = ""
    output: str = ""  # its last lines

    knobs: dict[str, KnobState] = field(default_factory=dict)
    reports_progress: bool = False
    checks_stop: bool = False
    is_stopping: bool = False
    paused_until: float | None = None

    # What the watcher needs in order to judge its end, and to know whom to tell.
    dump_thread: int | None = None  # takes the signal that asks for a stack
    oom_file: str | None = None
    oom_kills: int = 0
    job_ends: float | None = None  # set under SLURM, to 0 if the job has no limit
    error_file: str | None = None  # where its error stream goes, if to a file
    terminal: str | None = None
    idle_after: float = 0.0
    long_run: float | None = None  # None if a good ending is never worth a card
    signals_read: int = 0  # how much of that file the next two cover
    interrupted_at: float = 0.0
    terminated_at: float = 0.0

    @property
    def key(self) -> str:
        """Names it in a button, which must not act on a later cell."""
        return self.writer if self.cell is None else f"{self.writer}.{self.cell}"

    @property
    def is_steered(self) -> bool:
        return bool(self.is_asked_for or self.knobs or self.checks_stop)

    @property
    def wants_alarms(self) -> bool:
        """Not a script that is only here to say that it waits, or whose cards have closed."""
        return self.is_steered or self.kind == "kernel" or bool(self.cards)

    @property
    def start(self) -> Start:
        origin = self.origin
        return Start(origin.started_at, origin.title, origin.command, host=origin.host)


@dataclass(frozen=True)
class History:
    """Apart from the record, since it is large and is seldom read."""

    curves: Curves = field(default_factory=dict)
    changes: tuple[Change, ...] = ()


@dataclass
class Seen:
    life: Life = field(default_factory=Life)
    stall_card: str | None = None  # its key
    ending: Ending | None = None
    details: tuple[Block, ...] = ()
    is_logged: bool = False
    is_told: bool = False  # any card for its ending is on its way
    has_left_cards: bool = False  # the watcher has taken them over


@dataclass(frozen=True)
class Request:
    kind: Literal["wait", "interrupt", "kill"]
    at: float  # on `time.monotonic`
