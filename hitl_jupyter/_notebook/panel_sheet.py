"""A run as its panel and its receipt show it: redacted, and in the person's language."""

from __future__ import annotations

import base64
import functools
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._core import charts
from .._core.times import wall
from .._core.values import label_of
from .._review.run_description import change_line
from .._runs import cards, words

if TYPE_CHECKING:
    from .._core.model import Json
    from .._core.runs import Change, Curves, RunState
    from .._runs.knob import Knob
    from .._runs.watch import Watch

_LIVE_CHANGES = 4
_say = words.say.extended(
    {
        "panel_set": ("Set", "设置"),
        "panel_sent": ("It takes effect at the next step.", "将在下一步生效。"),
        "panel_paused": ("Until {time}", "将于 {time} 自动继续"),
        "panel_stopping": ("It has been asked to stop.", "已要求停止。"),
        "panel_ended": (
            "The kernel has ended. This is how the run last stood.",
            "内核已结束。以下是该运行最后的状态。",
        ),
        "panel_as_of": ("as of {time}", "截至 {time}"),
        "panel_in_thread": ("It goes on in a thread.", "它仍在线程中继续运行。"),
        "panel_earlier": ("The log has the other changes.", "其余变更见日志。"),
    }
)


class PanelSheet:
    def __init__(self, watch: Watch) -> None:
        self.watch, self._steering, self.language = watch, watch.steering, watch.env.language()
        self.say = functools.partial(_say, self.language)
        self.redact = watch.env.redactor()

    def name(self) -> str:
        return self.redact(self.watch.env.origin(None).title)

    def facts(self, *, with_time_left: bool) -> list[list[str]]:
        metrics = self._steering.metrics
        left = metrics.time_left() if with_time_left else None
        blocks = cards.progress_block(metrics.progress(), left, self.language)
        return [[self.redact(name), value] for block in blocks for name, value in block.rows]

    def knobs(self) -> list[dict[str, Json]]:
        return list(map(self._knob, self._steering.controls.knobs.values()))

    def changes(self) -> tuple[Change, ...]:
        return tuple(self._steering.controls.changes)

    def change_lines(self, most: int) -> list[str]:
        kept = sorted(self.changes(), key=charts.precedence)[-most:]
        # A chat knows people by long ids, which say nothing and would be saved with the notebook.
        kept = [c if c.channel in ("dialog", "cli") else replace(c, by=None) for c in kept]
        return [
            self.redact(change_line(c, self.language)) for c in sorted(kept, key=lambda c: c.at)
        ]

    def curves(self) -> Curves:
        curves = self._steering.metrics.curves()
        return {self.redact(name): points for name, points in curves.items() if points}

    def pictures(self) -> list[list[str]]:
        """Each metric's name, and its chart as a data URI."""
        pictures, changes = [], self.changes()
        for name, points in self.curves().items():
            # A thinned curve's last point may not be the latest value, which is shown above it.
            svg = charts.as_svg(name, points, changes, self.language, with_value=False).encode()
            pictures.append([name, f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"])
        return pictures

    def live(self) -> dict[str, Json]:
        """For js/widget/panel.js."""
        meter, until = self.watch.meter, self._steering.controls.paused_until
        name, state, note, buttons = self.name(), self._state(), "", []
        if until is not None:
            note = self.say("panel_paused", time=wall(until, time.time()))
            buttons = [["pause", self.say("do_extend")], ["resume", self.say("do_resume")]]
        elif meter.should_stop:
            note = self.say("panel_stopping")
        elif meter.has_progress:
            buttons = [["pause", self.say("do_pause")]]
        if meter.checks_stop and not meter.should_stop:
            buttons.append(["stop", self.say("do_stop")])
        step, total = meter.step, meter.total
        return {
            "language": self.language,
            "name": name,
            "state": state,
            "label": self.say(f"run_{state}"),
            "note": note,
            "done": min(1, step / total) if total and step >= 0 else None,
            "facts": self.facts(with_time_left=state == "running"),
            "knobs": self.knobs(),
            "buttons": buttons,
            "changes": self.change_lines(_LIVE_CHANGES),
            "words": {key: self.say(f"panel_{key}") for key in ("set", "sent", "ended")}
            | {"progress": self.say("progress")},
        }

    def _state(self) -> RunState:
        if self._steering.controls.paused_until is not None:
            return "paused"
        if self.watch.asker.run.is_waiting:
            return "waiting"
        process = self.watch.registration.process if self.watch.registration else None
        if process and process.limit and time.monotonic() - process.alive_at > process.limit:
            return "stalled"
        return "running"

    def _knob(self, knob: Knob[Any]) -> dict[str, Json]:
        bounds, value = knob.bounds, knob.current
        return {
            "name": knob.name,
            "control": "list" if bounds.choices else "switch" if bounds.type == "bool" else "field",
            "text": self.redact(label_of(value)),
            "on": value is True,
            "choices": [self.redact(label_of(choice)) for choice in bounds.choices],
            "pick": bounds.choices.index(value) if bounds.choices else -1,
            "range": self.redact(bounds.describe(self.language)),
        }
