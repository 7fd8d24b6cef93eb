"""The ending of a script or a cell that was alive to see it, and what may be shown of it."""

import re
import time
import traceback
from collections.abc import Callable
from dataclasses import replace

from .._core import life
from .._core.errors import HitlError, UsageError
from .._core.life import Exit
from .._core.model import Block
from .._core.runs import Ending
from .._core.text import clip
from . import stacks

Details = tuple[Block, ...]
_PRIVATE = re.compile(r"--private|private\s*=\s*True")


def is_private(code: str) -> bool:
    return bool(_PRIVATE.search(code))


def exit_by(error: BaseException) -> Exit:
    if not isinstance(error, SystemExit):
        follows_ctrl_c = isinstance(error.__context__, KeyboardInterrupt)
        return Exit(exception=type(error).__name__, was_interrupted=follows_ctrl_c)
    return Exit(
        int(error.code) % 256 if isinstance(error.code, int) else int(error.code is not None)
    )


def describe(
    exit: Exit,
    error: BaseException | None,
    redact: Callable[[str], str],
    is_private: bool,
    with_data: bool,
) -> tuple[Ending, Details]:
    """Without `with_data`, only one line of code: a message can hold the user's data."""
    # Whoever denied or stopped it knows already, and a block has had its own card.
    if isinstance(error, HitlError) and not isinstance(error, UsageError):
        return Ending("stopped", time.time(), "refused", type(error).__name__), ()
    ending = life.ending(exit, time.time())
    if error is None or is_private or not ending.is_bad:
        return ending, ()
    stack = stacks.users_own(stacks.places(traceback.walk_tb(error.__traceback__)))
    own = [place for place in stack if place.file == stack[0].file]
    ending = replace(ending, line=clip(redact(own[-1].code.strip()), 200) if own else "")
    if not with_data:
        return ending, ()
    message = "".join(traceback.format_exception_only(type(error), error)).strip()
    message = clip(redact(clip(message, 100_000, middle=True)), 1500, middle=True)
    return ending, (Block("code", text=f"{redact(stacks.as_text(stack))}\n{message}".strip()),)
