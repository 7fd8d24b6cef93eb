"""Show whether you count as present, where questions go, and whether this run is watched.

examples:
  hitl status
"""

import argparse
import math

from .. import _transports
from .._app import App
from .._core.times import span
from .._guard import grants, policy

_PRESENCE = {
    None: "here",
    "away": "away, until %hitl back",
    "idle": "idle",
    "closed": "away: no page is open",
    "headless": "headless: nobody can be asked here",
}


def magic(app: App, options: argparse.Namespace) -> None:
    settings, desk = app.env.settings(), app.run.started_desk
    transport = _transports.chosen(settings)
    if target := _transports.of(settings).recipients()[0]:
        transport += f", to {target}"
    facts = {
        "presence": _PRESENCE[app.front.away(settings.idle_after)],
        "idle after": _length(settings.idle_after),
        "phone": transport,
        "watched": app.watch.describe()[1],
        "waits": ", ".join(f"{name} {_length(wait)}" for name, wait in settings.waits.items()),
        "log": desk.store.folder.path if desk else app.env.roots()[0],
        "open": ", ".join(ticket.id for ticket in desk.open_tickets) if desk else "",
        "autoguard": policy.of(app.env).mode,
        "allowed": ", ".join(sorted({grant.rule for grant in grants.within(app.env.folder)})),
    }
    print("\n".join(f"{name:<12}{value or 'none'}" for name, value in facts.items()))


def _length(seconds: float) -> str:
    return "never" if math.isinf(seconds) else span(seconds)
