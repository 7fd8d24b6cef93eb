"""The request file, its history, and the locks beside them."""

import json
import stat
from dataclasses import dataclass
from pathlib import Path

import filelock

from ..._core.errors import UsageError
from ..._core.model import Json
from ..._core.text import decode
from ..._core.values import jsonable
from ..._util import files

REQUEST = Path("results", "needs_human.json")
LEDGER = Path("auto_research", "state", "hitl_decisions.yaml")
OURS = {"written_by": "hitl_jupyter"}
MAX_BYTES, MAX_DEPTH = 1_000_000, 20
# Whoever can write these files or their folders can decide, so only the owner may, under any umask.
_OWN, _OTHERS_READ = 0o600, 0o755


@dataclass(frozen=True)
class RequestFile:
    path: Path

    def read(self) -> bytes | None:
        """None if there is no request."""
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):  # reading a pipe could block for ever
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
    files.make_folder(path.parent, _OTHERS_READ)
    return filelock.FileLock(path.with_name(f".{path.name}.{purpose}.lock"), mode=_OWN)


def load(content: bytes) -> Json:
    text = decode(content)
    too_deep = UsageError(f"It is nested more than {MAX_DEPTH} levels deep.")
    if not text.strip():
        raise UsageError("It is empty, so it may be half written.")
    try:
        # Not strict: a model that quotes a log often leaves its line breaks as they are.
        data = json.loads(text, strict=False, object_pairs_hook=_refuse_conflicts)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"It is not valid JSON at {place}: {_cause(error)}.") from None
    except UsageError:
        raise
    except ValueError:
        raise UsageError("It holds a number that is too long to read.") from None
    if _is_deeper(data, MAX_DEPTH):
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


def _is_deeper(value: Json, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in inner)


def _refuse_conflicts(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise UsageError(f"It gives {name[:40]!r} twice, with different values.")
    return found


def write_whole(path: Path, text: str) -> None:
    path = path.resolve()
    files.make_folder(path.parent, _OTHERS_READ)
    files.write(path, text.encode(), keep_mode=_OTHERS_READ)
