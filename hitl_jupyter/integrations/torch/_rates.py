"""Multiplies the learning rates by `lr_scale`, without a scheduler undoing or compounding it.

A scheduler is shown the unscaled rates while it steps. Rates that other code sets are scaled
only while the optimizer steps. Nothing is touched until the scale changes.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch

# In each group, and so in checkpoints: the scale, the unscaled rate, and the rate that we wrote.
KEY = "hitl_lr_scale"
_OVERRIDDEN = ("step", "get_last_lr", "state_dict")


class Rates:
    def __init__(self, optimizers: Sequence[Any], schedulers: Sequence[Any]) -> None:
        self._optimizers, self._schedulers = optimizers, schedulers
        self.scale, self._is_active = 1.0, False
        self.is_unscaled = False  # a scheduler is at work
        self._last: list[object] | None = None
        # torch's schedulers leave this key.
        self._has_outsider = not schedulers and any("initial_lr" in g for g in self._groups())

    def saved(self) -> float | None:
        return next((float(group[KEY][0]) for group in self._groups() if KEY in group), None)

    def set(self, scale: float) -> None:
        self.scale = scale
        if not self._is_active and (scale != 1 or self.saved() is not None):
            self._is_active, self._last = True, None if self._schedulers else self._last
            for scheduler in self._schedulers:
                vars(scheduler).update({n: _Override(self, scheduler, n) for n in _OVERRIDDEN})
        self._look_for_outsider()
        self.show()

    def before_step(self) -> None:
        self._look_for_outsider()
        self._write(self.scale)

    def show(self) -> None:
        """Leave the rates as they should be between steps."""
        self._write(1.0 if self._has_outsider else self.scale)
        self._last = self._plain_rates()

    def after_step(self) -> None:
        if self._has_outsider:
            self._write(1.0)

    def after_restoring(self) -> None:
        self._last = None

    def after_loading(self) -> None:
        """The scale that came with the checkpoint holds, unless another has been set."""
        self._last = None
        saved = self.saved()
        self.set(saved if self.scale == 1 and saved is not None else self.scale)

    def close(self) -> None:
        self._write(1.0)
        self._is_active = False
        for scheduler in self._schedulers:
            for name in _OVERRIDDEN:
                if isinstance(vars(scheduler).get(name), _Override):
                    delattr(scheduler, name)

    @contextlib.contextmanager
    def unscaled(self) -> Iterator[None]:
        self._look_for_outsider()
        self._write(1.0)
        self.is_unscaled = True
        try:
            yield
        finally:
            self.is_unscaled = False
            self.show()

    def _look_for_outsider(self) -> None:
        """Until the scale changes, a known scheduler steps unseen, and would be taken for one."""
        if not self._has_outsider and (self._is_active or not self._schedulers):
            self._has_outsider = self._last not in (None, self._plain_rates())

    def _groups(self) -> Iterator[dict[str, Any]]:
        groups = (group for optimizer in self._optimizers for group in optimizer.param_groups)
        return (group for group in groups if group.get("lr") is not None)

    def _plain_rates(self) -> list[object]:
        """To read a rate that is a tensor would wait for the GPU."""
        return [group["lr"] for group in self._groups() if not torch.is_tensor(group["lr"])]

    def _write(self, factor: float) -> None:
        for group in self._groups() if self._is_active else ():
            now = float(group["lr"])
            _, unscaled, written = group.get(KEY, (1.0, now, now))
            unscaled = unscaled if now == written else now
            if torch.is_tensor(group["lr"]):
                group["lr"].fill_(unscaled * factor)  # a compiled step holds this very tensor
            else:
                group["lr"] = unscaled * factor
            group[KEY] = self.scale, unscaled, float(group["lr"])


class _Override:
    """Stands in for one method of one scheduler, and stays out of what is saved."""

    def __init__(self, rates: Rates, scheduler: Any, name: str) -> None:
        self._rates, self._scheduler, self._name = rates, scheduler, name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        rates, method = self._rates, getattr(type(self._scheduler), self._name)
        is_stepping = self._name == "step" and not rates.is_unscaled  # one may call another
        with rates.unscaled() if is_stepping else contextlib.nullcontext():
            result = method(self._scheduler, *args, **kwargs)
        if self._name == "state_dict":
            return {key: each for key, each in result.items() if not isinstance(each, _Override)}
        if self._name == "get_last_lr" and not rates.is_unscaled:
            return [rate * rates.scale for rate in result]
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._scheduler, self._name)
