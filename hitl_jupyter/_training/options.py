"""The arguments that `LossMonitor` and the callbacks share, checked."""

import numbers
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .._core.errors import UsageError
from .._core.times import seconds

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}


@dataclass(frozen=True)
class Options:
    timeout: float
    memory: int
    snapshot_every: int | None
    snapshot_dir: Path | None

    @classmethod
    def read(cls, timeout: object, memory: object, every: object, folder: object) -> "Options":
        if not isinstance(folder, str | os.PathLike | None):
            raise UsageError(f"snapshot_dir must be a folder's path, not {folder!r:.60}.")
        place = None if folder is None else Path(folder).expanduser().absolute()
        return cls(seconds(timeout), _bytes(memory), count("snapshot_every", every), place)


def count(name: str, value: object, least: int = 1) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise UsageError(f"{name} must be a whole number from {least} up, not {value!r:.60}.")
    return int(value)


def _bytes(value: object) -> int:
    if found := re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower()):
        unit = 1024 ** list(_UNITS).index(found[2]) if found[3] else _UNITS[found[2] or ""]
        return int(float(found[1]) * unit)
    raise UsageError(f"memory {value!r:.60} is not a size. Write bytes, or '500MB' or '8GB'.")
