"""A training configuration with nested, None and list fields."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Optim:
    name: Literal["adamw", "sgd"] = "adamw"
    lr: float = 1e-4


@dataclass
class Config:
    optim: Optim = field(default_factory=Optim)
    warmup: int | None = None
    layers: list[int] = field(default_factory=lambda: [64, 64])
    amp: bool = True
    loss: Any = abs


EDITED = Config(Optim("sgd", 3e-4), 100, [32, 16, 8], False)
