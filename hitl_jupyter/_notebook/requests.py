"""Tells a person's cells from the code that their editor runs for itself."""

import re
import threading
from collections.abc import Callable
from typing import Any

# VS Code asks for completions, and for the help beside them, by running these.
_TYPING = re.compile(r"return get_ipython\(\)\.kernel\.do_(complete|inspect)\(")


def current(kernel: Any) -> dict[str, Any]:
    """The execute request that is running or ran last, or {} while the kernel starts."""
    try:
        message: dict[str, Any] = kernel.get_parent("shell")
    except Exception:
        return {}
    return message if message.get("header", {}).get("msg_type") == "execute_request" else {}


def is_hidden(request: dict[str, Any]) -> bool:
    """Whether it is an editor's own, as for completions or a view of the variables.

    Those are not always silent. They leave the history and the queue of cells alone, and belong
    to no cell. A program that only keeps its code out of the history still runs cells.
    """
    content = request.get("content", {})
    is_aside = not (content.get("store_history", True) or content.get("stop_on_error", True))
    return bool(content.get("silent")) or (is_aside and not cell_id(request))


def in_hidden(shell: Any) -> bool:
    """Whether this thread is running a hidden request. Another thread only outlasts one."""
    on_main = threading.current_thread() is threading.main_thread()
    return on_main and is_hidden(current(getattr(shell, "kernel", None)))


def on_cells(shell: Any, event: str, handler: Callable[[Any], None]) -> None:
    """Register for `pre_run_cell` or `post_run_cell`, which IPython fires for hidden ones too."""
    shell.events.register(event, lambda given: None if in_hidden(shell) else handler(given))


def shows_typing(request: dict[str, Any]) -> bool:
    """Not every hidden request does: the variables are read again after each cell of Run All."""
    return is_hidden(request) and bool(_TYPING.search(request["content"]["code"]))


def is_sent_in_turn(request: dict[str, Any]) -> bool:
    """VS Code holds the cells of Run All back, and sends each when the one before has ended."""
    return str(cell_id(request)).startswith("vscode-notebook-cell:")


def cell_id(request: dict[str, Any]) -> str | None:
    name: str | None = (request.get("metadata") or {}).get("cellId")
    return name
