"""Runs the user's rehearsal, and shows what it printed and returned."""

import contextlib
import io
from collections.abc import Callable

from .._core.model import Block
from .words import say


def show(rehearse: Callable[[], object], language: str) -> list[object]:
    title, printed = say(language, "dry_run"), io.StringIO()
    result: object = None
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            result = rehearse()
    except Exception as error:  # which the person who decides should know
        message = say(language, "dry_run_failed", error=f"{type(error).__name__}: {error}")
        result = Block("text", text=message, alert=True)
    lines = [printed.getvalue().rstrip()]
    if isinstance(result, str):
        lines, result = [*lines, result], None
    elif isinstance(result, list | tuple) and result:
        lines, result = [*lines, *map(str, result)], None
    if text := "\n".join(filter(None, lines)):
        return [Block("code", title, text), result]
    if result is None:
        return [Block("text", title, say(language, "dry_run_silent"))]
    return [result if isinstance(result, Block) else {title: result}]
