"""Puts our outputs in their cell, past whatever captures or loses the cell's other output."""

from __future__ import annotations

import contextlib
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from IPython.core.displaypub import DisplayPublisher

from . import receipt, tap

if TYPE_CHECKING:
    from .._core.model import Json
    from .widgets import Beacon

VIEW = "application/vnd.jupyter.widget-view+json"


@dataclass(frozen=True)
class Place:
    """One output of ours."""

    name: str  # a question's id or a widget's, by which a page finds it in a saved notebook
    cell: str | None = None
    display_id: str = field(default_factory=lambda: uuid.uuid4().hex)


class Outputs:
    def __init__(self, shell: Any) -> None:
        self._kernel = shell.kernel
        # Not `shell.display_pub`, which %%capture swaps for one that shows nothing.
        own = (each for each in shell.configurables if isinstance(each, DisplayPublisher))
        self._publisher: Any = next(own, shell.display_pub)
        self.beacon: Beacon | None = None

    def add(self, name: str, data: dict[str, Json]) -> Place:
        """On the asking thread, so that the output lands in the right cell and place."""
        request = tap.request(self._kernel)
        place = Place(name, request.get("metadata", {}).get("cellId"))
        with _past_output_widget(request):
            self._publish(place, data, update=False)
        self.tell_pages(place, data, fresh=True)
        return place

    def update(self, place: Place, data: dict[str, Json]) -> None:
        self._publish(place, data, update=True)
        self.tell_pages(place, data)

    def tell_pages(self, place: Place, data: dict[str, Json], *, fresh: bool = False) -> None:
        """For js/widget/lab.js. `fresh`: a cell that lacks it has missed it, not cleared it."""
        if self.beacon is not None:
            output = {"cell": place.cell, "data": data, "metadata": _mark(place, data)}
            self.beacon.send({"type": "output", "fresh": fresh, **output})

    def _publish(self, place: Place, data: dict[str, Json], *, update: bool) -> None:
        transient = {"display_id": place.display_id}
        self._publisher.publish(data, _mark(place, data), transient=transient, update=update)


def view(widget: Any) -> dict[str, Json]:
    return {VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def _mark(place: Place, data: dict[str, Json]) -> dict[str, Json]:
    return {receipt.MIME: {"id": place.name, "open": receipt.MIME not in data}}


@contextlib.contextmanager
def _past_output_widget(request: dict[str, Any]) -> Iterator[None]:
    """`with ipywidgets.Output():` has the front end divert a cell's output, perhaps to nowhere."""
    running = request and request["header"]["msg_id"]
    output: Any = getattr(sys.modules.get("ipywidgets"), "Output", ())
    diverting = [w for w in tap.widgets().values() if isinstance(w, output) and w.msg_id == running]
    # Nested ones could not be put back in their order. Then the question floats.
    if len(diverting) != 1:
        yield
        return
    for stream in filter(None, [sys.stdout, sys.stderr]):
        stream.flush()  # what has been printed is the widget's
    diverting[0].comm.send({"method": "update", "state": {"msg_id": ""}, "buffer_paths": []})
    try:
        yield
    finally:
        diverting[0].send_state("msg_id")
