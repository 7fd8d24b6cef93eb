"""Show whether you count as present, where questions go, and where the log is.

examples:
  hitl status
"""

import argparse
import math

from .. import _transports, _wiring
from .._core.times import span

_PRESENCE = {
    None: "here",
    "away": "away, until %hitl back",
    "idle": "idle",
    "closed": "away: no page is open",
    "headless": "headless: nobody can be asked here",
}


def magic(options: argparse.Namespace) -> None:
    runtime = _wiring.current()
    settings, desk = runtime.settings(), runtime.started_desk
    transport = _transports.chosen(settings)
    if transport != "none" and (target := _transports.audience(settings)[0]):
        transport += f", to {target}"
    facts = {
        "presence": _PRESENCE[runtime.away(settings.idle_after)],
        "idle after": _length(settings.idle_after),
        "phone": transport,
        "waits": ", ".join(f"{name} {_length(wait)}" for name, wait in settings.waits.items()),
        "log": desk.store.folder.path if desk else runtime.roots()[0],
        "open": ", ".join(ticket.id for ticket in desk.open_tickets) if desk else "",
    }
    print("\n".join(f"{name:<12}{value or 'none'}" for name, value in facts.items()))


def _length(seconds: float) -> str:
    return "never" if math.isinf(seconds) else span(seconds)
