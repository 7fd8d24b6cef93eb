"""Acts on a run from outside it, for the chat and the shell alike."""

import contextlib
import os
import re
import signal
import sys
import time
from collections.abc import Sequence
from typing import Any, Literal

from .._core.errors import UsageError
from .._core.model import Outcome
from .._core.replies import plain
from .._core.text import clip
from .._log import lease
from .._log.mail import Letter
from .._util import records, waits
from . import orders
from .orders import Order
from .record import Request
from .registry import Member, WatchedRun
from .words import say

SETTING = re.compile(r"([^\s=:]+)(?:\s*[=:]\s*|\s+)(\S.*)", re.DOTALL)


class CannotStop(UsageError):
    """The code never asks whether it should."""


def named(runs: Sequence[WatchedRun], name: str) -> list[WatchedRun]:
    exact = [run for run in runs if name in (run.name, run.id, *run.keys)]
    return exact or [run for run in runs if plain(name) in map(plain, (run.name, *run.keys))]


def order_for(run: WatchedRun, kind: Any, setting: str, by: str | None, channel: str) -> Order:
    """Raises UsageError for one that the run would refuse."""
    process, language, names = run.reporter.process, run.language, ", ".join(run.knobs)
    if kind == "pause" and not process.reports_progress:
        raise UsageError(say(language, "cannot_pause"))
    if kind == "stop" and not any(each.process.checks_stop for each in run.active):
        raise CannotStop(say(language, "cannot_stop", run=run.name))
    if kind != "set":
        return Order(kind, by=by, channel=channel)
    if not (run.knobs and (found := SETTING.fullmatch(setting.strip()))):
        raise UsageError(
            say(language, "set_how" if names else "no_knobs", run=run.name, names=names)
        )
    alike = [name for name in run.knobs if name.casefold() == found[1].casefold()]
    if (name := alike[0] if len(alike) == 1 else found[1]) not in run.knobs:
        raise UsageError(say(language, "no_such_knob", name=clip(name, 40), names=names))
    bounds = run.knobs[name].bounds
    try:
        return Order("set", name, bounds.read(found[2]), by, channel)
    except ValueError:
        fits = bounds.describe(language)
        raise UsageError(say(language, "bad_value", name=name, fits=fits)) from None


def give(run: WatchedRun, order: Order) -> Letter:
    """The letter that the run will respond to. Ranks pass an order among themselves."""
    first = run.reporter
    if order.kind == "stop":
        first = next((each for each in run.active if each.process.checks_stop), first)
    for member in run.active if first.process.rank is None else ():
        process = member.process
        takes = order.name in process.knobs if order.kind == "set" else process.reports_progress
        if takes and member is not first:
            orders.send(member.folder, order)
    return orders.send(first.folder, order)


def response(letter: Letter, patience: float) -> Outcome | None:
    return waits.until(letter.response, patience)


def request(run: WatchedRun, kind: Literal["wait", "interrupt", "kill"]) -> bool:
    """Returns whether any process was reached. Only those that registered are signalled."""
    if kind == "interrupt" and sys.platform == "win32":  # only its own console can do that
        return False
    members, reached = run.active, kind == "wait"
    for member in members:
        records.write(member.folder.request, Request(kind, time.monotonic()))
        member.watcher.tell(member.folder)
    if kind != "wait" and run.lead.process.kind == "wrapper" and run.lead.is_active:
        orders.send(run.lead.folder, Order(kind))
        send_signal(run.lead, getattr(signal, "SIGCONT", 0))
        return lease.is_running(run.lead.process.owner)
    for member in members if kind != "wait" else ():
        if kind == "kill":
            reached |= send_signal(member, getattr(signal, "SIGKILL", signal.SIGTERM))
        elif member is run.lead or member.process.kind != "worker":
            reached |= send_signal(member, signal.SIGINT)
            send_signal(member, getattr(signal, "SIGCONT", 0))  # a stopped process would not notice
    return reached


def send_signal(member: Member, number: int, thread: int | None = None) -> bool:
    """Never to another process that has since been given its id."""
    pid = member.process.owner["pid"]
    if not (number and lease.is_running(member.process.owner)):
        return False
    # On Linux, a signal to a thread's id is taken by that thread, and cuts no other's sleep short.
    is_thread = thread is not None and os.access(f"/proc/{pid}/task/{thread}", os.F_OK)
    with contextlib.suppress(OSError):
        os.kill(thread if thread and is_thread else pid, number)
        return True
    return False
