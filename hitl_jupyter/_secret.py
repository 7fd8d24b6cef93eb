"""Secrets: asked for only where the person is at the keyboard, and never logged or sent."""

from __future__ import annotations

import os
import re

from ._api import Duration, checks_keywords, start
from ._core.errors import Unanswered, UsageError
from ._core.words import say
from ._request import Request


class Secret(str):
    """A str that does not show itself as a cell's result or in a traceback's values."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<secret>"


@checks_keywords
def secret(name: str, *, timeout: Duration | None = None) -> str:
    """The environment variable `name`; if it is unset, ask at a masked prompt, once per process.

    The phone is told only that it is needed. Where nobody can type, it raises `Unanswered`.
    """
    from ._wiring import current

    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise UsageError("secret() takes the name of an environment variable, such as 'HF_TOKEN'.")
    runtime = current()
    if value := os.environ.get(name) or runtime.secrets.get(name):
        runtime.secrets[name] = value
        return Secret(value)
    request = Request(
        say(runtime.settings().language, "secret_needed", name=name),
        key=f"secret:{name}",
        type=str,
        secret=True,
        # With no keyboard there is no way to answer, so waiting would only waste the machine.
        timeout=1 if runtime.front.is_headless() else timeout,
    )
    try:
        runtime.secrets[name] = value = start(request, None).result()
    except Unanswered as error:
        raise Unanswered(f"{error} Set {name} in the environment, and run it again.") from None
    return Secret(value)
