"""Copies nested state to a file and back, one tensor at a time, so that no GPU memory is needed."""

import copy
import ctypes
from dataclasses import dataclass
from typing import Any, BinaryIO

import torch

from ..._training.protocols import Capture


@dataclass(frozen=True)
class _Slot:
    offset: int
    shape: Any
    dtype: Any
    device: Any

    def holds(self, tensor: Any) -> bool:
        return torch.is_tensor(tensor) and (tensor.shape, tensor.dtype) == (self.shape, self.dtype)


def capture(tree: Any) -> Capture:
    tensors: list[Any] = []
    size = 0

    def lay_out(item: Any) -> Any:
        nonlocal size
        if torch.is_tensor(item):
            if type(item.data) is not torch.Tensor or item.is_quantized or item.is_meta:
                raise TypeError(f"a {type(item).__name__} on {item.device} has no plain data")
            if item.layout != torch.strided:  # its bytes do not lie in one block
                return item.detach().clone()
            slot = _Slot(size, item.shape, item.dtype, item.device)
            tensors.append(item)
            size += item.numel() * item.element_size()
            return slot
        if type(item) is dict:
            return {key: lay_out(value) for key, value in item.items()}
        if type(item) in (list, tuple):
            return type(item)(map(lay_out, item))
        return _copied(item)

    def write(file: BinaryIO) -> None:
        for tensor in tensors:
            block = tensor.detach().cpu().resolve_conj().contiguous()
            file.write(_bytes_of(block))

    layout = lay_out(tree)
    return Capture(layout, size, write)


def restore(saved: Any, live: Any, file: BinaryIO) -> Any:
    """The saved state. A live tensor in the same place is filled and used, if it has the shape."""
    if isinstance(saved, _Slot):
        block = torch.empty(saved.shape, dtype=saved.dtype, device="cpu")
        file.seek(saved.offset)
        if file.readinto(view := _bytes_of(block)) != len(view):  # type: ignore[attr-defined]
            raise OSError("the snapshot's file is cut short")
        if not saved.holds(live):
            return block.to(saved.device)
        # An expanded tensor, such as a buffer of positions, cannot be written to.
        if not (0 in live.stride() and torch.equal(live.cpu(), block)):
            live.detach().copy_(block)
        return live
    if type(saved) is dict:
        known = live if isinstance(live, dict) else {}
        return {key: restore(value, known.get(key), file) for key, value in saved.items()}
    if type(saved) in (list, tuple):
        is_alike = isinstance(live, list | tuple) and len(live) == len(saved)
        pairs = zip(saved, live if is_alike else [None] * len(saved), strict=True)
        return type(saved)(restore(each, there, file) for each, there in pairs)
    return _copied(saved)


def _copied(item: Any) -> Any:
    # A scheduler's state may name a method or its optimizer, whose copy would hold every weight.
    is_shared = callable(item) or isinstance(item, torch.optim.Optimizer)
    return item if is_shared or hasattr(item, "optimizer") else copy.deepcopy(item)


def _bytes_of(block: Any) -> Any:
    """Without NumPy, which may be absent and lacks bfloat16. The caller keeps `block` alive."""
    size = block.numel() * block.element_size()
    return (ctypes.c_char * size).from_address(block.data_ptr()) if size else bytearray()
