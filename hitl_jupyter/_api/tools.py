"""`capture` and `resolve`, for pipelines and agents."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .. import _app
from .._agents import evidence, tool_results
from .._asking.terms import Duration
from .._core import times
from .keywords import public


@public()
def capture(
    command: str | Sequence[str | os.PathLike[str]],
    *,
    timeout: Duration = 60,
    cwd: str | os.PathLike[str] | None = None,
) -> evidence.Captured:
    """Run a command, and keep what came of it as evidence for `needs_human`.

        check = hitl.capture("nvidia-smi -L")
        if not check.ok:
            hitl.needs_human("No GPU on this node", evidence=check)

    Args:
        command: a string goes through the shell, and a list does not.
        timeout: seconds, or text such as "90s". The command is stopped after that.
        cwd: the folder to run it in.

    Returns:
        An object with `cmd`, `exit_code`, `output` and `ok`. A failure is a result, not an error:
        as in a shell, a missing program gives 127 and a timeout 124.

    Raises:
        UsageError: an argument or a setting is wrong.
    """
    return evidence.capture(command, times.seconds(timeout), cwd, _app.current().env.redactor())


@public()
def resolve(
    result: Mapping[str, Any] | str, *, timeout: Duration | None = None, key: str | None = None
) -> Any:
    """Put a tool's request to a person, and wait.

        if hitl.resolve({"needsConfirmation": True, "confirmationMessage": "Delete the bucket?"}):
            ...

    Args:
        result: the tool's dict, or its JSON.
        timeout: takes the place of the result's `timeoutMs`.
        key: names the decision across runs.

    Returns:
        A bool for `needsConfirmation`. For `needsUserInput`, the text, the chosen option or a
        list of them.

    Raises:
        Unanswered: nobody answered. A tool cannot give a default.
        Cancelled: a person pressed Stop.
        UsageError: the result asks for nothing, or cannot be read.
    """
    return _app.current().asker.submit(*tool_results.read(result, timeout, key)).result()
