"""The review in the page: in a cell's output, or floating while a cell is running."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from .._core.errors import HitlError
from .._core.model import Json, Reply
from .._core.times import wall
from .._core.words import say
from .._lineage.dependents import History
from .._log import reader
from .._log.reader import Entry
from .._report.content import standing
from .._review import telling, timeline
from .._review.reviewer import Reviewer
from . import sheet

if TYPE_CHECKING:
    from .widgets import Beacon, ReviewWidget

_SHOWN = 100
_WORDS = (
    *("review_title", "confirm", "confirm_block", "overturn", "note", "close", "should_be"),
    *("context", "opinions", "minimise", "expand", "no_response", "kernel_ended"),
)


class Panel:
    """Keeps a widget's `review` in step with the log. The order stays as it first was."""

    def __init__(
        self, widget: Beacon | ReviewWidget, reviewer: Reviewer, entries: list[Entry]
    ) -> None:
        self._widget, self._reviewer = widget, reviewer
        self._entries = {entry.state.question.id: entry for entry in entries}
        self._lock = threading.Lock()
        history = History()
        self._items = {
            name: self._item(e, history) for name, e in list(self._entries.items())[:_SHOWN]
        }
        self._draw()

    def received(self, message: Json) -> None:
        """On the tap's thread, which must not wait for files or the network."""
        if message["type"] == "verdict":
            reply = sheet.reply_in(message, None)
            threading.Thread(target=self._judge, args=[reply], daemon=True).start()

    def _judge(self, reply: Reply) -> None:
        with self._lock:
            try:
                entry = self._entries[reply.question_id] = self._reviewer.judge(reply)
            except HitlError as error:
                problem = {"id": reply.question_id, "kind": "invalid", "message": str(error)}
                self._widget.send({"type": "outcome", **problem})
                return
            self._items[reply.question_id] = self._item(entry, History())
            self._draw()

    def _draw(self) -> None:
        language, hidden = self._reviewer.language, len(self._entries) - len(self._items)
        summary = telling.summary(list(self._entries.values()), language)
        self._widget.review = {
            "language": language,
            "summary": f"{summary} {say(language, 'review_more', count=hidden)}"
            if hidden
            else summary,
            "items": list(self._items.values()),
            "words": {key: say(language, key) for key in _WORDS},
        }

    def _item(self, entry: Entry, history: History) -> dict[str, Json]:
        language = self._reviewer.language
        state = telling.in_language(reader.with_context(entry), language)
        question, (status, struck, label) = state.question, standing(entry)
        return {
            "id": question.id,
            "status": status,
            "statusLabel": say(language, f"status_{status}"),
            "when": " · ".join(filter(None, [wall(question.asked_at), question.origin.source])),
            "text": question.text,
            "value": label,
            "struck": struck,
            "awaits": timeline.awaits(entry),
            "context": sheet.context(question),
            "facts": telling.facts(entry, language),
            "opinions": telling.opinions(entry),
            "verdict": telling.verdict(entry, language),
            "reviewedAt": state.review and state.review.at,
            "rerun": telling.rerun(entry, history, language),
            # What the overturn form is drawn from. Nothing in it is recommended.
            "sheet": sheet.sheet(replace(state, question=replace(question, default=None)))
            if state.is_reviewable
            else None,
        }
