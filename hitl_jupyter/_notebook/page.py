"""The beacon's side of the kernel: who is at the page, and what awaits them when they return."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import time
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

from .._core.errors import HitlError
from .._core.words import say
from . import receipt
from .outputs import Outputs, Place, view
from .tap import Tap
from .widgets import Beacon, ReviewWidget

if TYPE_CHECKING:
    from .._core.model import Json
    from .._log.reader import Entry
    from .._review.reviewer import Reviewer
    from .._wiring import Runtime
    from .dialog import Dialog
    from .presence import Presence
    from .review import Panel

_KEPT_REVIEWS = 4
_RUN_ALL = 0.1


class Page:
    def __init__(
        self, runtime: Runtime, dialog: Dialog, presence: Presence, outputs: Outputs
    ) -> None:
        self._runtime, self._dialog, self._presence = runtime, dialog, presence
        self._outputs = outputs
        self.cell_is_running = True  # it is made during one
        self._told_of: set[str] = set()
        self._told_count = 0
        self._pressed_at = time.monotonic()
        self._floating: Panel | None = None
        self._reviews: deque[tuple[ReviewWidget, Place]] = deque()
        self._tap = Tap(runtime.shell.kernel, self._run_pressed)
        self._beacon = outputs.beacon = Beacon()
        self._tap.listen(self._beacon.model_id, self._received)
        dialog.go_live(self._tap, self._beacon)

    def show_review(self, reviewer: Reviewer, entries: list[Entry]) -> None:
        from .review import Panel

        widget = ReviewWidget()
        self._tap.listen(widget.model_id, Panel(widget, reviewer, entries).received)
        self._reviews.append((widget, self._outputs.add(widget.model_id, _review_data(widget))))
        if len(self._reviews) > _KEPT_REVIEWS:
            oldest, place = self._reviews.popleft()
            self._outputs.update(place, {"text/plain": _review_data(oldest)["text/plain"]})
            self._tap.forget(oldest.model_id)
            oldest.close()
        self._beacon.review = {}
        self._beacon.send({"type": "awaiting", "text": ""})

    def _run_pressed(self, code: str) -> None:
        self._presence.input()
        # The request must wait its turn behind the running cell. The person need not.
        # A request on the heels of another is part of Run All, and means the review to come last.
        before, self._pressed_at = self._pressed_at, time.monotonic()
        alone = self._pressed_at - before > _RUN_ALL
        if self.cell_is_running and alone and code.split() == ["%hitl", "review"]:
            self._float_review()

    def _received(self, message: Json) -> None:
        """On the tap's thread."""
        match message["type"]:
            case "page":
                self._presence.report(str(message["page"]), message["idle"])
                self._welcome_back(self._presence.take_absence())
            case "closed":
                self._presence.closed(str(message["page"]))
            case "outputs":
                names = list(map(str, message["open"]))
                threading.Thread(target=self._catch_up, args=[names], daemon=True).start()
            case "open_review":
                self._float_review()
            case "verdict" if self._floating is not None:
                self._floating.received(message)
        self._dialog.received(self._beacon, message)

    def _catch_up(self, shown_open: list[str]) -> None:
        """A new page has only the saved notebook, where a question may be open that is not."""
        self._dialog.tell_new_page()
        for widget, place in list(self._reviews):
            self._outputs.tell_pages(place, _review_data(widget))
        if not shown_open:
            return
        from .._log import layout, reader

        with contextlib.suppress(HitlError, OSError):  # the saved words then stay
            for name, root in itertools.product(shown_open, self._runtime.roots()):
                run = layout.locate(name, root)
                entry = run and reader.find(run, name, lambda _: None)
                if entry and not entry.state.is_open:
                    chats = tuple(delivery.channel for delivery in entry.state.deliveries)
                    data = receipt.settled(replace(entry.state, remote=chats))
                    self._outputs.tell_pages(Place(name), data)

    def _welcome_back(self, absence: float) -> None:
        count, awaiting = self._dialog.awaiting_review()
        if not absence or (awaiting <= self._told_of and count <= self._told_count):
            return
        settings = self._runtime.settings()
        if absence >= settings.idle_after:
            self._told_of, self._told_count = awaiting, count
            words = functools.partial(say, settings.language)
            text = words("awaiting_one" if count == 1 else "awaiting", count=count)
            labels = {"open": words("review_title"), "close": words("close")}
            self._beacon.send({"type": "awaiting", "text": text, **labels})

    def _float_review(self) -> None:
        threading.Thread(target=self._open_floating, name="hitl-review", daemon=True).start()

    def _open_floating(self) -> None:
        from .._review import timeline
        from .._review.reviewer import Reviewer
        from .review import Panel

        with contextlib.suppress(HitlError):  # `%hitl review` will name the fault in its cell
            reviewer = Reviewer(self._runtime.roots())
            entries = timeline.timeline(reviewer.entries())
            self._beacon.review = {}
            self._floating = Panel(self._beacon, reviewer, entries)


def _review_data(widget: ReviewWidget) -> dict[str, Json]:
    return {"text/plain": f"{widget.review['summary']} (hitl review)"} | view(widget)
