"""Puts our outputs in their cell, past whatever captures or loses the cell's other output."""

from __future__ import annotations

import contextlib
import sys
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from IPython.core.displaypub import DisplayPublisher

from . import receipt, requests, tap

if TYPE_CHECKING:
    from .._core.model import Json
    from .widgets import PageWidget

VIEW = "application/vnd.jupyter.widget-view+json"
RUN = "application/vnd.hitl.run+json"  # in the receipt of a panel


class Place(NamedTuple):
    """One output of ours."""

    name: str  # a question's id or a widget's, by which a page finds it in a saved notebook
    cell: str | None = None
    display_id: str = ""


class Outputs:
    def __init__(self, shell: Any) -> None:
        self._kernel = shell.kernel
        # Not `shell.display_pub`, which %%capture swaps for one that shows nothing.
        own = (each for each in shell.configurables if isinstance(each, DisplayPublisher))
        self._publisher: Any = next(own, shell.display_pub)
        self.page_widget: PageWidget | None = None
        self.last_cell: dict[str, Any] = {}  # its request

    def add(self, name: str, data: dict[str, Json]) -> Place:
        """On the asking thread, so that the output lands in the right cell and place."""
        request = self._past_hidden() or requests.current(self._kernel)
        place = Place(name, requests.cell_id(request), uuid.uuid4().hex)
        with _past_output_widget(request):
            self._publish(place, data, update=False)
        self.tell_pages(place, data, fresh=True)
        return place

    def update(self, place: Place, data: dict[str, Json]) -> None:
        self._publish(place, data, update=True)
        self.tell_pages(place, data)

    def tell_pages(self, place: Place, data: dict[str, Json], *, fresh: bool = False) -> None:
        """For js/widget/lab.js. With `fresh`, the page adds the output if its cell lacks it."""
        if self.page_widget is not None:
            output = {"cell": place.cell, "data": data, "metadata": _mark(place, data)}
            self.page_widget.send({"type": "output", "fresh": fresh, **output})

    def _publish(self, place: Place, data: dict[str, Json], *, update: bool) -> None:
        transient = {"display_id": place.display_id}
        if request := self._past_hidden():
            content = {"data": data, "metadata": _mark(place, data), "transient": transient}
            tap.publish(self._kernel, "update_" * update + "display_data", content, request)
        else:
            self._publisher.publish(data, _mark(place, data), transient=transient, update=update)

    def _past_hidden(self) -> dict[str, Any]:
        """The last cell's request, if output would now go to a hidden one, which shows none."""
        return self.last_cell if requests.is_hidden(requests.current(self._kernel)) else {}


def view(widget: Any) -> dict[str, Json]:
    return {VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def _mark(place: Place, data: dict[str, Json]) -> dict[str, Json]:
    return {receipt.MIME: {"id": place.name, "open": data.keys().isdisjoint([receipt.MIME, RUN])}}


def diverting_widgets(request: dict[str, Any]) -> list[Any]:
    """The `ipywidgets.Output`s that now take this request's output."""
    running = request and request["header"]["msg_id"]
    output: Any = getattr(sys.modules.get("ipywidgets"), "Output", ())
    return [w for w in tap.widgets().values() if isinstance(w, output) and w.msg_id == running]


@contextlib.contextmanager
def _past_output_widget(request: dict[str, Any]) -> Iterator[None]:
    """`with ipywidgets.Output():` has the front end divert a cell's output, perhaps to nowhere."""
    diverting = diverting_widgets(request)
    # Nested Output widgets could not be restored in order, so there the question only floats.
    if len(diverting) != 1:
        yield
        return
    for stream in filter(None, [sys.stdout, sys.stderr]):
        stream.flush()  # what was printed so far belongs in the Output widget
    diverting[0].comm.send({"method": "update", "state": {"msg_id": ""}, "buffer_paths": []})
    try:
        yield
    finally:
        diverting[0].send_state("msg_id")
