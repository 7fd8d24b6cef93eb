"""The notices that tell of a run: its ending, a stall, and how it stands."""

import base64
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .._core import charts
from .._core.model import Block, Button, Json, Notice
from .._core.runs import Ending, Progress, RunState
from .._core.text import clip
from .._core.times import span, wall
from .._core.values import label_of
from .._util import plot
from .record import KnobState, Process
from .registry import WatchedRun
from .words import say

_LEVELS: dict[str, Json] = {
    "failed": "error",
    "died": "error",
    "finished": "success",
    "stalled": "warning",
}
_METRICS, _CELL_LINES, _KNOBS_WITH_BUTTONS = 10, 12, 3


def key_for(kind: str, run_key: str, mark: object) -> str:
    return f"{kind} {run_key} {mark}"


def run_key_in(key: str | None) -> str | None:
    """Which run a card is about, so that a command can name one by quoting it."""
    kind, run_key, _ = f"{key}  ".split(" ", 2)
    return run_key if kind in ("ended", "stall", "status", "confirm") else None


def about(
    process: Process, key: str, state: RunState, text: str, context: Sequence[Block] = ()
) -> Notice:
    level, blocks = _LEVELS.get(state, "info"), tuple(context)
    return Notice(
        key, text, time.time(), level, blocks, process.language, process.origin, (), state
    )


def ending(
    process: Process, name: str, end: Ending, details: Sequence[Block], key: str | None = None
) -> Notice:
    language = process.language
    if process.rank is not None and end.is_bad:
        name = say(language, "of_rank", name=name, rank=process.rank)
    words = {"name": name, "cause": end.cause(language), "cell": end.cell}
    kind = "cell" if end.cell is not None and end.is_bad else "ended"
    text = say(language, f"{kind}_{end.state}", length=span(end.at - end.began, language), **words)
    if end.line and not any(end.line in block.text for block in details):
        details = [Block("code", text=end.line), *details]
    context = [*progress_block(end.progress, None, language, "last_progress"), *details]
    notice = about(process, key or key_for("ended", process.key, end.at), end.state, text, context)
    return replace(notice, at=end.at, level="error" if end.is_news else notice.level)


def stall(run: WatchedRun, key: str, quiet: float, where: Sequence[Block], note: str) -> Notice:
    text = say(run.language, "stalled", name=run.name, length=span(quiet, run.language))
    progress = progress_block(run.reporter.process.progress, None, run.language, "last_progress")
    context = [*where, *progress, *output_block(run.output, run.language)]
    notice = about(_named(run), key, "stalled", f"{text} {note}".strip(), context)
    return replace(notice, buttons=buttons(run, "wait", "interrupt", "kill"))


def status(run: WatchedRun, key: str) -> Notice:
    """Draws a picture, which can take a second."""
    process, language, history = run.reporter.process, run.language, run.history()
    text, context = run.name, progress_block(process.progress, process.time_left, language)
    if process.paused_until is not None:
        text = say(language, "pause_ends", name=text, time=wall(process.paused_until, time.time()))
    elif process.is_stopping:
        text = say(language, "is_stopping", name=text)
    lines = [f"{name} {charts.sparkline(points)}" for name, points in history.curves.items()][:4]
    if lines and (picture := plot.picture(history.curves, history.changes, language)):
        drawn = base64.b64encode(picture).decode()
        context.append(
            Block("image", text=drawn, mime="image/png", rows=tuple((each,) for each in lines))
        )
    elif lines:
        context.append(Block("code", text="\n".join(lines)))
    if rows := tuple((name, _described(knob, language)) for name, knob in run.knobs.items()):
        context.append(Block("fields", say(language, "knobs"), rows=rows))
    if not lines:
        context += output_block(run.output, language) or cell_block(process)
    notice = about(_named(run), key, run.state, text, context)
    return replace(notice, buttons=tuple(_controls(run)))


def buttons(run: WatchedRun, *names: str) -> tuple[Button, ...]:
    return tuple(Button(say(run.language, f"do_{name}"), f"/{name} {run.key}") for name in names)


def progress_block(
    progress: Progress, time_left: float | None, language: str, title: str = "progress"
) -> list[Block]:
    rows = [(say(language, "step"), step_text(progress))] if progress.step is not None else []
    rows += [(name, metric_text(value)) for name, value in progress.metrics.items()][:_METRICS]
    if time_left is not None:
        rows.append((say(language, "time_left"), span(time_left, language)))
    return [Block("fields", say(language, title), rows=tuple(rows))] if rows else []


def step_text(progress: Progress) -> str:
    step, total = progress.step, progress.total
    if step is None or not total:
        return "" if step is None else charts.step_text(step)
    return f"{charts.step_text(step)} / {charts.step_text(total)} ({int(100 * step / total)}%)"


def metric_text(value: Json) -> str:
    return charts.number(value) if isinstance(value, float) else str(value)


def output_block(output: str, language: str) -> list[Block]:
    lines = "\n".join(output.splitlines()[-12:])
    return [Block("code", say(language, "last_output"), lines)] if lines else []


def cell_block(process: Process) -> list[Block]:
    lines = [clip(line, 120) for line in process.code.strip().splitlines()]
    shown = lines if len(lines) <= _CELL_LINES else [*lines[: _CELL_LINES - 1], "…"]
    title = say(process.language, "the_cell", cell=process.cell)
    return [Block("code", title, "\n".join(shown))] if shown else []


def _named(run: WatchedRun) -> Process:
    return replace(run.lead.process, origin=run.origin)


def _described(knob: KnobState, language: str) -> str:
    return f"{label_of(knob.value)} ({knob.bounds.describe(language)})"


def _controls(run: WatchedRun) -> Iterator[Button]:
    process = run.reporter.process
    for name, knob in list(run.knobs.items())[:_KNOBS_WITH_BUTTONS]:
        for value in _likely_values(knob):
            yield Button(f"{name} → {label_of(value)}", f"/set {run.key} {name} {label_of(value)}")
    if run.state == "paused":
        yield from buttons(run, "resume")
        yield Button(say(run.language, "do_extend"), f"/pause {run.key}")
    elif process.reports_progress:
        yield from buttons(run, "pause")
    yield from buttons(run, "stop", "status")


def _likely_values(knob: KnobState) -> Iterator[Json]:
    """Each button names its value, so a tap on an old card does what the card says."""
    value, bounds = knob.value, knob.bounds
    values = list(bounds.choices[:5]) or ([not value] if bounds.type == "bool" else [])
    if not values and bounds.type != "str":
        values = [value // 2 if bounds.type == "int" else float(f"{value / 2:.6g}"), value * 2]
    for each in values:
        try:
            if bounds.check(each) != value:
                yield each
        except ValueError:
            pass
