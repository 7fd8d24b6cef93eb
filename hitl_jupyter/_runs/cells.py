"""Logs a cell's ending, and sends its card. Only the kernel knows who is at its page."""

import os
from collections.abc import Callable
from pathlib import Path

from .._asking.launch import WRAPPER
from .._core.runs import Ending, Progress
from . import cards, identity, incidents, registry
from .endings import Details
from .own_process import OwnProcess
from .record import Process
from .registration import Registration


def log_if_watched(own: OwnProcess, ending: Ending, details: Details, *, is_long: bool) -> bool:
    """Not every cell, and not every typo of someone who never asked to be watched."""
    matters = ending.is_news or is_long or ending.progress != Progress()
    return own.is_asked_for and matters and own.asker.run.events.add(ending, details)


def teller(
    own: OwnProcess, registration: Registration | None, is_logged: bool
) -> Callable[[Ending, Details], None]:
    def tell(ending: Ending, details: Details) -> None:
        with own.guarded():
            known = registration.process if registration else None
            process = known or identity.describe(own, own.env.settings(), "")
            if ending.is_news and _has_been_told(process, ending):
                return
            card = cards.ending(process, process.origin.title, ending, details)
            if registration is not None:
                registration.send(card)
            if (registration is not None or own.asker.send(card)) and not is_logged:
                own.asker.run.events.add(ending, details)

    return tell


def _has_been_told(process: Process, ending: Ending) -> bool:
    """By another rank, or by a watched program that the cell ran."""
    if WRAPPER in os.environ or process.rank is not None:
        return not incidents.claim_ending(process, Path(process.log).parent, ending)
    return registry.follows_a_child(process, ending)
