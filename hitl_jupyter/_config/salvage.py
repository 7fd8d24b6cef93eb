"""What can be told of the guard's settings when the settings as a whole do not load."""

import contextlib
import os
import re
from pathlib import Path

from .._core.text import decode
from . import places


def autoguard(base: Path) -> str:
    """The strictest mode that any source seems to ask for."""
    wishes = [os.environ.get("HITL_AUTOGUARD", "").strip()]
    project = places.find_project_config(base)
    for path in filter(None, [places.find_user_config(), project and project[0]]):
        with contextlib.suppress(OSError):
            pattern = r"""(?m)^[^#\n]*\bautoguard["']?\s*[:=：]\s*["'“‘]?(\w+)"""
            wishes += re.findall(pattern, decode(path.read_bytes()))
    modes = {wish.lower() for wish in wishes} - {"", "off", "false", "no", "0"}
    return "off" if not modes else "warn" if modes == {"warn"} else "on"
