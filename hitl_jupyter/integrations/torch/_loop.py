"""`LossMonitor`."""

import itertools
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, SupportsFloat

import torch

from ..._asking.terms import Duration
from ..._core.errors import UsageError
from ..._core.spikes import as_loss
from ..._training.monitor import Monitor
from ..._training.options import Options, count
from ..._training.protocols import Ranks
from . import _ranks
from ._state import TorchState

Place = str | os.PathLike[str]


class LossMonitor:
    """Watches a training loop, and rolls it back from a NaN or a divergence.

        monitor = LossMonitor(model, optimizer, scheduler)
        for batch in batches:
            loss = train_step(batch)
            if not monitor.step(loss):
                break

    In a distributed job, make one on every rank.

    Args:
        model: a module, or a list of them. It may be compiled, or wrapped for DDP.
        optimizer: an optimizer, or a list of them.
        scheduler: a scheduler, or a list of them.
        timeout: how long a question waits before the default is taken. 0 acts at once.
        scaler: the `GradScaler`, if there is one.
        total: the last step, for the time left.
        start: the number of steps that were taken before, if the code has loaded a checkpoint.
        save: the file that a stop writes, or a function that saves, which every rank calls. Unset,
            it is a new file in the current folder.
        memory: how much of this process's memory the snapshots may take. The rest go to disk.
        snapshot_every: the steps between snapshots. Unset, it is 25 to 500, by the model's size.
        snapshot_dir: the folder for those on disk. Unset, it is the log's.

    Raises:
        UsageError: an argument or a setting is wrong.
    """

    __module__ = "hitl_jupyter.integrations.torch"

    def __init__(
        self,
        model: Any,
        optimizer: Any,
        scheduler: Any = None,
        timeout: Duration = "5m",
        *,
        scaler: Any = None,
        total: int | None = None,
        start: int = 0,
        save: Place | Callable[[], object] | None = None,
        memory: int | str = "2GB",
        snapshot_every: int | None = None,
        snapshot_dir: Place | None = None,
    ) -> None:
        options = Options.read(timeout, memory, snapshot_every, snapshot_dir)
        total, start = count("total", total), count("start", start, least=0) or 0
        if not (callable(save) or isinstance(save, str | os.PathLike | None)):
            raise UsageError(f"save must be a file's path or a function, not {save!r:.60}.")
        if scaler is not None:
            _listed("scaler", [scaler], "is_enabled")
        self._state = state = TorchState(
            _listed("model", model, "named_buffers"),
            _listed("optimizer", optimizer, "param_groups"),
            [] if scheduler is None else _listed("scheduler", scheduler, "step", "state_dict"),
            scaler,
        )
        ranks = _ranks.current(state.device)
        _ranks.meet(ranks)
        self._saver = _Saver(state, ranks, save)
        self._monitor = Monitor(state, ranks, options, self._saver, step=start, total=total)

    def step(self, loss: SupportsFloat) -> bool:
        """Call it after `optimizer.step()`. Questions, rollbacks and pauses happen in here.

        Returns:
            False once the loop should end. The last good state has then been saved.

        Raises:
            UsageError: `loss` is not one number.
        """
        value = as_loss(loss)
        self._saver.step = self._monitor.step + 1
        return self._monitor.advance(self._saver.step, value)

    @property
    def is_healthy(self) -> bool:
        """Whether the weights are fit to be saved: they hold no NaN, and the loss is not high."""
        return not (self._monitor.is_in_doubt or self._state.has_nan())

    @property
    def rollbacks(self) -> int:
        """How many incidents have ended in a rollback."""
        return self._monitor.rollbacks

    @property
    def checkpoint(self) -> Path | None:
        """The file that was last saved, if any."""
        return self._saver.path

    def load(self, path: Place) -> int:
        """Resume from a file that a stop saved, with its `lr_scale`.

        Returns:
            The number of steps that had been taken.

        Raises:
            UsageError: it is no such file, or was saved from other parts than this monitor has.
        """
        saved = torch.load(path, map_location="cpu", weights_only=True)
        parts = _parts(self._state)
        if not (isinstance(saved, dict) and saved.keys() == {*parts, "step"}):
            found = ", ".join(map(str, saved))[:200] if isinstance(saved, dict) else "no dict"
            raise UsageError(f"{path} holds {found}. This monitor needs {', '.join(parts)}, step.")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        self._monitor.resume(saved["step"])
        return self._monitor.step


class _Saver:
    """Apart from the monitor, so that no cycle keeps the snapshots alive."""

    def __init__(self, state: TorchState, ranks: Ranks, target: Any) -> None:
        self._state, self._ranks, self._target = state, ranks, target
        self._folder, self.step = Path.cwd(), 0
        self.path: Path | None = None

    def __call__(self) -> Path | None:
        if callable(self._target):
            self._target()
            return None
        if self._state.unsupported:
            raise UsageError(f"To save {self._state.unsupported} state, give a function as save=.")
        path = self._ranks.gather(self._choose())[0]
        try:
            if self._ranks.number == 0:
                self._write(path)
        finally:
            self._ranks.gather(None)  # a rank that went on might read it, or end the job
        self.path = path
        return path

    def _choose(self) -> Path:
        name = f"hitl-step-{self.step}"
        folder = self._folder / Path(self._target or "").expanduser()
        if self._target is not None and not folder.is_dir():
            return folder
        paths = (folder / (f"{name}-{n}.pt" if n > 1 else f"{name}.pt") for n in itertools.count(1))
        return next(path for path in paths if not path.exists())

    def _write(self, path: Path) -> None:
        content = {name: _plain(part.state_dict()) for name, part in _parts(self._state).items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        try:  # a full disk must not cost the file that is there
            with partial.open("wb") as file:
                torch.save(content | {"step": self.step}, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _parts(state: TorchState) -> dict[str, Any]:
    kinds = {
        "model": [_unwrapped(model) for model in state.models],
        "optimizer": state.optimizers,
        "scheduler": state.schedulers,
        "scaler": [] if state.scaler is None else [state.scaler],
    }
    return {
        f"{kind}_{number}" if number > 1 else kind: part
        for kind, parts in kinds.items()
        for number, part in enumerate(parts, 1)
    }


def _plain(item: Any) -> Any:
    """A schedule may leave NumPy's numbers in the state, and `torch.load` refuses them."""
    if type(item) in (dict, Counter):
        return type(item)({_plain(key): _plain(value) for key, value in item.items()})
    if type(item) in (list, tuple):
        return type(item)(map(_plain, item))
    return item.item() if type(item).__module__ == "numpy" and item.shape == () else item


def _unwrapped(model: Any) -> Any:
    """So that the saved weights have the plain model's names."""
    if isinstance(model, torch.nn.parallel.DistributedDataParallel | torch.nn.DataParallel):
        return _unwrapped(model.module)
    return _unwrapped(model._orig_mod) if hasattr(model, "_orig_mod") else model


def _listed(name: str, given: Any, *needed: str) -> list[Any]:
    parts = list(given) if isinstance(given, list | tuple) else [given]
    for part in parts or ([] if name == "scheduler" else [given]):
        if not all(hasattr(part, each) for each in needed):
            raise UsageError(
                f"LossMonitor takes a torch {name} as {name}, not {type(part).__name__}."
            )
    return parts
