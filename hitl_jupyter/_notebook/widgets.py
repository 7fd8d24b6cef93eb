"""The widgets, and the JavaScript that they share."""

import json
import zlib

import anywidget
import traitlets

from .._util.shipped import shipped


def _bundle() -> str:
    """anywidget loads one module from a blob, where relative imports fail. loader.js links ours."""
    folder = shipped("js/widget")
    sources = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.js"))}
    loader, modules = sources.pop("loader.js"), json.dumps(sources)
    return f"{loader}\nexport default await load({zlib.crc32(modules.encode())}, {modules});\n"


def _styles(*names: str) -> str:
    return "".join((shipped("js/widget") / name).read_text("utf-8") for name in names)


class _Widget(anywidget.AnyWidget):
    _esm = traitlets.Unicode(_bundle()).tag(sync=True)
    _css = traitlets.Unicode(_styles("style.css")).tag(sync=True)


class DialogWidget(_Widget):
    sheet = traitlets.Dict().tag(sync=True)
    context: "traitlets.List[object]" = traitlets.List().tag(sync=True)
    # For a page that was reloaded, where a display update no longer arrives.
    receipt = traitlets.Unicode().tag(sync=True)


class ReviewWidget(_Widget):
    review = traitlets.Dict().tag(sync=True)


class PanelWidget(_Widget):
    _css = traitlets.Unicode(_styles("style.css", "panel.css")).tag(sync=True)
    panel = traitlets.Dict().tag(sync=True)
    # Apart from the rest, since they are large and are drawn less often.
    curves: "traitlets.List[object]" = traitlets.List().tag(sync=True)


class PageWidget(_Widget):
    """Never displayed. It reports input in the page, and floats dialogs that are out of sight."""

    sheets = traitlets.Dict().tag(sync=True)
    contexts = traitlets.Dict().tag(sync=True)
    count = traitlets.Int().tag(sync=True)  # all open questions; only a few have a sheet
    review = traitlets.Dict().tag(sync=True)
