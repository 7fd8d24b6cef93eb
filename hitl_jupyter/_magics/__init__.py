"""Registers `%hitl` and `%%hitl`."""

from typing import Any

from IPython.core.magic import no_var_expand

from .. import _app
from .._core.errors import HitlError
from . import autoguard, runs, syntax


def load(shell: Any) -> None:
    unload(shell)
    _app.current()

    # Not expanded, so that a question can say "costs $5" or "{x}".
    @no_var_expand
    def line_magic(line: str) -> Any:
        """Ask a person, and log the decision. For the subcommands, run: %hitl --help"""
        from .._cli import parser

        try:
            command, options = parser.parse(parser.split(line), "magic")
            return command.magic(_app.current(), options)
        except parser.Help as text:
            return print(text)
        except HitlError:
            _app.current().front.before_raising()
            raise

    # A cell that is run as usual never gets here: syntax.py has put a gate in its first line.
    @no_var_expand
    def cell_magic(line: str, cell: str) -> None:
        """Run this cell only once a person approves."""
        from . import gate

        if gate.pass_through(shell, line, cell):
            with shell.hitl_autoguard.covering(cell):
                shell.run_cell(cell).raise_error()

    # IPython's `?` calls these, so the parsers need not be built until then.
    vars(line_magic)["getdoc"], vars(cell_magic)["getdoc"] = _line_help, _cell_help
    shell.register_magic_function(line_magic, "line", "hitl")
    shell.register_magic_function(cell_magic, "cell", "hitl")
    syntax.install(shell)
    runs.install(shell)
    autoguard.install(shell)  # last, since it may ask about the rest of this cell


def _line_help() -> str:
    from .._cli import parser

    return parser.overview("magic")


def _cell_help() -> str:
    from . import gate

    return gate.make_parser().format_help()


def unload(shell: Any) -> None:
    """The tap stays: `hitl.ask` needs it with or without the magics."""
    for kind in ("line", "cell"):
        shell.magics_manager.magics[kind].pop("hitl", None)
    syntax.uninstall(shell)
    autoguard.uninstall(shell)
