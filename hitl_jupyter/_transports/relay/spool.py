"""The files through which offline nodes and a relay talk. The questions are in the log."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..._core.model import Answer, Json, Notice
from ..._log import lease
from ..._util import files, records


@dataclass(frozen=True)
class Request:
    """From the asking process: where its question is logged, and what the log does not hold."""

    run: str
    armed: tuple[str | None, Answer] | None = None
    deadline: float | None = None
    last_call: bool = False  # the deadline has passed, so the chat must be read once more
    settled: bool = False  # or its process has ended
    not_before: float = 0.0  # until then, its card is left alone


@dataclass
class Report:
    """From the relay: how far a question has got."""

    tried: bool = False  # a card may have been sent
    deliveries: dict[str, str | None] = field(default_factory=dict)  # by channel: its error
    draining: float | None = None  # the deadline for which the last read has begun
    drained: float | None = None  # and the one for which it has ended


class Spool:
    def __init__(self, root: Path, folder: Path | None = None) -> None:
        """A watcher has one in its own folder."""
        self.root, folder = root, folder or root / ".writers" / "relay"
        self.requests = folder / "requests"  # a `Request` for each question, named by its id
        self.reports = folder / "reports"  # and a `Report` for each
        self.notices = folder / "notices"
        self.sending = folder / "sending"  # the notices that a relay has taken and not delivered
        self.leases = folder / "leases"  # one for each watched run, whatever its transport
        self._alive = folder / "alive"

    def put(self, notice: Notice) -> None:
        """Its key must be no other process's. Raises OSError."""
        path = self.notices / files.digest(notice.key)
        if notice.is_only_update and (unsent := records.read(path, Notice)):
            notice = replace(notice, is_only_update=unsent.is_only_update)  # there is no card yet
        records.write(path, notice)

    def is_empty(self) -> bool:
        return not (files.names(self.notices) or files.names(self.sending))

    def report(self, question_id: str) -> Report:
        return records.read(self.reports / question_id, Report) or Report()

    def mark_alive(self, people: tuple[str, ...] | None = None) -> None:
        """`people` are those whom the relay's chat knows, for a node that names approvers."""
        files.write_json(self._alive, lease.holder(os.getpid()) | {"people": people}, sync=False)

    def mark_gone(self) -> None:
        files.remove(self._alive)

    def relay(self) -> Json:
        """The relay's process, if one is alive."""
        owner = files.read(self._alive)
        return owner if owner and lease.is_held(owner, self._alive) else None
