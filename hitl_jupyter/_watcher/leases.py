"""For the loss of a whole host: its watcher renews a lease on each run, and a relay reads them."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .._core.model import Json, Notice
from .._core.runs import Ending
from .._log import lease
from .._runs import cards, folders, incidents
from .._runs.record import Process
from .._runs.registry import Member, log_of
from .._runs.words import say
from .._transports.relay.spool import Spool
from .._util import files, records

_KEPT = 2 * 86400


@dataclass(frozen=True)
class Lease:
    process: Process
    watcher: dict[str, Json]


@dataclass(frozen=True)
class _Lost:
    renewed: float  # when its lease last was
    card: str | None  # the key


def renew(member: Member) -> None:
    """By the watcher, since a run that holds the GIL could not. Never makes a log's folder."""
    root = Path(member.process.log).parent
    path = Spool(root).leases / member.process.writer
    if not (member.is_active and member.process.wants_alarms and member.process.kind != "worker"):
        files.remove(path)
    elif (root / ".writers").is_dir():
        with contextlib.suppress(OSError):
            # A `Lease`, but as plain data, since this is most of an idle watcher's work.
            held = {"process": files.read(member.folder.record), "watcher": folders.own_process()}
            files.write_json(path, held, sync=False)


def tell_of_lost(spool: Spool, send: Callable[[Notice], None]) -> None:
    for name in files.names(spool.leases):
        path, note = spool.leases / name, spool.leases / f".{name}.lost"
        if (held := records.read(path, Lease)) is None:
            continue
        # This host may see the shared folder under another path.
        process = replace(held.process, log=str(spool.root / Path(held.process.log).name))
        lost, renewed = records.read(note, _Lost), path.stat().st_mtime
        if lost is None and not any(lease.is_held(o, path) for o in (process.owner, held.watcher)):
            records.write(note, _Lost(renewed, _tell(process, spool.root, renewed, send)))
        elif lost is not None and renewed > lost.renewed:  # it was only an outage
            incidents.withdraw_ending(process, spool.root)
            if lost.card:
                text = say(process.language, "heard_again", name=process.origin.title)
                send(cards.about(process, lost.card, "running", text))
            files.remove(note)
    files.prune(spool.leases, _KEPT)


def _tell(process: Process, root: Path, at: float, send: Callable[[Notice], None]) -> str | None:
    ending = Ending("died", at, "lost", "", "", process.cell, process.began, process.progress)
    if not incidents.claim_ending(process, root, ending, lasts=_KEPT):
        return None
    details = cards.output_block(process.output, process.language) or cards.cell_block(process)
    send(
        card := replace(
            cards.ending(process, process.origin.title, ending, details), at=time.time()
        )
    )
    with contextlib.suppress(OSError):
        log_of(process).append_start(process.start)
        log_of(process).append(ending, details)
    return card.key
