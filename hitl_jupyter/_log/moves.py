"""Follows a writer that has had to move to the spare folder, so that all agree on where it is."""

import os
from pathlib import Path

from . import files, layout
from .layout import RunFolder


def note(writer: str, old: RunFolder, new: RunFolder) -> None:
    """Durable, and for good: from now on the writer's claims are made in the new folder."""
    files.create_once(_path(writer), {"folders": [str(old.path.absolute()), str(new.path)]})


def present(run: RunFolder, question_id: str) -> RunFolder:
    return homes(run, layout.writer_of(question_id))[-1]


def has_moved(writer: str) -> bool:
    return writer.isalnum() and files.exists(_path(writer))  # a journal may hold any id


def homes(run: RunFolder, writer: str) -> list[RunFolder]:
    """The folders that a writer has used, the present one last. `run` is either of them."""
    moved = files.read(_path(writer)) if has_moved(writer) else None
    folders = moved["folders"] if moved else ()
    # A copy of the log, or another project's writer of the same name, has not moved.
    if not folders or os.path.realpath(run.path) not in map(os.path.realpath, folders):
        return [run]
    return [RunFolder(Path(folder)) for folder in folders]


def posting(run: RunFolder, question_id: str) -> Path:
    """Its newest posting. A move may not have managed to post it again."""
    *older, path = (home.posting(question_id) for home in homes(run, layout.writer_of(question_id)))
    return older[0] if older and not path.exists() else path


def _path(writer: str) -> Path:
    return layout.within(layout.user_folder(), "moves", writer)
