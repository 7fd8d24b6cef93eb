"""What `set`, `pause`, `resume` and `stop` have in common."""

import argparse
from collections.abc import Callable

from .._app import App
from .._core.errors import UsageError
from .._core.text import printable
from .._runs import control, registry
from .._runs.words import say

_PATIENCE = 5.0


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run", metavar="NAME", help="which one, by its name or its id")


def giving(kind: str) -> Callable[[App, argparse.Namespace], None]:
    def magic(app: App, options: argparse.Namespace) -> None:
        run, setting = _chosen(app, options.run), " ".join(getattr(options, "setting", ()))
        try:
            order = control.order_for(run, kind, setting, app.env.user, "cli")
        except control.CannotStop as why:
            raise UsageError(f"{why} To do that: kill -INT {run.lead.process.pid}") from None
        outcome = control.response(control.give(run, order), _PATIENCE)
        if outcome is None:
            print(printable(say(run.language, "will_land", run=run.name)))
        elif outcome.kind == "accepted":
            print(printable(f"{run.name}: {outcome.message}"))
        else:
            raise UsageError(f"{run.name}: {outcome.message}")

    return magic


def _chosen(app: App, name: str | None) -> registry.WatchedRun:
    own = app.watch.registration and app.watch.registration.process.key
    # Not the kernel whose cell runs this command.
    live = [run for run in registry.runs() if run.active and own not in run.keys]
    live = [run for run in live if run.is_steered] or live
    runs = live if name is None else control.named(live, name)
    if len(runs) == 1:
        return runs[0]
    listed = ", ".join(f"{run.name} ({run.key})" for run in runs or live)
    if not live:
        raise UsageError("No watched run is alive on this host.")
    problem = f"{len(runs)} runs could be meant" if runs else f"No live run is named {name!r}"
    raise UsageError(f"{problem}. Choose one with --run: {listed}.")
