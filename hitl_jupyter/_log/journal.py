"""Appends events to one writer's file. No two processes share one, so it takes no lock."""

from .._core.model import Decision, Json, Review
from .._core.times import to_iso
from . import codec, files
from .layout import RunFolder

Data = Decision | Review | dict[str, Json]


class Journal:
    def __init__(self, writer: str) -> None:
        self._writer = writer

    def append(self, run: RunFolder, question_id: str, event: str, data: Data, at: float) -> None:
        fields = data if isinstance(data, dict) else codec.dump_result(data)
        line = {"v": codec.VERSION, "event": event, "id": question_id, "at": to_iso(at), **fields}
        files.append(run.journal(self._writer), files.encode(line))
