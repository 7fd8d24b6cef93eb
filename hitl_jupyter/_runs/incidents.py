"""One incident is one card: whoever first leaves a file for it in the log's folder tells of it.

So the watchers of several nodes, and a relay, agree without knowing of each other.
"""

import itertools
from pathlib import Path

from .._core import life
from .._core.model import Json
from .._core.runs import Ending
from .._util import files
from .record import Process

_KEPT = 2 * 86400


def claim(process: Process, root: Path, what: str, since: float, at: float, lasts: float) -> bool:
    """False if another process of its run has told of `what` after `since`, and not long before.

    With no folder to agree in, each one tells.
    """
    files.prune(_folder(root), _KEPT)
    content: dict[str, Json] = {"by": process.writer, "at": at, "until": at + lasts}
    for number in itertools.count() if (root / ".writers").is_dir() else ():
        path = _folder(root) / f"{_stem(process, what)}.{number}"
        try:
            if not path.exists() and files.create_once(path, content):
                break
        except OSError:
            break
        earlier = files.read(path) or content
        if (earlier["by"], earlier["at"]) == (process.writer, at):  # ours, from before a restart
            break
        if earlier["at"] >= since and at <= earlier["until"]:
            return False
    return True


def claim_ending(process: Process, root: Path, ending: Ending, lasts: float = 0.0) -> bool:
    """An interrupt counts too, since it explains the failures that follow from it."""
    if ending.reason == "asked":
        return True
    lasts = lasts or life.incident_lasts(ending, among_ranks=process.rank is not None)
    return claim(process, root, "ended", process.began, ending.at, lasts)


def has_ended(process: Process, root: Path) -> bool:
    """Whether a bad end of another process of its run has been told since it began."""
    claims = map(files.read, _folder(root).glob(f"{_stem(process, 'ended')}.*"))
    return any(each and each["at"] >= process.began for each in claims)


def withdraw_ending(process: Process, root: Path) -> None:
    for path in _folder(root).glob(f"{_stem(process, 'ended')}.*"):
        files.remove(path)


def _folder(root: Path) -> Path:
    return root / ".writers" / "incidents"


def _stem(process: Process, what: str) -> str:
    return files.digest(f"{process.group} {what}")
