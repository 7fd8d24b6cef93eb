"""For Lightning, under either of its names: `lightning` or `pytorch_lightning`."""

import importlib
import importlib.util
import math
import os
import sys
from collections.abc import Mapping
from typing import Any

from .._asking.terms import Duration
from .._training.frameworks import needs
from .._training.monitor import Monitor
from .._training.options import Options


def _bases() -> list[Any]:
    """Each package's trainer takes only its own kind of callback, so this is of both kinds."""
    names = {"lightning": "lightning.pytorch", "pytorch_lightning": "pytorch_lightning"}
    found = [name for top, name in names.items() if sys.modules.get(top) or _is_installed(top)]
    return [importlib.import_module(name).Callback for name in found or ["lightning.pytorch"]]


def _is_installed(name: str) -> bool:
    return name not in sys.modules and importlib.util.find_spec(name) is not None


with needs("lightning", "lightning"):
    _BASES = _bases()

from .torch import _ranks  # noqa: E402
from .torch._state import TorchState  # noqa: E402

__all__ = ["HitlCallback"]


class HitlCallback(*_BASES):  # type: ignore[misc]
    """Watches a Lightning `Trainer`, and rolls it back from a NaN or a divergence.

        Trainer(callbacks=[HitlCallback()]).fit(module, data)

    Args:
        timeout: how long a question waits before the default is taken. 0 acts at once.
        memory: how much of this process's memory the snapshots may take. The rest go to disk.
        snapshot_every: the steps between snapshots. Unset, it is 25 to 500, by the model's size.
        snapshot_dir: the folder for those on disk. Unset, it is the log's.

    Raises:
        UsageError: an argument is wrong.
    """

    def __init__(
        self,
        timeout: Duration = "5m",
        *,
        memory: int | str = "2GB",
        snapshot_every: int | None = None,
        snapshot_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._options = Options.read(timeout, memory, snapshot_every, snapshot_dir)
        self._run: _Run | None = None

    def on_train_start(self, trainer: Any, module: Any) -> None:
        self._run = _Run(trainer, module, self._options)

    def on_before_backward(self, trainer: Any, module: Any, loss: Any) -> None:
        if self._run is not None and not module.automatic_optimization:
            self._run.backward_losses.append(loss.detach().float().mean())

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, *_: Any) -> None:
        if self._run is not None:
            self._run.end_batch(outputs.get("loss") if isinstance(outputs, Mapping) else outputs)

    def on_validation_batch_end(self, *_: Any, **__: Any) -> None:
        if self._run is not None:
            self._run.monitor.show_life()

    def on_save_checkpoint(self, trainer: Any, module: Any, checkpoint: Any) -> None:
        if self._run is not None:
            self._run.monitor.checkpointed_at = trainer.global_step

    def on_train_end(self, trainer: Any, module: Any) -> None:
        if self._run is not None:
            self._run.close()
        self._run = None

    def on_exception(self, trainer: Any, module: Any, exception: BaseException) -> None:
        self.on_train_end(trainer, module)


