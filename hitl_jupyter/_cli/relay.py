"""Carry the questions of offline compute nodes (HITL_TRANSPORT=relay) to your phone, and back.

Run it on a login node that shares their log folder. It also tells you when the host of a
watched run goes silent, whatever that run's transport. It can be restarted at any moment.

examples:
  hitl relay
  hitl relay --dir /scratch/project/.hitl
"""

import argparse
import time

from .. import _transports
from .._app import App
from .._core.errors import UsageError
from .._core.text import printable
from .._transports.relay.spool import Spool
from .._watcher import leases
from .._watcher.relay import LOOK, Relay
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_flags(parser, "--dir")


def command(app: App, options: argparse.Namespace) -> int:
    root = shared.roots(app, options)[0].absolute()
    settings = app.env.settings().replace(run_dir=root, run="relay")
    settings = _transports.behind_relay(settings)
    problems: list[str] = []
    channels = _transports.build(settings, problems.append)
    if problems or not channels:
        raise UsageError(problems[0] if problems else "The relay needs a phone. Run: hitl setup")
    for check in _transports.of(settings).checks():  # now, while someone is looking
        if check.status == "fail":
            app.env.warn(f"{check.name}: {check.detail}. {check.fix}")
    spool = Spool(settings.run_dir)
    if other := spool.relay():
        place = other["machine"].split()[0]
        raise UsageError(f"A relay already serves {spool.root}: process {other['pid']} on {place}.")
    desk = app.run.desk(settings)
    relay = Relay(spool, desk, channels, lambda text: print(printable(text), flush=True))
    try:
        print(f"Relaying the questions in {spool.root}. Ctrl-C ends it.", flush=True)
        while True:
            try:
                relay.step()
                leases.tell_of_lost(spool, spool.put)
            except OSError as error:  # a shared folder can fail for a while
                app.env.warn(f"{error}. The relay keeps trying.")
            time.sleep(LOOK)
    finally:
        relay.close()
