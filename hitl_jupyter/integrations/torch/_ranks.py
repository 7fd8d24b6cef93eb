"""The ranks of torch's default process group."""

import itertools
import time
from collections.abc import Sequence
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from ..._core.errors import UsageError
from ..._core.times import span
from ..._training.protocols import Ranks

T = TypeVar("T")
PATIENCE = 120.0  # seconds for every rank to make its monitor
_meetings = itertools.count()


class _Group(Ranks):
    def __init__(self, device: Any) -> None:
        self.number, self.count = dist.get_rank(), dist.get_world_size()
        backend = str(dist.get_backend())
        if "gloo" in backend:
            device = torch.device("cpu")
        elif "nccl" in backend and device.type != "cuda":  # as with weights that are offloaded
            device = torch.device("cuda", torch.cuda.current_device())
        self._device = device

    def total(self, values: Sequence[float]) -> Sequence[float]:
        shared = torch.tensor(values, dtype=torch.float64, device=self._device)
        dist.all_reduce(shared)
        return list(shared.tolist())

    def gather(self, value: T) -> list[T]:
        values = [value] * self.count
        if self._device.type == "cuda":
            # NCCL sends objects from the current device, which the code need not have set.
            with torch.cuda.device(self._device):
                dist.all_gather_object(values, value)
        else:
            dist.all_gather_object(values, value)
        return values


def current(device: Any) -> Ranks:
    is_one_of_several = dist.is_available() and dist.is_initialized() and dist.get_world_size() > 1
    return _Group(device) if is_one_of_several else Ranks()


def meet(ranks: Ranks) -> None:
    """Through the store, since a collective that only some ranks call would hang or corrupt."""
    if ranks.count == 1:
        return
    store, key = dist.distributed_c10d._get_default_store(), f"hitl/monitor/{next(_meetings)}"
    arrived, end = store.add(key, 1), time.monotonic() + PATIENCE
    while arrived < ranks.count:
        if time.monotonic() > end:
            raise UsageError(
                f"Only {arrived} of {ranks.count} ranks made a LossMonitor within "
                f"{span(PATIENCE)}. Make one on every rank, and call its step() on every rank."
            )
        time.sleep(0.02)
        arrived = store.add(key, 0)
