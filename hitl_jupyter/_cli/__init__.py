"""The `hitl` command. `%hitl` shares its parser and most of its subcommands."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from .. import _app
from .._core.errors import Cancelled, Denied, HitlError, Unanswered
from .._core.text import printable
from . import parser
from .parser import DENIED, UNANSWERED, USAGE


def main(arguments: Sequence[str] | None = None) -> int:
    # A scheduler's SIGTERM should cancel an open question, as any other exit does.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, options = parser.parse(sys.argv[1:] if arguments is None else arguments, "command")
        app = _app.current()
        app.env.is_command = True
        status: int = (getattr(command, "command", None) or command.magic)(app, options) or 0
        sys.stdout.flush()
    except parser.Help as text:
        print(text)
        return 0
    except HitlError as error:
        print(printable(f"hitl: {error}"), file=sys.stderr)
        if isinstance(error, Unanswered | Cancelled):
            return UNANSWERED
        return DENIED if isinstance(error, Denied) else USAGE
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `hitl log | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
