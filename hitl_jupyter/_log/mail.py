"""Carries to a question's owner what only it can act on, and its response back."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from .._core.model import Outcome, Reply, Review
from . import codec, files, moves
from .layout import RunFolder, writer_of


@dataclass(frozen=True)
class Letter:
    path: Path

    @property
    def _response(self) -> Path:
        return self.path.with_name(f".{self.path.name}.response")

    def respond(self, outcome: Outcome) -> None:
        with contextlib.suppress(OSError):
            files.replace(self._response, asdict(outcome))

    def response(self) -> Outcome | None:
        if (data := files.read(self._response)) is None:
            return None
        files.remove(self._response)
        return Outcome(data["kind"], data["message"])


def send(run: RunFolder, question_id: str, content: Reply | Review) -> Letter:
    if isinstance(content, Reply):
        data = {"reply": asdict(content)}
    else:
        data = {"review": codec.dump_result(content)}
    name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
    letter = Letter(moves.present(run, question_id).mailbox(writer_of(question_id)) / name)
    files.replace(letter.path, {"id": question_id, **data})
    return letter


def collect(run: RunFolder, writer: str) -> Iterator[tuple[Letter, str, Reply | Review]]:
    """Each letter is removed as it is read, since typed text has not been redacted yet."""
    boxes = [home.mailbox(writer) for home in moves.homes(run, writer)]
    for letter in (Letter(box / name) for box in boxes for name in files.names(box)):
        data = files.read(letter.path)
        files.remove(letter.path)
        try:
            question_id, reply = data["id"], data.get("reply")
            content = codec.load_reply(reply) if reply else codec.load_review(data["review"])
        except (AttributeError, KeyError, TypeError, ValueError):
            continue
        yield letter, question_id, content