class _Run:
    """One call of `fit()`."""

    def __init__(self, trainer: Any, module: Any, options: Options) -> None:
        self._trainer, self._losses = trainer, list[Any]()
        self.backward_losses: list[Any] = []
        schedulers = [config.scheduler for config in trainer.lr_scheduler_configs]
        scaler = getattr(trainer.precision_plugin, "scaler", None)
        # An average of the weights replaces them at the end, so it must go back with them.
        models = [module, *(getattr(each, "_average_model", None) for each in trainer.callbacks)]
        models = [model for model in models if model is not None]
        self._state = state = TorchState(models, trainer.optimizers, schedulers, scaler)
        for name in ("FSDP", "DeepSpeed"):
            if any(name in kind.__name__ for kind in type(trainer.strategy).__mro__):
                state.unsupported = name
        # The trainer's own estimate counts batches, and each optimizer's step is a global step.
        total = trainer.estimated_stepping_batches if len(trainer.optimizers) == 1 else math.inf
        steps = {"step": trainer.global_step, "total": int(total) if 0 < total < math.inf else None}
        self.monitor = Monitor(state, _ranks.current(state.device), options, self._save, **steps)
        self._checkpoints = [c for c in trainer.checkpoint_callbacks if hasattr(c, "save_last")]
        self._min_epochs = trainer.fit_loop.min_epochs
        self._min_steps = trainer.fit_loop.epoch_loop.min_steps

    def end_batch(self, loss: Any) -> None:
        trainer, monitor = self._trainer, self.monitor
        if loss is not None:  # Lightning has divided it
            self._losses.append(loss.detach().float().mean() * trainer.accumulate_grad_batches)
        elif self.backward_losses:
            self._losses.append(sum(self.backward_losses))
        self.backward_losses.clear()
        if (step := trainer.global_step) == monitor.step:  # gradients are still accumulating
            return
        losses, self._losses = self._losses, []
        mean = float(sum(losses) / len(losses)) if losses else None
        due = [each for each in self._checkpoints if self._may_save(each)]
        if not monitor.advance(step, mean, is_saving=bool(due)):
            trainer.should_stop = True
            trainer.fit_loop.min_epochs, trainer.fit_loop.epoch_loop.min_steps = 0, None
        is_last = trainer.should_stop or step == trainer.max_steps
        is_last |= trainer.is_last_batch and trainer.current_epoch + 1 == trainer.max_epochs
        is_owed = monitor.owes_checkpoint
        is_allowed = monitor.allows_checkpoint(bool(due), is_last=is_last)
        self._hold(monitor.owes_checkpoint or monitor.is_spoiled)
        if is_allowed and is_owed and not monitor.is_spoiled:
            self._save_latest()

    def close(self) -> None:
        loop = self._trainer.fit_loop
        loop.min_epochs, loop.epoch_loop.min_steps = self._min_epochs, self._min_steps
        self._hold(False)
        self.monitor.close()
        self._state.close()

    def _may_save(self, checkpoint: Any) -> bool:
        """Whether it is to save after this batch. One that goes by the clock cannot be foreseen."""
        trainer, every = self._trainer, checkpoint._every_n_train_steps
        if every:
            return bool(trainer.global_step % every == 0)
        batches = trainer.fit_loop.epoch_loop.batch_idx + 1
        is_validating = trainer.val_check_batch and batches % trainer.val_check_batch == 0
        epochs = checkpoint.every_n_epochs
        is_its_epoch = epochs and (trainer.current_epoch + 1) % epochs == 0
        return bool(is_its_epoch and (trainer.is_last_batch or is_validating))

    def _hold(self, is_held: bool) -> None:
        """Lightning has no public way to skip a checkpoint. One with a metric judges for itself."""
        for checkpoint in self._checkpoints:
            for name in ("_save_last_checkpoint", "_save_none_monitor_checkpoint"):
                if is_held:
                    setattr(checkpoint, name, _skip)
                elif vars(checkpoint).get(name) is _skip:
                    delattr(checkpoint, name)

    def _save_latest(self) -> None:
        self._hold(False)
        for checkpoint in self._checkpoints:
            metrics = checkpoint._monitor_candidates(self._trainer)
            if checkpoint.monitor is None:
                checkpoint._save_topk_checkpoint(self._trainer, metrics)
            checkpoint._save_last_checkpoint(self._trainer, metrics)

    def _save(self) -> str:
        trainer = self._trainer
        folder = getattr(trainer.checkpoint_callback, "dirpath", None) or trainer.default_root_dir
        # Not a Path, since the folder may be a URL.
        path = f"{folder}/hitl-step-{trainer.global_step}.ckpt"
        trainer.save_checkpoint(path)
        self._save_latest()
        return path


def _skip(*_: object) -> None:
    """In place of a save."""
