"""Puts a blocker to a person, and files what they decide."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..._asking.arguments import make_request
from ..._asking.asked import AskedQuestion
from ..._asking.asker import Asker
from ..._asking.option import Option
from ..._asking.request import UNSET, Request
from ..._core.errors import UsageError
from . import files, records, view
from .ledger import Ledger, Record
from .records import BlockerDecision
from .request import Blocker


@dataclass(frozen=True)
class Settled:
    decision: BlockerDecision
    record: Record
    is_new: bool  # False for an earlier deferral, which is not asked again


def notify(asker: Asker, blocker: Blocker, context: object = None) -> None:
    blocks = view.blocks(blocker, asker.env.settings().language)
    asker.notify(f"[{blocker.urgency}] {blocker.summary}", context=[*blocks, context])


@dataclass(frozen=True)
class BlockerQuestion:
    asker: Asker
    blocker: Blocker
    ledger: Ledger
    context: object = None

    def request(
        self, timeout: float | str | None, values: Sequence[Any] = (), **terms: Any
    ) -> Request:
        """`values` are the caller's own, one for each option. `terms` go to `make_request`."""
        blocker = self.blocker
        values = values or [option.value for option in blocker.options]
        options = [
            Option(value, o.title, consequence=o.consequence, risk=o.risk, reversible=o.reversible)
            for value, o in zip(values, blocker.options, strict=True)
        ]
        strict = blocker.is_final or self.asker.env.settings().fallbacks["normal"] == "block"
        return make_request(
            blocker.summary,
            options or None,
            UNSET if blocker.default is None else options[blocker.default],
            timeout=timeout,
            fallback="block" if strict else "provisional",  # never the arena, whatever the settings
            risk=blocker.danger.risk,
            severity="normal",  # if left out, a critical risk would shorten the wait
            other=True,
            **terms,
        )

    def earlier_deferral(self, again: bool) -> Settled | None:
        """The decision that put this blocker off, unless it was overturned or `again` is set.

        It raises for a broken ledger, so that nobody is asked for an answer that cannot be filed.
        """
        summary, ledger = self.blocker.summary, self.ledger
        records.take_in_reviews(self.asker.run, ledger)
        record = ledger.find(self.blocker.stage, summary)
        if again or record is None or not records.is_deferred(record):
            return None
        self.asker.env.warn(
            f"{summary!r} was deferred, so it is not asked again and its work stays blocked. "
            f"To reopen it, overturn that decision or delete its record in {ledger.path}."
        )
        return Settled(records.recall(self.asker.run, record, ledger), record, is_new=False)

    def ask(
        self, request: Request, watch: Callable[[AskedQuestion], None] | None = None
    ) -> Settled:
        """`watch` runs on a thread of its own while the question is open."""
        blocks = view.blocks(self.blocker, self.asker.env.settings().language)
        asked = self.asker.submit(request, [*blocks, self.context])
        if watch is not None:
            threading.Thread(target=watch, args=[asked], name="hitl-request", daemon=True).start()
        asked.result()
        record = records.record_of(self.blocker, entry := asked.entry, self.ledger)
        return Settled(BlockerDecision(entry, record), record, is_new=True)

    def ask_with_file(self, request: Request, file: files.RequestFile) -> Settled:
        """Ask, and keep a request file for other programs to read while the question is open."""
        warn, version = self.asker.env.warn, None
        with contextlib.ExitStack() as held:
            try:  # the blocker itself may be a full disk
                # While this is held, `hitl serve-request` leaves the request to us.
                held.enter_context(file.lock("asking").acquire(timeout=0))
                version = _write_request(file, self.blocker)
            except (OSError, UsageError) as error:
                why = "Another blocker is open there." if isinstance(error, TimeoutError) else error
                warn(f"This blocker is asked without writing {file.path}. {why}")
            settled = self.ask(request)
            try:
                self.ledger.put(settled.record)
                if version is not None:
                    file.retire(version, history_entry(self.blocker, settled))
            except (OSError, UsageError) as error:  # the caller must still get the answer
                warn(f"The decision is in the log, but could not be filed: {error}")
        return settled


def _write_request(file: files.RequestFile, blocker: Blocker) -> object:
    """Returns the file's version. An earlier request of ours moves to the history."""
    if (content := file.read()) is not None:
        if not files.is_ours(earlier := files.load(content)):
            raise UsageError("It holds another program's request.")
        file.retire(file.version(), history_entry(Blocker(earlier)))
    files.write_whole(file.path, json.dumps(blocker.data, ensure_ascii=False, indent=2) + "\n")
    return file.version()


def history_entry(blocker: Blocker, settled: Settled | None = None) -> Record:
    """A line of needs_human_history.jsonl. As in ARK's, `reply` is empty unless someone replied."""
    record = settled.record if settled else {}
    replied = settled is not None and settled.is_new and record["decided_by"] == "human"
    return {
        "timestamp": records.timestamp(time.time()),
        "stage": blocker.stage,
        "request": blocker.data,
        "reply": records.words_of(record) if replied else "",
        "chosen_option": record.get("chosen_option"),
        "decision_text": records.words_of(record),
    }
