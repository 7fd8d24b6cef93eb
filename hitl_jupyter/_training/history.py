"""When to take a snapshot, and which one to go back to. All ranks come to the same one."""

import copy
import math
import statistics
from collections import deque

from .. import _app
from .._core.spikes import WINDOW, SpikeDetector
from .options import Options
from .protocols import Ranks, State
from .snapshots import Moment, NoRoom, Snapshot, Snapshots
from .words import say

_SHORTEST, _LONGEST = 25, 500  # steps between snapshots
_SMALL = 1e7  # bytes in the first snapshot. A larger model is copied less often.
_LATE = 60  # steps by which the detector may miss the start of a slow climb


class History:
    """The losses and the snapshots that led to the present weights."""

    def __init__(self, state: State, ranks: Ranks, options: Options, language: str) -> None:
        self._state, self._ranks, self._language = state, ranks, language
        self._env = _app.current().env
        folder = options.snapshot_dir or self._env.roots()[0]
        self._snapshots = Snapshots(options.memory, folder, language, ranks.count)
        self._every = options.snapshot_every
        self._problem: str | None = None  # why the last snapshot was not taken
        self._losses: deque[float] = deque(maxlen=WINDOW)
        self.clear()

    def clear(self) -> None:
        self._snapshots.clear()
        self._losses.clear()
        self.updates, self._due = 0, 0
        self._restored = -1  # the snapshot last gone back to, which good losses once followed
        self.detector = SpikeDetector(language="zh" if self._language == "zh" else "en")

    @property
    def is_due(self) -> bool:
        return self.updates >= self._due

    def judge(self, loss: float) -> str | None:
        if math.isfinite(loss):
            self._losses.append(loss)
        return self.detector.update(loss)

    def take(self, step: int) -> None:
        """A failure costs only this snapshot."""
        level = statistics.median(self._losses) if len(self._losses) == WINDOW else math.inf
        moment = Moment(step, self.updates, level, copy.deepcopy(self.detector))
        size = 0
        if self._state.unsupported:
            self._fail(say(self._language, "unsupported", what=self._state.unsupported))
        else:
            try:
                size = (capture := self._state.capture()).size
                self._snapshots.add(moment, capture, self._every or _SHORTEST)
                self._problem = None
            except NoRoom as why:
                self._fail(str(why))
            except Exception as error:
                self._fail(say(self._language, "copy_failed", error=describe(error)))
        if self._every is None:
            steps = round(_SHORTEST * math.sqrt(max(self._ranks.gather(size)) / _SMALL))
            self._every = min(max(steps, _SHORTEST), _LONGEST)
        self._plan()

    def before(self, onset: int) -> Snapshot | str:
        """The snapshot for trouble that began so many updates ago, or why there is none."""
        own = {s.moment.updates: s for s in self._snapshots.kept if self._state.fits(s.layout)}
        reports = self._ranks.gather((list(own), self._problem))
        began = self.updates - onset
        shared = [at for at in own if at < began and all(at in held for held, _ in reports)]
        # A loss is computed before its step, so the weights that gave it may be spoiled already.
        safe = max(began - 2 - onset, self._restored)
        if onset > WINDOW:
            safe = began - max(_LATE, onset)
        if shared:
            return own[max((at for at in shared if at <= safe), default=min(shared))]
        problem = next((problem for _, problem in reports if problem), None)
        return problem or say(self._language, "none_old_enough")

    def restore(self, snapshot: Snapshot) -> str | None:
        """Returns what went wrong on any rank, if anything did."""
        moment, problem = snapshot.moment, None
        try:
            self._state.restore(snapshot.layout, snapshot.file)
        except Exception as error:
            problem = say(self._language, "restore_failed", step=moment.step, error=describe(error))
        problem = next(filter(None, self._ranks.gather(problem)), None)
        self._snapshots.drop_after(moment.updates - bool(problem))
        self.updates, self.detector = moment.updates, copy.deepcopy(moment.detector)
        self._restored = moment.updates
        self._losses.clear()
        self._plan()
        return problem

    def _plan(self) -> None:
        # The second comes at once: the code may have loaded other weights since the first.
        every = (self._every or _SHORTEST) if self.updates else 1
        self._due = (self.updates // every + 1) * every

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self._env.warn(say(self._language, "no_snapshot", why=problem))


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}".removesuffix(".")
