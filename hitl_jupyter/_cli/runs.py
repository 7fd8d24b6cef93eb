"""List your watched runs on this host, from any folder: those that live, and last week's.

examples:
  hitl runs
  hitl runs --json
"""

import argparse
import time

from .._app import App
from .._core.model import Json
from .._core.text import clip, printable
from .._core.times import span, to_iso
from .._core.values import label_of
from .._runs import cards, registry
from .._runs.registry import WatchedRun
from . import shared

_ENDED = 15  # how many are listed for people


def arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_flags(parser, "--json")


def magic(app: App, options: argparse.Namespace) -> None:
    runs = [run for run in registry.runs() if run.active or run.is_worth_listing]
    if options.json:
        shared.print_json(map(row, runs))
        return
    live, ended = [run for run in runs if run.active], [run for run in runs if not run.active]
    texts = [_described(run) for run in [*ended[-_ENDED:], *live]]
    print(printable("\n\n".join(texts)) or "No watched runs on this host.")


def row(run: WatchedRun) -> dict[str, Json]:
    lead, ending, progress = run.lead.process, run.ending, run.reporter.process.progress
    return {
        "run": run.id,
        "name": run.name,
        "folder": lead.folder,
        "pid": lead.pid,
        "state": run.state,
        "cause": ending.cause() if ending else None,
        "step": progress.step,
        "total": progress.total,
        "metrics": progress.metrics,
        "knobs": {name: knob.value for name, knob in run.knobs.items()},
        "started_at": to_iso(run.began),
        "ended_at": to_iso(ending.at) if ending else None,
    }


def _described(run: WatchedRun) -> str:
    lead, process, ending = run.lead.process, run.reporter.process, run.ending
    when = f"for {span(time.time() - run.began)}, pid {lead.pid}"
    if ending is not None:
        when = f"{span(time.time() - ending.at)} ago" + f": {ending.cause()}" * bool(ending.reason)
    numbers = [f"step {step}"] if (step := cards.step_text(process.progress)) else []
    numbers += [f"{name} {cards.metric_text(v)}" for name, v in process.progress.metrics.items()]
    numbers += [f"{span(process.time_left)} left"] if process.time_left and not ending else []
    knobs = ", ".join(f"{name} {label_of(knob.value)}" for name, knob in run.knobs.items())
    lines = [", ".join(numbers), knobs and f"knobs: {knobs}", f"{run.id} in {lead.folder}"]
    details = (f"  {clip(line, 300)}" for line in lines if line)
    return "\n".join([f"{run.name}: {run.state} {when}", *details])
