"""Let a paused run go on. In a notebook, with a PATH or last: reuse what people answered in an
earlier run, and ask the rest.

examples:
  hitl resume
  hitl resume --run sft
"""

import argparse
from pathlib import Path

from .._app import App
from .._core.errors import UsageError
from . import steer

_end_pause = steer.giving("resume")


def arguments(parser: argparse.ArgumentParser) -> None:
    means = "in a notebook: a log folder, a run's folder, an export, last or off"
    parser.add_argument("path", nargs="?", metavar="PATH", help=means)
    steer.arguments(parser)


def command(app: App, options: argparse.Namespace) -> None:
    if options.path is not None:
        raise UsageError(
            "hitl resume ends a pause, and takes only --run NAME. To reuse an earlier run's "
            f"answers, start your script with HITL_RESUME={options.path}"
        )
    _end_pause(app, options)


def magic(app: App, options: argparse.Namespace) -> None:
    source = options.path
    if source is None:
        try:
            return _end_pause(app, options)
        except UsageError as error:
            raise UsageError(f"{error} To reuse earlier answers: %hitl resume last") from None
    if options.run is not None:
        raise UsageError("Give a PATH to reuse answers, or --run to end a pause, and not both.")
    source = source if source in ("last", "off") else str(Path(source).expanduser().absolute())
    if (resume := app.run.restart_resume(None if source == "off" else source)) is None:
        print("Resume is off: every question goes to a person again.")
    elif resume.run is None:
        print("There is no earlier run to resume, so every question will be asked.")
    else:
        print(f"Resuming {resume.run}. Approvals are asked afresh. To end: %hitl resume off")
    return None
