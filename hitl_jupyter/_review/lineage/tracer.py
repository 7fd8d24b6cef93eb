"""Records each cell as it starts, and which of its statements asked which question."""

import contextlib
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..._core.model import Json
from ..._core.redaction import Redactor
from ..._log.store import Store
from ..._util import files
from . import names


class Tracer:
    """It is made while the first cell to be recorded is already running."""

    def __init__(self, shell: Any, store: Store, redactor: Callable[[], Redactor]) -> None:
        self._shell, self._store, self._redactor = shell, store, redactor
        self._lock = threading.Lock()
        self._statements: list[names.Statement] = []
        running = shell.displayhook.exec_result
        count = getattr(running, "execution_count", None)
        # Some releases of IPython count a cell when it starts, and others when it ends.
        self._ahead = shell.execution_count - count if count else 0
        self._record(getattr(running, "info", None), count)

    def asked(self, question_id: str) -> None:
        line = self._line()
        ends = (i for i, statement in enumerate(self._statements) if statement.last_line >= line)
        self._write({"asked": question_id, "statement": next(ends, None)})

    def before_cell(self, info: Any) -> None:
        count = self._shell.execution_count - self._ahead
        self._record(info, count if info.store_history else None)

    def _record(self, info: Any, count: int | None) -> None:
        source = getattr(info, "raw_cell", None) or ""
        self._statements = []
        # A failure here must not fail the user's cell.
        with contextlib.suppress(Exception):
            transform = self._shell.transform_cell
            self._statements = names.statements(transform(source), self._shell.user_ns, transform)
            title = next((line.strip() for line in source.splitlines() if line.strip()), "")
            title, cell_id = self._redactor()(title)[:100], getattr(info, "cell_id", None)
            listed = [statement.as_json() for statement in self._statements]
            self._write({"count": count, "cell_id": cell_id, "title": title, "statements": listed})

    def _line(self) -> int:
        """The line that the running cell has reached, even if another thread is asking."""
        frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
        while frame is not None and frame.f_back is not None:
            # IPython's run_code runs each cell, and the body of %%capture, but not that of %time.
            if frame.f_back.f_code.co_name == "run_code":
                return frame.f_lineno
            frame = frame.f_back
        return 0

    def _write(self, record: Json) -> None:
        path = self._store.folder.cells(self._store.writer)
        with self._lock, contextlib.suppress(OSError):
            files.append(path, files.encode(record), sync=False)
