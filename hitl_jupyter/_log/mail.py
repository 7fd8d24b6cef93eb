"""Passes a reply or a review to the process that asked, and its response back, as files."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from .._core.model import Outcome, Reply, Review
from .._util import files, records
from . import codec, moves
from .layout import RunFolder, writer_of


@dataclass(frozen=True)
class Letter:
    path: Path

    @property
    def _response(self) -> Path:
        return self.path.with_name(f".{self.path.name}.response")

    def respond(self, outcome: Outcome) -> None:
        with contextlib.suppress(OSError):
            records.write(self._response, outcome)

    def response(self) -> Outcome | None:
        if outcome := records.read(self._response, Outcome):
            files.remove(self._response)
        return outcome


def send(run: RunFolder, question_id: str, content: Reply | Review) -> Letter:
    if isinstance(content, Reply):
        data = {"reply": asdict(content)}
    else:
        data = {"review": codec.dump_result(content)}
    name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
    letter = Letter(moves.folders(run, question_id)[-1].mailbox(writer_of(question_id)) / name)
    files.write_json(letter.path, {"id": question_id, **data}, sync=False)
    return letter


def collect(run: RunFolder, writer: str) -> Iterator[tuple[Letter, str, Reply | Review]]:
    """Each letter is removed as it is read, since typed text has not been redacted yet."""
    boxes = [folder.mailbox(writer) for folder in moves.folders(run, writer)]
    for letter in (Letter(box / name) for box in boxes for name in files.names(box)):
        data = files.read(letter.path)
        files.remove(letter.path)
        try:
            question_id, reply = data["id"], data.get("reply")
            content = records.load(Reply, reply) if reply else codec.load_review(data["review"])
        except (AttributeError, KeyError, TypeError, ValueError):
            continue
        yield letter, question_id, content
