"""Finds runs by the bytes of their journals, which is far quicker than parsing them."""

import contextlib
import re
from collections.abc import Collection, Iterator

from .._util import files
from .layout import RunFolder

_WRITER = re.compile(rb'"id": ?"(\w+)-\d')


def mentions(run: RunFolder, texts: Collection[bytes]) -> bool:
    """A journal that cannot be read counts, so that the reader warns of it."""
    try:
        return any(text in content for content in _contents(run) for text in texts)
    except OSError:
        return True


def related(runs: list[RunFolder], name: str) -> list[RunFolder]:
    """Every folder that can bear on a run with this in its name or its id.

    Others than its own can hold its questions, their reviews, or a question that took one of its
    corrections. Each of those names the run or one of its writers.
    """
    found: set[RunFolder] = set()
    sought, wanted = set[bytes](), {_as_written(name)}
    while wanted:
        new = [run for run in runs if run not in found and mentions(run, wanted)]
        found.update(new)
        sought |= wanted
        names = {each for run in new for each in _names(run)}
        wanted = {each for each in names if not any(text in each for text in sought)}
    return [run for run in runs if run in found]


def _names(run: RunFolder) -> set[bytes]:
    names = {_folder_name(run)}
    with contextlib.suppress(OSError):
        names.update(name for content in _contents(run) for name in _WRITER.findall(content))
    return names


def _contents(run: RunFolder) -> Iterator[bytes]:
    yield _folder_name(run)
    for path in [*run.event_journals(), *run.journals()]:
        yield path.read_bytes()


def _folder_name(run: RunFolder) -> bytes:
    return _as_written(run.path.resolve().name)


def _as_written(text: str) -> bytes:
    return files.encode(text).strip()[1:-1]
