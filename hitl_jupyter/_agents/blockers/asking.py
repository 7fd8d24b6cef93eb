"""Puts a blocker to a person, and files what they decide."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ... import _wiring
from ..._api import notify, start
from ..._core.model import Json
from ..._log.reader import Entry
from ..._option import Option
from ..._pending import Pending
from ..._request import UNSET, Request
from . import records, view
from .ledger import Ledger, Record
from .records import BlockerDecision
from .request import Blocker


@dataclass(frozen=True)
class Settled:
    decision: BlockerDecision
    record: Record
    is_new: bool


def question_for(
    blocker: Blocker,
    timeout: object,
    *,
    values: Sequence[Any] | None = None,
    key: str | None = None,
    on_block: Callable[[], object] | None = None,
) -> Request:
    values = values or [way.value for way in blocker.ways]
    options = [
        Option(v, w.title, consequence=w.consequence, risk=w.risk, reversible=w.reversible)
        for v, w in zip(values, blocker.ways, strict=True)
    ]
    strict = blocker.is_final or _wiring.current().settings().fallbacks["normal"] == "block"
    return Request(
        blocker.summary,
        options or None,
        UNSET if blocker.default is None else options[blocker.default],
        key=key,
        timeout=timeout,
        fallback="block" if strict else "provisional",  # named, so that it is never the arena
        risk=blocker.danger.risk,
        severity="normal",  # a critical risk would shorten the wait
        other=True,
        on_block=on_block,
    )


def tell(blocker: Blocker, context: object = None) -> None:
    notify(f"[{blocker.urgency}] {blocker.summary}", context=_context(blocker, context))


def standing_deferral(blocker: Blocker, ledger: Ledger, again: bool) -> Settled | None:
    """The decision that put this blocker off, unless it has been overturned.

    It raises for a broken ledger, so that nobody is asked for an answer that cannot be filed.
    """
    records.take_in_reviews(ledger)
    record = ledger.find(blocker.stage, blocker.summary)
    if again or record is None or not records.is_deferred(record):
        return None
    _wiring.current().warn(
        f"{blocker.summary!r} was deferred, so it is not asked again and its work stays blocked. "
        f"To reopen it, overturn that decision or delete its record in {ledger.path}."
    )
    return Settled(records.recall(blocker, record, ledger), record, is_new=False)


def ask(
    blocker: Blocker,
    request: Request,
    ledger: Ledger,
    context: object = None,
    mind: Callable[[Pending], None] | None = None,
) -> Settled:
    """`mind` runs on a thread of its own while the question is open."""
    pending = start(request, _context(blocker, context))
    if mind is not None:
        threading.Thread(target=mind, args=[pending], name="hitl-request", daemon=True).start()
    pending.result()
    entry = Entry(pending._state, pending._asking.folder)
    record = records.record_of(blocker, entry, ledger)
    return Settled(BlockerDecision(entry, record), record, is_new=True)


def history_entry(blocker: Blocker, data: Json, settled: Settled | None) -> dict[str, Json]:
    """A line of needs_human_history.jsonl. As in ARK's, `reply` is empty unless someone replied."""
    record = settled.record if settled else {}
    replied = settled is not None and settled.is_new and record["decided_by"] == "human"
    return {
        "timestamp": records.timestamp(time.time()),
        "stage": blocker.stage,
        "request": data,
        "reply": records.words_of(record) if replied else "",
        "chosen_option": settled.decision.chosen_option if settled else None,
        "decision_text": records.words_of(record),
    }


def _context(blocker: Blocker, more: object) -> list[object]:
    return [*view.blocks(blocker, _wiring.current().settings().language), more]
