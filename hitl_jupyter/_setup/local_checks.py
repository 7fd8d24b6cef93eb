"""The checks that need no network."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata

from .._config import Settings
from .._config.settings import SPECS
from .._log import layout
from .._wiring import Runtime
from .check import Check

_OLDEST_KERNEL = (6, 17)


def kernel(runtime: Runtime) -> Check:
    install = f"Run: {sys.executable} -m pip install --upgrade ipykernel"
    try:
        version = metadata.version("ipykernel")
    except metadata.PackageNotFoundError:
        detail = "ipykernel is not installed, so this Python can ask only from scripts"
        return Check("kernel", "warn", detail, install)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_KERNEL:
        return Check("kernel", "fail", f"ipykernel {version} is older than 6.17", install)
    found = f"ipykernel {version}, Python {sys.version.split()[0]}"
    if getattr(runtime.shell, "kernel", None) is None:
        return Check("kernel", "ok", f"{found}. To check a running kernel: %hitl doctor")
    if runtime.front.is_headless():
        return Check("kernel", "ok", f"{found}; headless, so questions go to the phone at once")
    if problem := getattr(runtime.front.channel(), "trouble", None):
        return Check("kernel", "fail", problem, f"{install}, and restart the kernel")
    return Check("kernel", "ok", f"{found}; it can take a click while a cell runs")


def settings_in_force(settings: Settings) -> Iterator[Check]:
    for name, spec in SPECS.items():
        if source := settings.sources.get(name):
            value = getattr(settings, name)
            shown = ", ".join(map(str, value)) if isinstance(value, tuple) else value
            shown = "is set" if spec.trust == "secret" else f"= {shown}"
            yield Check("settings", "ok", f"{name} {shown}, from {source}")
    rest = "all others have" if settings.sources else "all have"
    yield Check("settings", "ok", f"{rest} their built-in defaults")


def log_folder(settings: Settings) -> Check:
    folder = settings.run_dir
    try:
        # The nearest part that exists, since a check should leave nothing behind.
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        spare = layout.spare_for(folder)
        detail = f"{folder} cannot be written ({error.strerror}), so the log would go to {spare}"
        return Check("log folder", "fail", detail, "Set HITL_RUN_DIR to a folder that can be")
    return Check("log folder", "ok", f"{folder} can be written")
