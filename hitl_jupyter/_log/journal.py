"""Appends events to one writer's file. No two processes share one, so it takes no lock."""

from .._core.model import Json, Question, Resolution, Review
from .._core.times import to_iso
from .._core.words import say
from .._util import files
from . import codec
from .layout import RunFolder

Data = Resolution | Review | dict[str, Json]


def append(
    run: RunFolder, writer: str, question: Question, event: str, data: Data, at: float
) -> None:
    """A private question's lines go where git does not look. The journal gets an outline."""
    fields = data if isinstance(data, dict) else codec.dump_result(data)
    line = {"v": codec.VERSION, "event": event, "id": question.id, "at": to_iso(at), **fields}
    if question.private:
        files.append(run.private_journal(writer), files.encode(line))
        line = outline(line, question)
    files.append(run.journal(writer), files.encode(line), mode=files.READABLE)


def outline(line: dict[str, Json], question: Question) -> dict[str, Json]:
    """A private question's line without its details: no more than the phone is told."""
    blanks: dict[str, Json] = {"reasoning": None, "note": None, "value": None}
    blanks |= {"summary": "", "opinions": [], "pick": None, "backup": None}
    line = line | {name: blank for name, blank in blanks.items() if name in line}
    is_yes_or_no = question.kind == "confirm"
    if line.get("answer") and not is_yes_or_no:
        line["answer"] = {"value": None, "label": say(question.language, "withheld"), "picks": []}
    if asked := line.get("question"):
        origin = asked["origin"] | {"command": ""}
        asked = asked | {"why": None, "note": None, "origin": origin, "withheld": not is_yes_or_no}
        if is_yes_or_no:  # a further way to approve may name files
            choices = [choice | {"consequence": None} for choice in asked["choices"]]
            line["question"] = asked | {"choices": choices}
        else:
            line["question"] = asked | {"choices": [], "default": None, "fields": []}
            line["question"] |= dict.fromkeys(("min", "max", "subject", "same"))
    return line | {"outline": True}
