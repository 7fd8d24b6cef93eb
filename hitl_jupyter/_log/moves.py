"""Follows a writer that has had to move to the spare folder, so that all agree on where it is."""

import os
from pathlib import Path

from .._util import files
from . import layout
from .layout import RunFolder


def note(writer: str, old: RunFolder, new: RunFolder) -> None:
    """Record the move durably. From now on the writer's claims are made in the new folder."""
    files.create_once(_path(writer), {"folders": [str(old.path.absolute()), str(new.path)]})


def has_moved(writer: str) -> bool:
    return writer.isalnum() and files.exists(_path(writer))  # an id may be damaged


def folders(run: RunFolder, name: str) -> list[RunFolder]:
    """The folders that a writer has used, the current one last. `run` is either of them.

    `name` is the writer's, or the id of one of its questions.
    """
    writer = layout.writer_of(name)
    moved = files.read(_path(writer)) if has_moved(writer) else None
    paths = moved["folders"] if moved else ()
    # A copy of the log, or another project's writer of the same name, has not moved.
    if not paths or os.path.realpath(run.path) not in map(os.path.realpath, paths):
        return [run]
    return [RunFolder(Path(path)) for path in paths]


def posting(run: RunFolder, question_id: str) -> Path:
    """The question's newest posting. A move may not have managed to post it again."""
    *older, path = (folder.posting(question_id) for folder in folders(run, question_id))
    return older[0] if older and not path.exists() else path


def _path(writer: str) -> Path:
    return layout.within(layout.user_folder(), "moves", writer)
