"""Secrets: asked for only where the person is at the keyboard, and never logged or sent."""

import os
import re

from .. import _app
from .._asking.arguments import make_request
from .._asking.terms import Duration
from .._core.errors import Unanswered, UsageError
from .._core.words import say
from .keywords import public


class Secret(str):
    """A str that does not show itself as a cell's result or in a traceback's values."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<secret>"


@public()
def secret(name: str, *, timeout: Duration | None = None) -> str:
    """Get a secret from the environment. If it is not there, ask at a masked prompt, once.

    The phone is told only that it is needed, and the value is never logged.

    Args:
        name: the environment variable, such as "HF_TOKEN".
        timeout: seconds, or text such as "90s", "5m", "8h" or "never".

    Returns:
        The secret, as a str whose repr hides it.

    Raises:
        Unanswered: nobody typed it, or there is no keyboard, as under papermill.
        Cancelled: a person pressed Stop.
        UsageError: an argument or a setting is wrong.
    """
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise UsageError("secret() takes the name of an environment variable, such as 'HF_TOKEN'.")
    app = _app.current()
    if not (value := os.environ.get(name) or app.env.secrets.get(name)):
        request = make_request(
            say(app.env.settings().language, "secret_needed", name=name),
            key=f"secret:{name}",
            type=str,
            secret=True,
            # With no keyboard there is no way to answer, so waiting would only waste the machine.
            timeout=1 if app.front.is_headless() else timeout,
        )
        try:
            value = app.asker.submit(request).result()
        except Unanswered as error:
            raise Unanswered(f"{error} Set {name} in the environment, and run it again.") from None
    app.env.secrets[name] = value
    return Secret(value)
