"""The channel that draws questions in the notebook: inline, floating, and then as receipts."""

from __future__ import annotations

import functools
import threading
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._core.protocols import Channel
from . import receipt, sheet
from .outputs import Outputs, Place, view
from .presence import PING, Presence

if TYPE_CHECKING:
    from .._core.model import Json, Outcome, Reply, State
    from .._core.protocols import Sink
    from .tap import Tap
    from .widgets import DialogWidget, PageWidget

_KEPT_SLOTS, _KEPT_WIDGETS = 200, 8
_FLOATS = 5
_DRAWING_TIME = 6.0


@dataclass(repr=False, eq=False)
class _Slot:
    """A question's place in a cell's output."""

    state: State
    place: Place
    widget: DialogWidget | None
    static: bool = False  # the page seems unable to draw widgets


class Dialog(Channel):
    name = "dialog"

    def __init__(self, outputs: Outputs, user: str | None, presence: Presence) -> None:
        self._outputs, self._user, self._presence = outputs, user, presence
        self._lock = threading.RLock()
        self._sink: Future[Sink] = Future()
        self._open: dict[str, _Slot] = {}
        self._settled: OrderedDict[str, _Slot] = OrderedDict()
        self._awaiting: set[str] = set()
        self._awaiting_older = 0  # only counted, so that a night of questions takes no memory
        self._live: tuple[Tap, PageWidget] | None = None
        self._page_heard = False
        self._next_ping = 0.0
        self.trouble = ""  # why there are no buttons

    def go_live(self, tap: Tap, page_widget: PageWidget) -> None:
        self._live = tap, page_widget

    def awaiting_review(self) -> tuple[int, set[str]]:
        """How many, and the ids of the recent ones."""
        recent = set(self._awaiting)
        return self._awaiting_older + len(recent), recent

    def present(self, state: State, *, interactive: bool) -> None:
        """On the asking thread, so that the output lands in the right cell and place."""
        with self._lock:
            if slot := self._open.get(state.question.place):
                return self._advance(slot, state)
        widget = None
        if interactive and self._live is not None:
            from .widgets import DialogWidget

            widget = DialogWidget(sheet=sheet.sheet(state), context=sheet.context(state.question))
            self._live[0].listen(widget.model_id, functools.partial(self.received, widget))
        with self._lock:
            place = self._outputs.add(state.question.place, self._data(state, widget))
            self._open[state.question.place] = _Slot(state, place, widget)
        return None

    def _advance(self, slot: _Slot, state: State) -> None:
        """The next question of a series takes the place of the last."""
        slot.state = state
        if slot.widget is not None and state.question.is_item:
            with slot.widget.hold_sync():
                slot.widget.context = sheet.context(state.question)
                slot.widget.sheet = sheet.sheet(state)
        if slot.widget is None or slot.static:
            self._publish(slot)

    def tell_new_page(self) -> None:
        with self._lock:
            if self._live is not None:  # the page missed any change made while it loaded
                self._live[1].send_state(["contexts", "count", "sheets"])
            for slot in self._open.values():
                data = self._data(slot.state, slot.widget)
                self._outputs.tell_pages(slot.place, data, fresh=True)

    def start(self, sink: Sink) -> None:
        self._sink.set_result(sink)

    def show(self, state: State) -> None:
        with self._lock:
            slot = self._open.get(state.question.place) or self._settled.get(state.question.place)
            if state.leads_on or (slot and slot.state.question.id != state.question.id):
                return
            if slot is None:
                if state.review is not None:
                    self._awaiting_older = max(0, self._awaiting_older - 1)
                return
            note = self._awaiting.add if state.wants_a_look else self._awaiting.discard
            note(state.question.place)
            before, slot.state = slot.state, state
            if not state.is_open:
                self._settle(slot)
            elif slot.widget is not None:
                slot.widget.sheet = sheet.sheet(state)
            # Publishing an open dialog again would redraw it, and lose what was being typed.
            drawn = state.is_open and slot.widget is not None and not slot.static
            if not drawn and state is not before:
                self._publish(slot)
            self._float()

    def poll(self, final: bool) -> float | None:
        """Ping only while a question is open: a server takes any comm traffic for activity."""
        now = self._sink.result().now()
        with self._lock:
            slots = [slot for slot in self._open.values() if slot.widget is not None]
            if not slots or self._live is None:
                return None
            for slot in slots:
                static = not self._page_heard and now - slot.state.question.asked_at > _DRAWING_TIME
                if static != slot.static:
                    slot.static = static
                    self._publish(slot)
            if now >= self._next_ping:
                self._next_ping = now + PING
                self._presence.pinged()
                for widget in filter(None, [self._live[1], *(slot.widget for slot in slots)]):
                    widget.send({"type": "ping", "now": now})
            return self._next_ping - now

    def _publish(self, slot: _Slot) -> None:
        widget = None if slot.static else slot.widget
        self._outputs.update(slot.place, self._data(slot.state, widget))

    def _data(self, state: State, widget: DialogWidget | None) -> dict[str, Json]:
        if not state.is_open:
            return receipt.settled(state)
        return receipt.waiting(state, self.trouble) | (view(widget) if widget else {})

    def _settle(self, slot: _Slot) -> None:
        self._open.pop(slot.state.question.place, None)
        self._settled[slot.state.question.place] = slot
        if slot.widget is not None:
            with slot.widget.hold_sync():
                slot.widget.receipt = receipt.settled(slot.state)["text/html"]
                slot.widget.sheet, slot.widget.context = {}, []
        for old in [kept for kept in self._settled.values() if kept.widget][:-_KEPT_WIDGETS]:
            self._discard_widget(old)
        if len(self._settled) > _KEPT_SLOTS:
            name, oldest = self._settled.popitem(last=False)
            self._discard_widget(oldest)
            self._awaiting_older += name in self._awaiting
            self._awaiting.discard(name)

    def _discard_widget(self, slot: _Slot) -> None:
        if slot.widget is not None and self._live is not None:
            self._live[0].forget(slot.widget.model_id)
            slot.widget.layout.close()
            slot.widget.close()
            slot.widget = None

    def _float(self) -> None:
        if self._live is None:
            return
        page_widget = self._live[1]
        # Only a few float, since each change sends them all. Blocking questions come first.
        slots = sorted(self._open.items(), key=lambda item: not item[1].state.question.blocking)
        widgets = {name: slot.widget for name, slot in slots[:_FLOATS] if slot.widget}
        with page_widget.hold_sync():
            page_widget.count = len(self._open)
            page_widget.contexts = {name: widget.context for name, widget in widgets.items()}
            page_widget.sheets = {name: widget.sheet for name, widget in widgets.items()}

    def received(self, widget: PageWidget | DialogWidget, message: Json) -> None:
        """On the tap's thread."""
        first, self._page_heard = not self._page_heard, True
        if message["type"] == "reply":
            self._presence.input()
            reply = sheet.reply_in(message, self._user)
            self._sink.add_done_callback(lambda sink: _hand_in(sink.result(), reply, widget))
        if self._sink.done() and (first or message.get("hello")):
            # A new view needs the kernel's time for its countdown.
            widget.send({"type": "ping", "now": self._sink.result().now()})
            self._sink.result().wake()


def _hand_in(sink: Sink, reply: Reply, widget: PageWidget | DialogWidget) -> None:
    def respond(response: Future[Outcome]) -> None:
        outcome = response.result()
        if outcome.kind != "accepted":  # an accepted reply is answered by the receipt
            fields = {"id": reply.question_id, "kind": outcome.kind, "message": outcome.message}
            widget.send({"type": "outcome", **fields})

    sink.hear(reply).add_done_callback(respond)
