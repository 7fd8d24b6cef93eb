"""For a plain PyTorch loop."""

from ..._training.frameworks import needs

with needs("torch", "torch"):
    from ._loop import LossMonitor

__all__ = ["LossMonitor"]
