"""Let an agent ask you questions: an MCP server on standard input and output.

Its tools are ask_user_question, request_confirmation and look_up_decisions. None answers a
question, and silence approves nothing.

examples:
  hitl mcp
  HITL_RUN_DIR=~/paper/.hitl hitl mcp --allow-defaults
"""

import argparse

from .. import _transports
from .._app import App
from .._core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    means = "let silence take the agent's recommendation, provisionally; never an approval"
    parser.add_argument("--allow-defaults", action="store_true", help=means)


def command(app: App, options: argparse.Namespace) -> int:
    transport = _transports.of(app.env.settings())
    if transport.uses_own_streams:
        raise UsageError(
            f"The {transport.name} transport would let the agent answer its own questions. "
            "Set HITL_TRANSPORT to another, or to none."
        )
    try:
        from .._agents import mcp_server
    except ImportError as error:
        raise UsageError(
            f"hitl mcp needs version 2 of the MCP SDK, and {error.name} is missing. "
            "Run: pip install 'hitl-jupyter[mcp]'"
        ) from None
    mcp_server.serve(app.server(prompts=False), allow_defaults=options.allow_defaults)
    return 0
