"""A run as static output, which reads without a kernel, a widget or a style sheet."""

from __future__ import annotations

import html
import time
from typing import TYPE_CHECKING

from .._core import charts, present
from .._core.markup import colour, escape, pill
from .._core.times import span, wall
from .outputs import RUN

if TYPE_CHECKING:
    from .._core.model import Json
    from .._core.runs import Ending
    from .panel_sheet import PanelSheet

_CHANGES = 12
_QUIET = "color:var(--jp-ui-font-color2,#6b7280)"


def unended(sheet: PanelSheet) -> dict[str, Json]:
    as_of = sheet.say("panel_as_of", time=wall(time.time()))
    return _receipt(sheet, "unended", sheet.say("run_running"), [as_of])


def ended(sheet: PanelSheet, ending: Ending, length: float) -> dict[str, Json]:
    state, steering = ending.state, sheet.watch.steering
    notes = [
        ending.cause(sheet.language),
        sheet.say("story_after", time=span(length, sheet.language)),
    ]
    if steering.goes_on_elsewhere():
        state, notes = "running", [sheet.say("panel_in_thread")]
    label, progress = sheet.say(f"run_{state}"), steering.metrics.progress()
    status, when = "unended" if state == "running" else state, wall(ending.at)
    numbers = {
        "state": state,
        "step": progress.step,
        "total": progress.total,
        "metrics": {sheet.redact(name): value for name, value in progress.metrics.items()},
        "knobs": {n: sheet.redact.data(k.current) for n, k in steering.controls.knobs.items()},
    }
    return _receipt(sheet, status, label, [*filter(None, notes), when]) | {RUN: numbers}


def _receipt(sheet: PanelSheet, status: str, label: str, notes: list[str]) -> dict[str, Json]:
    name, about, changes = sheet.name(), sheet.redact(" · ".join(notes)), sheet.changes()
    knobs = [[knob["name"], knob["text"]] for knob in sheet.knobs()]
    rows = list(filter(None, [sheet.facts(with_time_left=False), knobs]))
    lines = sheet.change_lines(_CHANGES)
    if len(changes) > len(lines):
        lines.insert(0, sheet.say("panel_earlier"))

    text = [f"{name} — {label} · {about}", *(" · ".join(map(" ".join, row)) for row in rows)]
    for metric, points in sheet.curves().items():
        text += [f"{charts.sparkline(points)}  {metric}", charts.sparkline_marks(points, changes)]

    head = f"{pill(status, label)} <b>{escape(name)}</b> "
    head += f'<span style="{_QUIET}">· {escape(about)}</span>'
    images = "".join(
        f'<img src="{source}" alt="{html.escape(metric)}" '
        'style="max-width:100%;margin:4px 12px 0 0;vertical-align:bottom;background:none">'
        for metric, source in sheet.pictures()
    )
    parts = [head, *(" · ".join(map(_pair, row)) for row in rows), images]
    parts += [f'<div style="{_QUIET};font-size:0.9em">{escape(line)}</div>' for line in lines]
    hue, body = colour(status), "".join(f"<div>{part}</div>" for part in parts if part)
    return {
        "text/plain": present.printable("\n".join(filter(None, [*text, *lines]))),
        "text/html": (
            f'<div class="hitl-run-receipt" lang="{sheet.language}" style="border-left:3px solid '
            f"{hue};background-color:{hue}12;border-radius:6px;padding:6px 12px;margin:2px 0;"
            f'max-width:720px;line-height:1.6;box-sizing:border-box;overflow-wrap:anywhere">{body}'
            "</div>"
        ),
    }


def _pair(pair: list[str]) -> str:
    return f'<span style="{_QUIET}">{escape(pair[0])}</span> <b>{escape(pair[1])}</b>'
