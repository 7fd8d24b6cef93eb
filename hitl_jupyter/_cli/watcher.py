"""Show or stop your watchers on this host. One starts when a run needs it, and leaves by itself.

examples:
  hitl watcher
  hitl watcher stop
"""

import argparse

from .._app import App
from .._core.errors import HitlError
from .._core.model import Json
from .._log import lease
from .._runs import folders, registry
from .._util import files, waits
from . import shared

_PATIENCE = 10.0


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("status", "stop"), default="status")
    shared.add_flags(parser, "--json")


def magic(app: App, options: argparse.Namespace) -> None:
    alive = {each: holder for each in folders.all_watchers() if (holder := each.holder())}
    rows = [_row(folder, holder) for folder, holder in alive.items()]
    if options.action == "stop":
        _stop(alive)
    if options.json:
        shared.print_json(rows)
        return
    for row in rows:
        if options.action == "stop":
            again = " Its live runs will start another." if row["runs"] else ""
            print(f"Stopped the watcher {row['pid']}.{again}")
        else:
            runs = ", ".join(row["runs"]) or "no run"
            print(
                f"The watcher {row['pid']} watches {runs}, and keeps {row['cards']} card(s) open."
            )
            print(f"  Any errors are in {row['errors']}")
    if not rows:
        print("No watcher is running.")


def _row(folder: folders.WatcherFolder, holder: Json) -> dict[str, Json]:
    members = filter(None, map(registry.read, folder.told_of()))
    runs = [run.name for run in registry.joined(each for each in members if each.is_alive)]
    cards = len(files.names(folder.spool.requests))
    return {"pid": holder["pid"], "runs": runs, "cards": cards, "errors": str(folder.errors)}


def _stop(alive: dict[folders.WatcherFolder, Json]) -> None:
    for folder in alive:
        files.append(folder.stop, b"", sync=False)
    waits.until(lambda: not any(map(lease.is_running, alive.values())), _PATIENCE)
    if left := [holder["pid"] for holder in alive.values() if lease.is_running(holder)]:
        raise HitlError(f"The watcher {left[0]} does not respond. To end it: kill -9 {left[0]}")
