"""Records each cell as it starts, and which of its statements asked which question."""

import contextlib
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from .._core.model import Json
from .._core.redaction import Redactor
from .._log import files
from .._log.store import Store
from . import names


class Tracer:
    """Made during the first cell that is worth recording."""

    def __init__(self, shell: Any, store: Store, redactor: Callable[[], Redactor]) -> None:
        self._shell, self._store, self._redactor = shell, store, redactor
        self._lock = threading.Lock()
        self._statements: list[names.Statement] = []
        running = shell.displayhook.exec_result
        count = getattr(running, "execution_count", None)
        # Some releases of IPython count a cell when it starts, and others when it ends.
        self._ahead = shell.execution_count - count if count else 0
        self._record(getattr(running, "info", None), count)
        shell.events.register("pre_run_cell", self._before_cell)

    def asked(self, question_id: str) -> None:
        line = self._line()
        ends = (i for i, statement in enumerate(self._statements) if statement.last_line >= line)
        self._write({"asked": question_id, "statement": next(ends, None)})

    def _before_cell(self, info: Any) -> None:
        self._record(
            info, self._shell.execution_count - self._ahead if info.store_history else None
        )

    def _record(self, info: Any, count: int | None) -> None:
        source = getattr(info, "raw_cell", None) or ""
        self._statements = []
        # An estimate is never worth a failed cell.
        with contextlib.suppress(Exception):
            transform = self._shell.transform_cell
            self._statements = names.statements(transform(source), self._shell.user_ns, transform)
            title = next((line.strip() for line in source.splitlines() if line.strip()), "")
            self._write(
                {
                    "count": count,
                    "cell_id": getattr(info, "cell_id", None),
                    "title": self._redactor()(title)[:100],
                    "statements": [
                        [sorted(each.reads), sorted(each.replaces), sorted(each.changes)]
                        for each in self._statements
                    ],
                }
            )

    def _line(self) -> int:
        """Where the running cell is, even if a worker thread asks."""
        frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
        while frame is not None and frame.f_back is not None:
            # Not the code that %time runs, but the body of %%capture, which is a cell of its own.
            if frame.f_back.f_code.co_name == "run_code":
                return frame.f_lineno
            frame = frame.f_back
        return 0

    def _write(self, record: Json) -> None:
        path = self._store.folder.cells(self._store.writer)
        with self._lock, contextlib.suppress(OSError):
            files.append(path, files.encode(record), durable=False)
