"""The request file, its history, and the locks beside them."""

import json
import os
import stat
import uuid
from dataclasses import dataclass
from pathlib import Path

import filelock

from ..._core.errors import UsageError
from ..._core.model import Json
from ..._core.text import decode
from ..._core.values import jsonable
from ..._log import files

REQUEST = Path("results", "needs_human.json")
LEDGER = Path("auto_research", "state", "hitl_decisions.yaml")
OURS = {"written_by": "hitl_jupyter"}
MAX_BYTES, MAX_DEPTH = 1_000_000, 20
# Whoever can write these files, or their folders, can decide. So the umask has no say in that.
_OWN, _OTHERS_READ = 0o600, 0o755


@dataclass(frozen=True)
class RequestFile:
    path: Path

    def read(self) -> bytes | None:
        """None if there is no request."""
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):  # a pipe would never end
                raise UsageError("It is not a regular file.")
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise UsageError(f"It cannot be read: {error.strerror}.") from None
        if len(content) > MAX_BYTES:
            raise UsageError("It is over the limit of 1 MB.")
        return content

    def version(self) -> object:
        """Changes when the file is written again. None if there is none."""
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def lock(self, purpose: str) -> filelock.BaseFileLock:
        return lock_beside(self.path, purpose)

    def retire(self, version: object, entry: dict[str, Json]) -> None:
        """Move a request to the history, unless a newer one has taken its place."""
        history = self.path.with_name("needs_human_history.jsonl")
        history.touch(_OWN)
        files.append(history, files.encode(entry))
        if self.version() == version:
            self.path.unlink(missing_ok=True)


def is_ours(request: Json) -> bool:
    return isinstance(request, dict) and OURS.items() <= request.items()


def lock_beside(path: Path, purpose: str) -> filelock.BaseFileLock:
    _make_folder(path.parent)
    return filelock.FileLock(path.with_name(f".{path.name}.{purpose}.lock"), mode=_OWN)


def _make_folder(folder: Path) -> None:
    for each in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        each.mkdir(_OTHERS_READ, exist_ok=True)


def load(content: bytes) -> Json:
    text = decode(content)
    too_deep = UsageError(f"It is nested more than {MAX_DEPTH} levels deep.")
    if not text.strip():
        raise UsageError("It is empty, so it may be half written.")
    try:
        # Not strict: a model that quotes a log often leaves its line breaks as they are.
        data = json.loads(text, strict=False, object_pairs_hook=_once_each)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"It is not valid JSON at {place}: {_cause(error)}.") from None
    except UsageError:
        raise
    except ValueError:
        raise UsageError("It holds a number that is too long to read.") from None
    level = [data]
    for _ in range(MAX_DEPTH):
        inner = (x.values() if isinstance(x, dict) else x for x in level if _is_nest(x))
        level = [item for items in inner for item in items]
    if any(map(_is_nest, level)):
        raise too_deep
    return jsonable(data, MAX_DEPTH)


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "it ends early, so it may be half written"
    if rest.startswith("```"):
        return "remove the Markdown fence around it"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if before.endswith(",") and rest[0] in "]}":
        return "remove the comma before the closing bracket"
    return error.msg


def _is_nest(value: Json) -> bool:
    return isinstance(value, dict | list)


def _once_each(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise UsageError(f"It gives {name[:40]!r} twice, with different values.")
    return found


def write_whole(path: Path, text: str) -> None:
    """No reader sees part of it, and no crash leaves part of it."""
    path = path.resolve()
    _make_folder(path.parent)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary.touch(_OWN, exist_ok=False)
        with temporary.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            temporary.chmod(path.stat().st_mode & _OTHERS_READ)
        temporary.replace(path)
    finally:
        files.remove(temporary)
