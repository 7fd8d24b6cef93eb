"""Let an agent ask you questions: an MCP server on standard input and output.

Its tools are ask_user_question, request_confirmation and look_up_decisions. None answers a
question, and silence approves nothing.

examples:
  hitl mcp
  HITL_RUN_DIR=~/paper/.hitl hitl mcp --allow-defaults
"""

import argparse

from .. import _transports, _wiring
from .._agents.serving import become_server
from .._core.errors import UsageError


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-defaults",
        action="store_true",
        help="let silence take the agent's recommendation, provisionally; never an approval",
    )


def command(options: argparse.Namespace) -> int:
    if _transports.chosen(_wiring.current().settings()) == "stdio":
        raise UsageError(
            "The stdio transport would let the agent answer its own questions. "
            "Set HITL_TRANSPORT to another, or to none."
        )
    try:
        from .._agents import mcp_server
    except ImportError as error:
        raise UsageError(
            f"hitl mcp needs version 2 of the MCP SDK, and {error.name} is missing. "
            "Run: pip install 'hitl-jupyter[mcp]'"
        ) from None
    become_server(prompts=False)
    mcp_server.serve(allow_defaults=options.allow_defaults)
    return 0
