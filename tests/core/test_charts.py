"""Curves as text, as SVG and as a PNG."""

import itertools
import math
import re
import sys
from xml.etree import ElementTree

import pytest

from hitl_jupyter._core import charts
from hitl_jupyter._core.runs import Change
from hitl_jupyter._util import plot

FALLING = [(step, 100 - step) for step in range(0, 90, 10)]
ODD = {
    "no points": [],
    "one point": [(3, 1.5)],
    "constant": [(0, 2), (1, 2)],
    "no finite point": [(0, None), (1, math.inf)],
    "huge": [(0, -1.7e308), (1e300, 1.7e308)],
    "tiny": [(0, 0.0), (1, 5e-324)],
    "a second epoch": [(0, 3), (1, 2), (0, 2), (1, 1)],
}


def set_at(step, name="lr", value=5e-5, **more):
    return Change("set", 0, name, value=value, step=step, **more)


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall("{*}text")]


def test_a_sparkline_keeps_its_width_and_shows_a_nan():
    assert charts.sparkline(list(enumerate(range(8)))) == "▁▂▃▄▅▆▇█"
    assert charts.sparkline([(0, 1), (1, None), (2, 2)]) == "▁×█"
    long = [(step, None if step == 500 else step) for step in range(1000)]
    assert charts.sparkline(long, 5) == "▂▃×▆▇"
    assert charts.sparkline_marks(long, [set_at(210), set_at(5000), set_at(None)], 5) == " ^  ^"
    assert charts.sparkline_marks(ODD["a second epoch"], [set_at(0, lap=1)]) == "  ^"


def test_an_svg_labels_its_ends_and_its_changes():
    changes = [set_at(20), Change("pause", 0, step=50), Change("stop", 0, step=95), set_at(None)]
    shown = texts(charts.as_svg("loss", FALLING, changes))
    assert shown == ["loss = 20", "20", "100", "0", "95", "stop", "paused", "lr 5e-05"]
    assert "暂停" in texts(charts.as_svg("loss", FALLING, changes, "zh"))


def test_decades_get_a_log_scale_and_a_nan_is_a_gap():
    chart = charts.lay_out("loss", [(0, 100), (1, 1), (2, None), (4, 0.01)], [], "en")
    assert chart.title == "loss = 0.01 (log scale)"
    assert chart.lines == [[(0, 1), (0.25, pytest.approx(0.5))], [(1, 0)]]
    assert chart.gaps == [0.5]


def test_labels_never_overlap_and_every_change_is_marked():
    schedule = [set_at(n / 12, channel="code") for n in range(999)]
    marks = charts.lay_out("loss", FALLING, [set_at(9, "mine"), *schedule], "en").marks
    labelled = [mark for mark in marks if mark.row is not None]
    assert (len(marks), {mark.row for mark in labelled}) == (1000, {0, 1, 2, 3})
    assert "mine 5e-05" in [mark.label for mark in labelled]
    for one, other in itertools.combinations(labelled, 2):
        assert one.row != other.row or one.right <= other.left or other.right <= one.left


@pytest.mark.parametrize("points", ODD.values(), ids=ODD)
def test_odd_curves_and_names_are_drawn(points):
    svg = charts.as_svg("<b>&\x00\ud800", points, [set_at(1, "</text>", '"\x1b')]).encode()
    assert texts(svg)[0].startswith("<b>&")
    assert '</text> "' in texts(svg)
    assert not re.search(rb"nan|inf", svg)
    assert len(charts.sparkline(points)) == len(points)


def test_a_picture_is_drawn_without_loading_matplotlib(run, project):
    (project / "json.py").write_text("raise SystemExit('the wrong json')")
    code = f"""
import sys; sys.path.remove("")
from math import inf
from hitl_jupyter._core.runs import Change
from hitl_jupyter._util.plot import picture
curves = {{r"$\\oops$ 损失": {FALLING}, **{ODD}}}
png = picture(curves, [Change("set", 0, "$_$", value=1, step=2)])
print(png[1:4], "matplotlib" in sys.modules)
"""
    done = run.finish(run.start(sys.executable, "-c", code, env={"MPLBACKEND": "no such one"}))
    assert (done.stdout, done.stderr) == ("b'PNG' False\n", "")


def test_there_is_no_picture_without_curves_time_or_matplotlib(monkeypatch):
    assert plot.picture({"loss": []}, []) is None
    with monkeypatch.context() as patch:
        patch.setattr(plot, "_TIMEOUT", 0.01)
        assert plot.picture({"loss": FALLING}, []) is None
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert plot.picture({"loss": FALLING}, []) is None
