"""A run's curves as one PNG, for a phone.

It is drawn by a child process, which runs this file, so that the caller never loads matplotlib.
"""

import base64
import importlib.util
import io
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .._core import charts
from .._core.model import Json
from .._core.runs import Change, Curves
from . import programs

_TIMEOUT = 20.0
_MOST = 4
# In points. The picture is shown at about 1.25 CSS pixels to each.
_WIDTH, _LEFT, _RIGHT, _PLOT, _ROW, _FONT = 300, 62, 292, 64, 12, 9.5
_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC"),
    *("Microsoft YaHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "SimHei", "Arial Unicode MS"),
)


def picture(curves: Curves, changes: Sequence[Change], language: str = "en") -> bytes | None:
    """The first four metrics. None if there are none, or matplotlib is absent, fails or hangs."""
    shown = [(name, points) for name, points in curves.items() if points][:_MOST]
    span = [step for _, points in shown for step, _ in points]
    try:
        if not shown or importlib.util.find_spec("matplotlib") is None:
            return None
        laid_out = [
            charts.lay_out(*curve, changes, language, span, with_value=False) for curve in shown
        ]
        done = programs.run(
            [sys.executable, "-m", __name__],
            _TIMEOUT,
            feed=json.dumps([asdict(chart) | {"rows": chart.rows} for chart in laid_out]),
            whole=True,
            # Not the user's folder, where a file may have the name of a module.
            cwd=Path(__file__).parents[2],
            env={**os.environ, "MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"},
        )
        return base64.b64decode(done.output.split()[-1]) if done.status == 0 else None
    except (OSError, ValueError, IndexError, OverflowError):
        return None


def _draw(laid_out: list[Json]) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)]
    matplotlib.rcdefaults()  # the user's own may ask for LaTeX
    matplotlib.rcParams.update({"font.family": fonts, "font.size": _FONT, "text.parse_math": False})
    # The charts share their steps, so only the first labels the changes.
    labels = laid_out[0]["rows"] * _ROW
    each = 22 + _PLOT + 18
    height = labels + each * len(laid_out) + 4
    figure = Figure(figsize=(_WIDTH / 72, height / 72), dpi=216)
    for index, chart in enumerate(laid_out):
        foot = height - labels - each * (index + 1) + 18
        box = _LEFT / _WIDTH, foot / height, (_RIGHT - _LEFT) / _WIDTH, _PLOT / height
        title_at = (foot + _PLOT + 7 + (0 if index else labels)) / height
        figure.text(6 / _WIDTH, title_at, chart["title"], weight="bold")
        _draw_chart(figure.add_axes(box), chart, labelled=index == 0)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _draw_chart(axes: Any, chart: Json, *, labelled: bool) -> None:
    axes.set(xlim=(0, 1), ylim=(-0.06, 1.06))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(length=2, pad=2, labelsize=_FONT - 0.5)
    for axis, ticks in ((axes.xaxis, chart["x_ticks"]), (axes.yaxis, chart["y_ticks"])):
        axis.set_ticks([at for at, _ in ticks], [text for _, text in ticks])
    for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=False):
        label.set_horizontalalignment(side)
    over = {"transform": axes.get_xaxis_transform(), "clip_on": False}  # y is of the axes' height
    rules = {(round(mark["x"], 3), 1.0) for mark in chart["marks"] if mark["row"] is not None}
    bare = [mark["x"] for mark in chart["marks"] if mark["row"] is None]
    axes.plot(bare, [0.98] * len(bare), "|", color="#b45309", markersize=3, **over)
    for mark in chart["marks"] if labelled else ():
        if mark["row"] is not None:
            x, y, flipped = mark["x"], 1 + mark["row"] * _ROW / _PLOT, mark["left"] < mark["x"]
            rules.add((round(x, 3), y + (_ROW - 1) / _PLOT))
            style = {"ha": "right" if flipped else "left", "color": "#b45309", **over}
            backing = {"color": "white", "pad": 0}
            axes.text(
                x + (-0.012 if flipped else 0.012), y + 0.04, mark["label"], style, bbox=backing
            )
    for x, top in dict(sorted(rules)).items():
        axes.plot([x, x], [0, top], "--", color="#b45309", linewidth=0.8, **over)
    for line in chart["lines"]:
        shape = "-" if len(line) > 1 else "."
        axes.plot(*zip(*line, strict=True), shape, color="#2563eb", linewidth=1.3, clip_on=False)
    axes.plot(chart["gaps"], [0] * len(chart["gaps"]), "x", color="#c62828", markersize=5, **over)


if __name__ == "__main__":
    # On a line of its own, since a site's start-up code may have printed something.
    print(f"\n{base64.b64encode(_draw(json.load(sys.stdin))).decode()}")
