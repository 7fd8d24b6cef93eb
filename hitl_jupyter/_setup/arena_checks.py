"""Tries each member of the arena now, and not first on the night that it is needed."""

import threading
from collections.abc import Iterator

from .._agents import arena
from .._agents.arena.models import NoReply
from .._config import Settings
from .check import Check

_PROMPT = "This is a test of the connection. Reply with the one word: OK"
_PATIENCE = 60.0
_FIX = "Check that member in the arena's settings. A command's paths must be absolute"


def probe(settings: Settings, *, send: bool) -> Iterator[Check]:
    warnings: list[str] = []
    models = arena.models_of(settings, warnings.append)
    yield from (Check("arena", "fail", text.rstrip("."), "Set both") for text in warnings)
    for model in models if send else ():
        try:
            model.ask(_PROMPT, _PATIENCE, threading.Event())
        except NoReply as why:
            yield Check("arena", "fail", f"{model.member.name}: {why}", _FIX)
        else:
            yield Check("arena", "ok", f"{model.member.name} replies")
