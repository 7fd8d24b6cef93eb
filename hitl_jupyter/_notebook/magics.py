"""Registers `%hitl` and `%%hitl`."""

import textwrap
from typing import Any

from IPython.core.magic import no_var_expand

from .. import _wiring
from .._cli import parser
from .._core.errors import HitlError
from . import autoguard, gate, syntax


def load(shell: Any) -> None:
    unload(shell)
    front = _wiring.current().front

    # Not expanded, so that a question can say "costs $5" or "{x}".
    @no_var_expand
    def line_magic(line: str) -> Any:
        try:
            command, options = parser.parse(parser.split(line), "magic")
            return command.magic(options)
        except parser.Help as text:
            return print(text)
        except HitlError:
            front.before_raising()
            raise

    # A cell that is run as usual never gets here: syntax.py has put a gate in its first line.
    @no_var_expand
    def cell_magic(line: str, cell: str) -> None:
        if gate.pass_through(shell, line, cell):
            with shell.hitl_autoguard.covering(cell):
                shell.run_cell(cell).raise_error()

    line_magic.__doc__ = parser.overview("magic")
    cell_magic.__doc__ = textwrap.dedent(gate.make_parser().format_help())
    shell.register_magic_function(line_magic, "line", "hitl")
    shell.register_magic_function(cell_magic, "cell", "hitl")
    syntax.install(shell)
    autoguard.install(shell)


def unload(shell: Any) -> None:
    """The tap stays: `hitl.ask` needs it with or without the magics."""
    for kind in ("line", "cell"):
        shell.magics_manager.magics[kind].pop("hitl", None)
    syntax.uninstall(shell)
    autoguard.uninstall(shell)
