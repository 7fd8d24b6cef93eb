"""The kernel's link to the open page: who is there, and what awaits them when they return."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from .._core.errors import HitlError
from .._core.words import say
from . import receipt, requests
from .outputs import Outputs, Place, view
from .tap import Tap
from .widgets import PageWidget, ReviewWidget

if TYPE_CHECKING:
    from .._asking.environment import Environment
    from .._core.model import Json
    from .._log.reader import Entry
    from .._review.reviewer import Reviewer
    from .._review.runs import Shown
    from .dialog import Dialog
    from .presence import Presence
    from .review import Panel

_KEPT_REVIEWS = 4
_RUN_ALL = 0.1
_NEXT_IN_TURN = 2.0  # seconds for an editor to draw one cell's output, and to send the next


class Page:
    def __init__(
        self,
        env: Environment,
        dialog: Dialog,
        presence: Presence,
        outputs: Outputs,
        reviewer: Callable[[], Reviewer],
    ) -> None:
        self._env, self._dialog, self._presence = env, dialog, presence
        self._outputs, self._reviewer = outputs, reviewer
        self.cell_is_running = True  # this object is created while a cell runs
        self.on_new_page: Callable[[], None] = lambda: None
        self.cell_ended = float("-inf")
        self._told_of: set[str] = set()
        self._told_count = 0
        self._pressed_at = time.monotonic()
        self._floating: Panel | None = None
        self._reviews: deque[tuple[ReviewWidget, Place]] = deque()
        self._tap = Tap(env.shell.kernel, self._requested)
        self._page_widget = outputs.page_widget = PageWidget()
        self._tap.listen(self._page_widget.model_id, self._received)
        dialog.go_live(self._tap, self._page_widget)

    @property
    def tap(self) -> Tap:
        return self._tap

    def show_review(self, reviewer: Reviewer, entries: list[Entry], runs: list[Shown]) -> None:
        from .review import Panel

        widget = ReviewWidget()
        self._tap.listen(widget.model_id, Panel(widget, reviewer, entries, runs).received)
        self._reviews.append((widget, self._outputs.add(widget.model_id, _review_data(widget))))
        if len(self._reviews) > _KEPT_REVIEWS:
            oldest, place = self._reviews.popleft()
            self._outputs.update(place, {"text/plain": _review_data(oldest)["text/plain"]})
            self._tap.forget(oldest.model_id)
            oldest.close()
        self._page_widget.review = {}
        self._page_widget.send({"type": "awaiting", "text": ""})

    def _requested(self, request: Json) -> None:
        """On the tap's thread. VS Code's cells are outside our page, which hears no typing."""
        content, follows = request["content"], time.monotonic() - self.cell_ended < _NEXT_IN_TURN
        is_queued = follows and requests.is_sent_in_turn(request)
        if requests.shows_typing(request):
            self._presence.input()
        elif content.get("store_history", True) and not (content.get("silent") or is_queued):
            self._run_pressed(content["code"])

    def _run_pressed(self, code: str) -> None:
        self._presence.input()
        # `%hitl review` would wait behind the running cell, so the review floats at once. But a
        # request that closely follows another is part of Run All, and should wait its turn.
        before, self._pressed_at = self._pressed_at, time.monotonic()
        alone = self._pressed_at - before > _RUN_ALL
        if self.cell_is_running and alone and code.split() == ["%hitl", "review"]:
            self._float_review()

    def _received(self, message: Json) -> None:
        """On the tap's thread."""
        match message["type"]:
            case "page":
                self._presence.report(str(message["page"]), message["idle"])
                self._offer_review(self._presence.take_absence())
            case "closed":
                self._presence.closed(str(message["page"]))
            case "outputs":
                names = list(map(str, message["open"]))
                threading.Thread(target=self._catch_up, args=[names], daemon=True).start()
            case "open_review":
                self._float_review()
            case "verdict" | "confirm_all" if self._floating is not None:
                self._floating.received(message)
        self._dialog.received(self._page_widget, message)

    def _catch_up(self, shown_open: list[str]) -> None:
        """A new page shows the saved notebook, where a settled question may still look open."""
        self._dialog.tell_new_page()
        self.on_new_page()
        for widget, place in list(self._reviews):
            self._outputs.tell_pages(place, _review_data(widget))
        if not shown_open:
            return
        from .._log import layout, reader

        with contextlib.suppress(HitlError, OSError):  # the saved output then stays as it is
            for name, root in itertools.product(shown_open, self._env.roots()):
                run = layout.locate(name, root)
                entry = run and reader.find(run, name)
                if entry and not entry.state.is_open:
                    chats = tuple(delivery.channel for delivery in entry.state.deliveries)
                    data = receipt.settled(replace(entry.state, remote=chats))
                    self._outputs.tell_pages(Place(name), data)

    def _offer_review(self, absence: float) -> None:
        count, awaiting = self._dialog.awaiting_review()
        if not absence or (awaiting <= self._told_of and count <= self._told_count):
            return
        settings = self._env.settings()
        if absence >= settings.idle_after:
            self._told_of, self._told_count = awaiting, count
            words = functools.partial(say, settings.language)
            text = words("awaiting_one" if count == 1 else "awaiting", count=count)
            labels = {"open": words("review_title"), "close": words("close")}
            self._page_widget.send({"type": "awaiting", "text": text, **labels})

    def _float_review(self) -> None:
        threading.Thread(target=self._open_floating, name="hitl-review", daemon=True).start()

    def _open_floating(self) -> None:
        from .review import Panel

        with contextlib.suppress(HitlError):  # `%hitl review` will name the fault in its cell
            reviewer = self._reviewer()
            entries, runs = reviewer.overview()
            self._page_widget.review = {}
            self._floating = Panel(self._page_widget, reviewer, entries, runs)


def _review_data(widget: ReviewWidget) -> dict[str, Json]:
    return {"text/plain": f"{widget.review['summary']} (hitl review)"} | view(widget)
