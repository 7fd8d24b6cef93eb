"""The models, optimizers, schedulers and scaler of one run, as the monitor needs them."""

import math
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO

import torch

from ..._training.protocols import Capture
from . import _copies
from ._rates import KEY, Rates

_SHARDED = {
    "FullyShardedDataParallel": "FSDP",
    "FSDPModule": "FSDP",
    "DTensor": "DTensor",
    "DeepSpeedEngine": "DeepSpeed",
    "ZeROOptimizer": "DeepSpeed",
    "DeepSpeedOptimizerWrapper": "DeepSpeed",
    "ZeroRedundancyOptimizer": "ZeroRedundancyOptimizer",
}
# Frozen weights may still change, as an average of the others does. Those that outweigh the
# trained ones by this much are a base under adapters, and are left out.
_FROZEN_BASE = 4


class TorchState:
    def __init__(
        self,
        models: Sequence[Any],
        optimizers: Sequence[Any],
        schedulers: Sequence[Any],
        scaler: Any,
    ) -> None:
        self.models, self.scaler, self.loads = models, scaler, 0
        self.optimizers = [_inner(each, "optimizer") for each in optimizers]
        self.schedulers = [_inner(each, "scheduler") for each in schedulers]
        weights = [weight for model in models for weight in model.parameters()]
        modules = [module for model in models for module in model.modules()]
        self.unsupported = _sharding([*modules, *optimizers, *self.optimizers, *weights])
        self.device = weights[0].device if weights else torch.device("cpu")
        self._rates, self._has_stepped = Rates(self.optimizers, self.schedulers), False
        self._loaded_scale: float | None = None
        self._hooks = [
            register(_weakly(method))
            for optimizer in self.optimizers
            if hasattr(optimizer, "_optimizer_step_pre_hooks")  # some wrappers never set them up
            for register, method in (
                (optimizer.register_step_pre_hook, self._rates.before_step),
                (optimizer.register_step_post_hook, self._after_step),
                (optimizer.register_load_state_dict_post_hook, self._after_loading),
            )
        ]
        peaks = _peaks(self._buffers())  # some hold a NaN or an infinity by design
        self._placeholders = {name for name, peak in peaks.items() if math.isnan(peak)}
        self._bounded = {name for name, peak in peaks.items() if math.isfinite(peak)}

    def capture(self) -> Capture:
        return _copies.capture(self._tree())

    def fits(self, layout: Any) -> bool:
        groups = [len(optimizer.param_groups) for optimizer in self.optimizers]
        has_weights = self._weights().keys() <= layout["weights"].keys()
        return has_weights and groups == [len(saved["groups"]) for saved in layout["optimizers"]]

    def restore(self, layout: Any, file: BinaryIO) -> None:
        """In place, so that wrappers, compiled graphs and the code's own names stay valid."""
        live = self._all_weights() | self._buffers()
        for name, slot in (layout["weights"] | layout["buffers"]).items():
            # A buffer that has changed its shape is a cache, which its module keeps track of.
            if not torch.is_tensor(slot) and slot.holds(live.get(name)):
                _copies.restore(slot, live[name], file)
        for optimizer, saved in zip(self.optimizers, layout["optimizers"], strict=True):
            self._restore_optimizer(optimizer, saved, file)
        self._rates.after_restoring()
        for part, saved in zip(self._others(), layout["others"], strict=True):
            part.load_state_dict(_copies.restore(saved, None, file))
        for weight in self._all_weights().values():
            if weight.grad is not None:
                weight.grad.zero_()

    def has_nan(self) -> bool:
        """Or a buffer has overflowed, as a batch norm's variance can under a finite loss."""
        return not self.unsupported and any(
            name not in self._placeholders if math.isnan(peak) else name in self._bounded
            for name, peak in _peaks(self._weights() | self._buffers()).items()
            if not math.isfinite(peak)
        )

    def may_have_skipped(self) -> bool:
        has_stepped, self._has_stepped = self._has_stepped or not self._hooks, False
        # A fused optimizer is called all the same, and skips the step on the device.
        return not has_stepped or (self.scaler is not None and bool(self.scaler.is_enabled()))

    def saved_scale(self) -> float | None:
        return self._loaded_scale if self.loads else self._rates.saved()

    def scale_rates(self, scale: float) -> None:
        self._rates.set(scale)

    def close(self) -> None:
        self._rates.close()
        for hook in self._hooks:
            hook.remove()

    def _after_step(self) -> None:
        self._has_stepped = True
        self._rates.after_step()

    def _after_loading(self) -> None:
        self.loads, self._loaded_scale = self.loads + 1, self._rates.saved()
        self._rates.after_loading()

    def _tree(self) -> dict[str, Any]:
        optimizers = [
            {
                "groups": [_without(group, "params") for group in optimizer.param_groups],
                "state": [dict(optimizer.state.get(weight, {})) for weight in _trained(optimizer)],
            }
            for optimizer in self.optimizers
        ]
        others = [part.state_dict() for part in self._others()]
        tensors = {"weights": self._weights(), "buffers": self._buffers()}
        return {**tensors, "optimizers": optimizers, "others": others}

    def _restore_optimizer(self, optimizer: Any, saved: Any, file: BinaryIO) -> None:
        # With no schedule to go back in, the rate is the code's own business.
        kept = ("params",) if self.schedulers else ("params", "lr", KEY)
        for group, values in zip(optimizer.param_groups, saved["groups"], strict=True):
            restored = _copies.restore(_without(values, *kept), group, file)
            if KEY not in kept:
                group.pop(KEY, None)
            group.update(restored)
        for weight, values in zip(_trained(optimizer), saved["state"], strict=True):
            if state := _copies.restore(values, optimizer.state.pop(weight, None), file):
                optimizer.state[weight] = state

    def _others(self) -> list[Any]:
        has_scaler = self.scaler is not None and self.scaler.is_enabled()
        return [*self.schedulers, *([self.scaler] if has_scaler else [])]

    def _all_weights(self) -> dict[str, Any]:
        """With any that only an optimizer knows, such as a loss's temperature."""
        weights = [weight for model in self.models for weight in model.parameters()]
        weights += [weight for optimizer in self.optimizers for weight in _trained(optimizer)]
        return {f"weight {id(weight)}": weight for weight in weights}

    def _weights(self) -> dict[str, Any]:
        weights = {
            n: w for n, w in self._all_weights().items() if not torch.nn.parameter.is_lazy(w)
        }
        trained = {
            name: weight
            for name, weight in weights.items()
            if weight.requires_grad or any(weight in each.state for each in self.optimizers)
        }
        size, whole = (sum(w.numel() for w in each.values()) for each in (trained, weights))
        return trained if whole - size > _FROZEN_BASE * size else weights

    def _buffers(self) -> dict[str, Any]:
        return {
            f"{index}.{name}": buffer
            for index, model in enumerate(self.models)
            for name, buffer in model.named_buffers()
            if not torch.nn.parameter.is_lazy(buffer)
        }


