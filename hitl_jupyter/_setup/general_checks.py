"""The checks of `hitl doctor` that are not a transport's own."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from importlib import metadata

from .._agents import arena
from .._agents.arena.models import NoReply
from .._asking.environment import Environment
from .._asking.front import Front
from .._config import Settings
from .._log import layout
from .._runs.watch import Watch
from .._transports.check import Check

_OLDEST_KERNEL = (6, 17)
_PROMPT = "This is a test of the connection. Reply with the one word: OK"
_TIMEOUT = 60.0
_FIX = "Check that member in the arena's settings. A command's paths must be absolute"


def kernel(env: Environment, front: Front) -> Check:
    install = f"Run: {sys.executable} -m pip install --upgrade ipykernel"
    try:
        version = metadata.version("ipykernel")
    except metadata.PackageNotFoundError:
        detail = "ipykernel is not installed, so this Python can ask only from scripts"
        return Check("kernel", "warn", detail, install)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_KERNEL:
        return Check("kernel", "fail", f"ipykernel {version} is older than 6.17", install)
    found = f"ipykernel {version}, Python {sys.version.split()[0]}"
    if not env.in_kernel:
        return Check("kernel", "ok", f"{found}. To check a running kernel: %hitl doctor")
    if front.is_headless():
        return Check("kernel", "ok", f"{found}; headless, so questions go to the phone at once")
    if problem := getattr(front.channel(), "trouble", None):
        return Check("kernel", "fail", problem, f"{install}, and restart the kernel")
    return Check("kernel", "ok", f"{found}; it can take a click while a cell runs")


def settings_in_force(settings: Settings) -> Iterator[Check]:
    for name in settings.table.specs:
        if source := settings.sources.get(name):
            value = getattr(settings, name)
            shown = ", ".join(map(str, value)) if isinstance(value, tuple) else value
            shown = "is set" if value in settings.secrets else f"= {shown}"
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


def watching(watch: Watch) -> Check:
    is_watched, how = watch.describe()
    is_broken = watch.registration is not None and not is_watched
    return (
        Check("watched", "fail", how, "Mend that cause")
        if is_broken
        else Check("watched", "ok", how)
    )


def arena_members(settings: Settings, *, send: bool) -> Iterator[Check]:
    """Tries each member now, and not first on the night that it is needed."""
    warnings: list[str] = []
    models = arena.models_of(settings, warnings.append)
    yield from (Check("arena", "fail", text.rstrip("."), "Set both") for text in warnings)
    for model in models if send else ():
        try:
            model.ask(_PROMPT, _TIMEOUT, threading.Event())
        except NoReply as why:
            yield Check("arena", "fail", f"{model.member.name}: {why}", _FIX)
        else:
            yield Check("arena", "ok", f"{model.member.name} replies")
