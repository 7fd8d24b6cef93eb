"""Run any program, and tell your phone if it fails, hangs or dies. Its output is its sign of life.

Its input, output, signals and exit status pass through.

examples:
  hitl run -- python train.py --lr 1e-4
  hitl run --stall 20m --name sft -- torchrun --nproc-per-node 8 train.py
"""

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .._app import App
from .._core.errors import UsageError
from .._core.text import printable
from .._runs import wrapper
from .._runs.arguments import read_name, read_stall
from .._util.foreground import leave_as
from . import watch
from .parser import Parser

_CANNOT_RUN, _NOT_FOUND = 126, 127  # as in a shell


def arguments(parser: argparse.ArgumentParser) -> None:
    watch.arguments(parser)
    parser.add_argument("program", nargs="*", metavar="-- PROGRAM", help="and its arguments")


def read(parser: Parser, words: Sequence[str]) -> argparse.Namespace:
    """Our flags end at `--` or at the first other word, and the rest is the program's."""
    count = 0
    while count < len(words) and words[count].startswith("-") and words[count] != "--":
        count += 2 if words[count] in ("--stall", "--name") else 1
    options, program = parser.read(words[:count]), list(words[count:])
    options.program = program[1:] if program[:1] == ["--"] else program
    return options


def command(app: App, options: argparse.Namespace) -> int:
    stall, name = read_stall(options.stall), read_name(options.name)
    if not options.program:
        raise UsageError("Give the program to run, as in: hitl run -- python train.py")
    program = options.program[0]
    try:
        if not (shutil.which(program) or Path(program).exists()):
            raise FileNotFoundError(2, "there is no such program")
        status = wrapper.run(app.watch, options.program, stall, name)
    except OSError as error:
        print(printable(f"hitl: {program} cannot be run: {error.strerror}."), file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
    app.watch.close()  # `leave_as` may not return
    return leave_as(status)
