"""Exactly one answer wins: whoever first creates a question's claim has decided it.

If its writer has moved, the claim in the new folder is the one that counts, and one in the old
folder is carried over. A claimant looks for a move after claiming, and a writer looks for a claim
after moving, so at least one of them sees the other.
"""

import contextlib
import time

from .._core.model import Json, Resolution
from .._util import files
from . import codec, moves
from .layout import RunFolder, writer_of

_WITHDRAWN = "The log could not be written, so the question was withdrawn."


def make(run: RunFolder, question_id: str, decision: Resolution) -> Resolution:
    """The winner, once it is on disk: `decision` itself if this call won."""
    folders = moves.folders(run, question_id)
    if len(folders) > 1:
        return _make(folders[-1], question_id, _read(folders[0], question_id) or decision)
    winner = _make(run, question_id, decision)
    folders = moves.folders(run, question_id)
    return winner if len(folders) == 1 else _make(folders[-1], question_id, winner)


def read(run: RunFolder, question_id: str) -> Resolution | None:
    folders = moves.folders(run, question_id)
    return next(filter(None, (_read(each, question_id) for each in reversed(folders))), None)


def final(run: RunFolder, question_id: str) -> Resolution | None:
    """The winning claim, once it is durably in `run`, which is the owner's current folder."""
    if not (files.exists(run.claim(question_id)) or moves.has_moved(writer_of(question_id))):
        return None
    if winner := _read(run, question_id):
        files.sync_folder(run.claims)  # the process that made the claim may not have yet
        return winner
    earlier = read(run, question_id)
    return earlier and _make(run, question_id, earlier)


def withdraw(run: RunFolder, question_id: str) -> Resolution | None:
    """Refuse further answers. The posting is linked as the claim, which works on a full disk.

    Returns the decision of anyone who came first.
    """
    with contextlib.suppress(OSError):
        files.make_folder(run.claims)
        files.link_once(moves.posting(run, question_id), run.claim(question_id))
    winner = _read(run, question_id)
    return None if winner is None or winner.reasoning is _WITHDRAWN else winner


def content(question_id: str, decision: Resolution) -> dict[str, Json]:
    return {"v": codec.VERSION, "id": question_id, **codec.dump_result(decision)}


def _make(run: RunFolder, question_id: str, decision: Resolution) -> Resolution:
    if files.create_once(run.claim(question_id), content(question_id, decision)):
        return decision
    # Without hard links, the winner may not have filled it in yet.
    for _ in range(50):
        if winner := _read(run, question_id):
            return winner
        time.sleep(0.01)
    raise OSError(f"{run.claim(question_id)} is damaged")


def _read(run: RunFolder, question_id: str) -> Resolution | None:
    path = run.claim(question_id)
    if (data := files.read(path)) is None:
        return None
    try:
        if "owner" in data:  # it is a posting, put there by `withdraw`
            return Resolution("cancelled", path.stat().st_ctime, reasoning=_WITHDRAWN)
        return codec.load_decision(data)
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return None
