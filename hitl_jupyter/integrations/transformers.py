"""For the Hugging Face `Trainer`."""

import inspect
import os
from pathlib import Path
from typing import Any

from .._asking.terms import Duration
from .._core.errors import UsageError
from .._training.frameworks import needs
from .._training.monitor import Monitor
from .._training.options import Options

with needs("transformers", '"transformers[torch]"'):
    import transformers

from .torch import _ranks
from .torch._state import TorchState

__all__ = ["HitlCallback"]


class HitlCallback(transformers.TrainerCallback):  # type: ignore[misc]
    """Watches a `Trainer`, and rolls it back from a NaN or a divergence.

        Trainer(model, args, train_dataset=data, callbacks=[HitlCallback()]).train()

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

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.on_train_end(args, state, control)  # an exception may have ended the last one
        self._run = _Run(_calling_trainer(), self._options)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._run is not None:
            self._run.end_step(state, control)

    def on_epoch_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._run is not None:
            self._run.settle_checkpoint(state, control)

    def on_prediction_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._run is not None:
            self._run.monitor.show_life()

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any, **_: Any) -> None:
        # The Trainer looks for its best model under this step's number, so that save cannot wait.
        if self._run is not None and _is_best(args, state.best_metric, metrics):
            control.should_save |= self._run.monitor.allows_checkpoint(False, is_last=True)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._run is not None:
            self._run.monitor.checkpointed_at = state.global_step

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._run is not None:
            self._run.close()
        self._run = None


class _Run:
    """One call of `train()`."""

    def __init__(self, trainer: Any, options: Options) -> None:
        self._trainer, self._loss, self._limit = trainer, None, trainer.args.save_total_limit
        scaler = getattr(trainer.accelerator, "scaler", None)
        parts = [trainer.model], [trainer.optimizer], list(filter(None, [trainer.lr_scheduler]))
        self._state = state = TorchState(*parts, scaler)
        if trainer.is_deepspeed_enabled or trainer.is_fsdp_enabled:
            state.unsupported = "DeepSpeed" if trainer.is_deepspeed_enabled else "FSDP"
        steps = {"step": trainer.state.global_step, "total": trainer.state.max_steps}
        self.monitor = Monitor(state, _ranks.current(state.device), options, self._save, **steps)
        # A callback is only told the mean over logging_steps, from which any NaN has been removed.
        self._own_step = vars(trainer).get("training_step")
        self._training_step, trainer.training_step = trainer.training_step, self._record

    def end_step(self, state: Any, control: Any) -> None:
        loss, self._loss = None if self._loss is None else self._loss.item(), None
        is_saving = control.should_save or control.should_evaluate or state.epoch % 1 == 0
        rollbacks = self.monitor.rollbacks
        if not self.monitor.advance(state.global_step, loss, is_saving=is_saving):
            control.should_training_stop, control.should_evaluate = True, False
            if self._limit == 1:  # the Trainer would end by deleting all but its best checkpoint
                self._trainer.args.save_total_limit = 2
        if self.monitor.rollbacks > rollbacks and hasattr(self._trainer, "_tr_loss"):
            # With logging_nan_inf_filter off, the logged loss would stay NaN for ever.
            self._trainer._tr_loss.nan_to_num_(0.0, 0.0, 0.0)
        self.settle_checkpoint(state, control)

    def settle_checkpoint(self, state: Any, control: Any) -> None:
        is_last = control.should_training_stop or state.global_step >= state.max_steps
        is_allowed = self.monitor.allows_checkpoint(control.should_save, is_last=is_last)
        control.should_save = is_allowed and not self.monitor.has_stopped

    def close(self) -> None:
        if self.monitor.has_stopped:
            self._trainer.args.save_total_limit = self._limit
        vars(self._trainer).pop("training_step", None)
        if self._own_step is not None:
            self._trainer.training_step = self._own_step
        self.monitor.close()
        self._state.close()

    def _record(self, *args: Any, **kwargs: Any) -> Any:
        """Each loss is already divided by the number of batches in its step."""
        loss = self._training_step(*args, **kwargs)
        part = loss.detach().float().mean()
        self._loss = part if self._loss is None else self._loss + part
        return loss

    def _save(self) -> Path:
        """At once, and not through `should_save`, since a question may be about to wait."""
        trainer, trial = self._trainer, getattr(self._trainer, "_trial", None)
        trainer._save_checkpoint(trainer.model_wrapped, trial)
        trainer.callback_handler.on_save(trainer.args, trainer.state, trainer.control)
        return Path(trainer._get_output_dir(trial), f"checkpoint-{trainer.state.global_step}")


def _is_best(args: Any, best: float | None, metrics: Any) -> bool:
    value = metrics.get(f"eval_{(args.metric_for_best_model or '').removeprefix('eval_')}")
    if value is None or best is None:
        return value is not None
    return bool(value > best if args.greater_is_better else value < best)


def _calling_trainer() -> Any:
    """A callback is not given its trainer."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if isinstance(found := frame.f_locals.get("self"), transformers.Trainer):
            return found
    raise UsageError("HitlCallback works only in a transformers.Trainer, or a subclass of it.")
