"""For training loops. Importing this imports no framework: each has a module of its own."""

from .._core.spikes import SpikeDetector

__all__ = ["SpikeDetector"]
