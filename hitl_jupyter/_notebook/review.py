"""The review in the page: in a cell's output, or floating while a cell is running."""

import threading
from dataclasses import asdict, replace

from .._core.errors import HitlError
from .._core.model import Json, Reply
from .._core.times import wall
from .._core.words import say
from .._log import reader
from .._log.reader import Entry
from .._review import description
from .._review.lineage.dependents import History
from .._review.reviewer import Reviewer
from .._review.run_description import RunDescription
from .._review.runs import Shown
from . import sheet
from .widgets import PageWidget, ReviewWidget

_SHOWN, _SHOWN_RUNS = 100, 12
_WORDS = (
    *("review_title", "confirm", "confirm_block", "overturn", "note", "close", "should_be"),
    *("context", "opinions", "minimise", "expand", "no_response", "kernel_ended"),
    *("story_details", "again", "confirm_all"),
)


class Panel:
    """Keeps a widget's `review` in step with the log. The order stays as it first was."""

    def __init__(
        self,
        widget: PageWidget | ReviewWidget,
        reviewer: Reviewer,
        entries: list[Entry],
        runs: list[Shown],
    ) -> None:
        self._widget, self._reviewer, self._runs = widget, reviewer, runs
        self._entries = {entry.state.question.id: entry for entry in entries}
        self._lock = threading.Lock()
        history = History()
        shown = list(self._entries.items())[:_SHOWN]
        self._items = {name: self._item(entry, history) for name, entry in shown}
        self._drawn_runs = [self._run(run) for run in runs[:_SHOWN_RUNS]]
        self._draw()

    def received(self, message: Json) -> None:
        """On the tap's thread, which must not wait for files or the network."""
        if message["type"] == "verdict":
            reply = sheet.reply_in(message, None)
            threading.Thread(target=self._judge, args=[reply], daemon=True).start()
        elif message["type"] == "confirm_all":
            names = [name for name in map(str, message["ids"]) if name in self._entries]
            threading.Thread(target=self._confirm, args=[names], daemon=True).start()

    def _confirm(self, names: list[str]) -> None:
        with self._lock:
            try:
                # Not one that has been overturned since, here or on the phone.
                awaiting = {e.id for e in self._reviewer.overview()[0] if e.state.wants_a_look}
                self._redraw(
                    self._reviewer.confirm([n for n in names if n in awaiting], "dialog", None)
                )
            except HitlError as error:
                self._refuse(names[0], error)

    def _judge(self, reply: Reply) -> None:
        with self._lock:
            try:
                self._redraw([self._reviewer.judge(reply)])
            except HitlError as error:
                self._refuse(reply.question_id, error)

    def _refuse(self, name: str, error: HitlError) -> None:
        self._widget.send({"type": "outcome", "id": name, "kind": "invalid", "message": str(error)})

    def _redraw(self, judged: list[Entry]) -> None:
        history = History()
        for entry in judged:
            self._entries[entry.id], self._items[entry.id] = entry, self._item(entry, history)
        self._draw()

    def _draw(self) -> None:
        language, hidden = self._reviewer.language, len(self._entries) - len(self._items)
        hidden += len(self._runs) - len(self._drawn_runs)
        summary = description.summary(list(self._entries.values()), self._runs, language)
        more = f" {say(language, 'review_more', count=hidden)}" if hidden else ""
        self._widget.review = {
            "language": language,
            "summary": summary + more,
            "items": list(self._items.values()),
            "runs": self._drawn_runs,
            "words": {key: say(language, key) for key in _WORDS},
        }

    def _run(self, shown: Shown) -> dict[str, Json]:
        record, language = shown.record, self._reviewer.language
        run, title = RunDescription(shown, language), say(language, "report_title", run=record.id)
        return {
            "title": record.name or title,
            "source": title if record.name else "",
            "failed": bool(record.failed_at),
            "incidents": list(map(asdict, run.incidents)),
            "pictures": run.pictures(),
            "listings": list(map(asdict, run.listings)),
            "more": run.more,
        }

    def _item(self, entry: Entry, history: History) -> dict[str, Json]:
        entry = reader.with_context(entry)
        decision = description.Description(entry, self._reviewer.language, history)
        state, question = decision.state, decision.question
        return {
            "id": question.id,
            "status": decision.status,
            "statusLabel": decision.status_label,
            "when": " · ".join(filter(None, [wall(question.asked_at), question.origin.source])),
            "text": question.text,
            "value": decision.label,
            "struck": decision.struck,
            "awaits": state.wants_a_look,
            "stands": state.stands,
            "context": sheet.context(question),
            "facts": decision.facts(),
            "opinions": decision.opinions(),
            "verdict": decision.verdict(),
            "reviewedAt": state.review and state.review.at,
            "rerun": decision.rerun(),
            # What the overturn form is drawn from. Nothing in it is recommended.
            "sheet": sheet.sheet(
                replace(state, question=replace(question, default=None, same=None, approvers=()))
            )
            if state.is_reviewable
            else None,
        }
