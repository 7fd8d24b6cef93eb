"""Where things are in a log folder, and how a question's id leads to them.

An id is its writer's name and a serial number. A writer is one process, and reserves its name in
the folder, so no id is used twice there. While a question is open it has a posting: a file that
describes it, and names the process that waits for it.
"""

import functools
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from .._util import files

ID = re.compile(r"[a-z0-9]{5}-\d+")

# Only the journals are safe to commit.
GITIGNORE = "*\n!*/\n!.gitignore\n!*.jsonl\n"
EVENTS = ".run.jsonl"  # ends the name of a journal that holds no questions


@functools.lru_cache(maxsize=64)
def within(folder: Path, *names: str) -> Path:
    """A cached join. Building paths would otherwise be most of the cost of polling for answers."""
    return folder.joinpath(*names)


def writer_of(question_id: str) -> str:
    return question_id.partition("-")[0]


def user_folder() -> Path:
    """The user's own state, outside any project: the index of writers, and spare logs."""
    return _user_folder(os.environ.get("XDG_STATE_HOME"), os.environ.get("HOME"))


@functools.lru_cache(maxsize=1)
def _user_folder(state: str | None, home: str | None) -> Path:
    return Path(state or Path.home() / ".local" / "state") / "hitl"


def spare_for(root: Path) -> Path:
    digest = zlib.crc32(os.fsencode(root.absolute()))
    return user_folder() / "logs" / f"{root.absolute().parent.name}-{digest:08x}"


def reservation(root: Path, writer: str) -> Path:
    return root / ".writers" / writer


def memories(root: Path) -> Path:
    return root / ".writers" / "keys"


def is_writer(root: Path, name: str) -> bool:
    return files.exists(reservation(root, name)) or files.exists(index_entry(name))


def index_entry(writer: str) -> Path:
    return user_folder() / "writers" / writer


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def inbox(self) -> Path:
        return self.path / "feedback_inbox.md"

    @property
    def open_questions(self) -> Path:
        return self.path / "open"

    @property
    def claims(self) -> Path:
        return within(self.path, "claims")

    @property
    def cache(self) -> Path:
        return self.path / ".cache"

    def journal(self, writer: str) -> Path:
        return within(self.path, f"{writer}.jsonl")

    def private_journal(self, writer: str) -> Path:
        return self.path / f"{writer}.private"

    def journals(self) -> list[Path]:
        """The private ones first, where they are this user's."""
        paths = [self.path / name for name in files.names(self.path)]
        own = [p for p in paths if p.suffix == ".private" and os.access(p, os.R_OK)]
        return own + [p for p in paths if p.suffix == ".jsonl" and not p.name.endswith(EVENTS)]

    def event_journals(self) -> list[Path]:
        return [self.path / name for name in files.names(self.path) if name.endswith(EVENTS)]

    def events(self, writer: str) -> Path:
        return self.path / f"{writer}{EVENTS}"

    def curves(self, writer: str) -> Path:
        return self.path / "context" / f"{writer}.curves"

    def posting(self, question_id: str) -> Path:
        return within(self.path, "open", f"{question_id}.json")

    def claim(self, question_id: str) -> Path:
        return within(self.path, "claims", f"{question_id}.json")

    def context(self, question_id: str) -> Path:
        return self.path / "context" / f"{question_id}.json"

    def cells(self, writer: str) -> Path:
        return self.path / "context" / f"{writer}.cells"

    def mailbox(self, writer: str) -> Path:
        return within(self.path, "mail", writer)


def runs(root: Path) -> list[RunFolder]:
    """The runs in a log folder. A run's own folder stands for itself."""
    if RunFolder(root).open_questions.is_dir() and not (root / ".writers").is_dir():
        return [RunFolder(root)]
    return [RunFolder(root), *(RunFolder(root / name) for name in files.names(root))]


def locate(question_id: str, root: Path | None, *, copies: bool = True) -> RunFolder | None:
    """The run that asked a question: in this log folder, else in any of this user's."""
    if not ID.fullmatch(question_id):
        return None
    writer = writer_of(question_id)
    if root is not None and (reserved := files.read(reservation(root, writer))):
        return RunFolder(root / reserved["run"])
    if indexed := files.read(index_entry(writer)):
        return RunFolder(Path(indexed["folder"]))
    # A clone has the journals alone, and cannot tell whether their run is still going.
    found = (run for run in runs(root) if run.journal(writer).exists()) if root and copies else ()
    return next(iter(found), None)