def _peaks(tensors: dict[str, Any]) -> dict[str, float]:
    """A NaN wins any maximum, which needs no copy. This waits once for each device."""
    by_device: dict[Any, dict[str, Any]] = {}
    for name, tensor in tensors.items():
        if _is_plain_float(tensor):
            by_device.setdefault(tensor.device, {})[name] = tensor.detach().max()
    return {
        name: peak
        for peaks in by_device.values()
        for name, peak in zip(peaks, torch.stack([*peaks.values()]).tolist(), strict=True)
    }


def _is_plain_float(tensor: Any) -> bool:
    kinds = torch.float16, torch.bfloat16, torch.float32, torch.float64
    is_dense = type(tensor.data) is torch.Tensor and tensor.layout == torch.strided
    return bool(is_dense and tensor.dtype in kinds and tensor.numel() and not tensor.is_meta)


def _inner(part: Any, name: str) -> Any:
    """Accelerate, Lightning and Fabric wrap an optimizer or a scheduler."""
    packages = "accelerate", "lightning", "lightning_fabric", "pytorch_lightning"
    while hasattr(part, name) and any(
        kind.__module__.partition(".")[0] in packages for kind in type(part).__mro__
    ):
        part = getattr(part, name)
    return part


def _sharding(parts: Iterable[Any]) -> str | None:
    names = (kind.__name__ for each in {type(part) for part in parts} for kind in each.__mro__)
    return max((_SHARDED[name] for name in names if name in _SHARDED), default=None)


def _trained(optimizer: Any) -> list[Any]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]


def _without(group: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in group.items() if key not in keys}


def _weakly(method: Callable[[], None]) -> Callable[..., None]:
    """A hook that kept us alive would put the optimizer in a cycle, and hold its GPU memory."""
    reference = weakref.WeakMethod(method)

    def hook(*_: object) -> None:
        if (alive := reference()) is not None:
            alive()

    return hook
