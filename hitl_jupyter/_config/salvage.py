"""Autoguard's mode while the settings do not load. When in doubt, it is on."""

import os
from pathlib import Path

from .._core.text import decode
from . import places


def autoguard(base: Path) -> str:
    """On if any settings file may mention autoguard, and otherwise as HITL_AUTOGUARD says."""
    project = places.find_project_config(base)
    paths = [places.find_user_config(), places.credentials(), project and project[0]]
    if any(_may_mention_autoguard(path) for path in paths if path):
        return "on"
    word = os.environ.get("HITL_AUTOGUARD", "").strip().lower()
    return "off" if word in ("", "off", "false", "no", "0") else "warn" if word == "warn" else "on"


def _may_mention_autoguard(path: Path) -> bool:
    try:
        return "autoguard" in decode(path.read_bytes()).lower()
    except OSError:
        return os.path.lexists(path)
