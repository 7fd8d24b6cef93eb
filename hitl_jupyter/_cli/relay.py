"""Carry the questions of offline compute nodes (HITL_TRANSPORT=relay) to your phone, and back.

Run it on a login node that shares their log folder. It can be restarted at any moment.

examples:
  hitl relay
  hitl relay --dir /scratch/project/.hitl
"""

import argparse
import time
from dataclasses import replace

from .. import _transports, _wiring
from .._cluster.relay import LOOK, Relay
from .._cluster.spool import Spool
from .._core.errors import UsageError
from .._core.present import printable
from .._setup import doctor
from . import shared


def arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_folder(parser)


def command(options: argparse.Namespace) -> int:
    runtime = _wiring.current()
    settings = replace(runtime.settings(), run_dir=shared.roots(options)[0].absolute(), run="relay")
    settings = _transports.behind_relay(settings)
    problems: list[str] = []
    channels = _transports.build(settings, problems.append)
    if problems or not channels:
        raise UsageError(problems[0] if problems else "The relay needs a phone. Run: hitl setup")
    for check in doctor.probe(settings):  # now, while someone is looking
        if check.status == "fail":
            runtime.warn(f"{check.name}: {check.detail}. {check.fix}")
    spool = Spool(settings.run_dir)
    if other := spool.relay():
        place = other["machine"].split()[0]
        raise UsageError(f"A relay already serves {spool.root}: process {other['pid']} on {place}.")
    relay = Relay(
        spool, runtime.desk(settings), channels, lambda t: print(printable(t), flush=True)
    )
    try:
        print(f"Relaying the questions in {spool.root}. Ctrl-C ends it.", flush=True)
        while True:
            try:
                relay.step()
            except OSError as error:  # a shared folder can fail for a while
                runtime.warn(f"{error}. The relay keeps trying.")
            time.sleep(LOOK)
    finally:
        relay.close()
