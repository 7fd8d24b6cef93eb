"""Where code is, as a short traceback: from its live frames, or from faulthandler's dump."""

import gc
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from types import FrameType
from typing import NamedTuple

from .._core.text import clip

_SHOWN = 10
_DUMPED = re.compile(r'File "(.*)", line (\d+) in (.*)')
_CELL_FILE = re.compile(r"ipykernel_\d+[/\\]|<ipython-input")
_OURS = f"{PurePath(__file__).parents[1]}{os.sep}"
_RUNNERS = {*sys.stdlib_module_names, "ipykernel"}


class Place(NamedTuple):
    file: str
    line: int
    function: str
    code: str


def places(frames: Iterable[tuple[FrameType, int | None]]) -> list[Place]:
    """Outermost first."""
    found = []
    for frame, number in frames:
        file, line = frame.f_code.co_filename, number or 0
        found.append(Place(file, line, frame.f_code.co_name, linecache.getline(file, line)))
    return found


def of_thread(ident: int | None) -> list[tuple[FrameType, int]]:
    # There, a collection inside this call can deadlock the interpreter (python/cpython#106883).
    pauses_collection = (3, 11) <= sys.version_info < (3, 11, 9) and gc.isenabled()
    if pauses_collection:
        gc.disable()
    try:
        frame = sys._current_frames().get(ident or 0)
    finally:
        if pauses_collection:
            gc.enable()
    return list(traceback.walk_stack(frame))[::-1] if frame else []


def is_at_work(ident: int | None) -> bool:
    """False for a thread that has ended, or that idles in a pool."""
    names = (str(frame.f_globals.get("__name__")) for frame, _ in of_thread(ident))
    return any(name.partition(".")[0] not in _RUNNERS for name in names)


def in_dump(dump: str, cell: str) -> list[Place]:
    """The thread that crashed, or else the main one, which is listed last."""
    threads = [part for part in dump.split("\n\n") if _DUMPED.search(part)]
    crashed = [part for part in threads if "Fatal" in dump and part.startswith("Current thread")]
    rows = _DUMPED.findall((crashed or threads or [""])[-1])[::-1]
    # A cell has no file, so only the running one's code is known.
    tops = [file for file, _, name in rows if _CELL_FILE.search(file) and name.startswith("<")]
    lines, found = dict(enumerate(cell.splitlines(), 1)), []
    for escaped, number, name in rows:
        file = escaped.encode().decode("unicode_escape") if "\\u" in escaped else escaped
        linecache.checkcache(file)
        in_cell = escaped in tops[:1]
        code = lines.get(int(number), "") if in_cell else linecache.getline(file, int(number))
        found.append(Place(file, int(number), name, code))
    return found


def users_own(stack: Sequence[Place]) -> Sequence[Place]:
    """Without our frames, or those of whatever runs the script or the cell."""
    stack = [place for place in stack if not _is_machinery(place)]
    cells = [index for index, place in enumerate(stack) if _CELL_FILE.search(place.file)]
    tops = [index for index, place in enumerate(stack) if place.function == "<module>"]
    inner = [index for index, place in enumerate(stack) if "threading.py" not in place.file]
    return stack[(cells or tops or inner or [0])[0] :]


def _is_machinery(place: Place) -> bool:
    is_magic = f"{os.sep}IPython{os.sep}" in place.file or ".run_cell_magic(" in place.code
    return is_magic or place.file.startswith(_OURS)


def as_text(stack: Sequence[Place]) -> str:
    shown = list(map(_described, users_own(stack)))
    return "\n".join(shown if len(shown) <= _SHOWN else [*shown[:4], "…", *shown[5 - _SHOWN :]])


def _described(place: Place) -> str:
    file = "cell" if _CELL_FILE.search(place.file) else PurePath(place.file).name
    within = "" if place.function.startswith("<") else f", in {place.function}"
    return f"{file}, line {place.line}{within}\n    {clip(place.code.strip(), 160)}".rstrip()
