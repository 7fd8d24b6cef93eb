"""Follows a cell's calls of `clear_output`, of which IPython tells nobody."""

import math
import sys
import time
from typing import Any

from .outputs import diverting_widgets

_OUTPUTS = ("stream", "display_data", "execute_result", "error")


class Clearing:
    def __init__(self, session: Any, request: dict[str, Any]) -> None:
        """It sees each message as the session makes it, until `close`."""
        self._session, self._request, self._make = session, request, session.msg
        self.cleared_at = -math.inf
        self._is_pending = False
        session.msg = self._note

    def is_pending(self) -> bool:
        """After `wait=True`, any output of ours would wipe what the cell last showed."""
        for stream in filter(None, [sys.stdout, sys.stderr] if self._is_pending else []):
            stream.flush()
        return self._is_pending

    def close(self) -> None:
        if self._session.msg == self._note:
            self._session.msg = self._make

    def _note(self, *arguments: Any, **options: Any) -> Any:
        message = self._make(*arguments, **options)
        kind = message["msg_type"]
        if kind == "clear_output" or (self._is_pending and kind in _OUTPUTS):
            is_ours = message["parent_header"].get("msg_id") == self._request["header"]["msg_id"]
            if is_ours and not diverting_widgets(self._request):
                self._is_pending = kind == "clear_output" and bool(message["content"].get("wait"))
                self.cleared_at = self.cleared_at if self._is_pending else time.monotonic()
        return message
