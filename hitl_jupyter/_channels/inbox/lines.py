"""Finds the answers in an inbox, as people really type and save them."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..._core import text as files
from ..._core.model import Reply

# Starts each line that quotes a question, so that its words can never read as an answer.
OURS = "│"
_ID = r"[a-z][a-z0-9]{4}-\d+"
_HEADING = re.compile(rf"\s*#+[\s*`]*({_ID})(?!\w)", re.IGNORECASE)
_NAMED = re.compile(r"([b-df-hj-np-tv-z][b-df-hj-np-tv-z0-9]{4}-\d+)[\s:：,]+(\S.*)", re.IGNORECASE)
_FIELD = re.compile(
    r"(?:[\s>#+-]|\*\s|\d+[.)]\s|\[[ xX]?\])*(?P<style>[*_`]*)"
    r"(?:(?P<decision>decision|answer|决定|决策|回答)|reasoning|reason|理由|原因)"
    r"(?P<closed>(?P=style))?\s*[:：](?P<value>.*)",
    re.IGNORECASE,
)
# Only the key is matched in its narrow form: a value must arrive as it was typed.
_NARROW = str.maketrans({chr(code): chr(code - 0xFEE0) for code in range(0xFF21, 0xFF5B)})
_COMMANDS = {"/more": "extend", "/stop": "stop"}


@dataclass(frozen=True)
class Line:
    """One DECISION line. Equal lines under one heading are told apart by their number."""

    question_id: str | None
    text: str
    number: int = 1
    reasoning: str | None = None
    # It is past its heading's own DECISION line, as is anything added at the end of the file.
    loose: bool = False

    @property
    def identity(self) -> str:
        return f"{self.question_id}|{self.number}|{self.text}"

    def reply(self, question_id: str, reply_id: str) -> Reply:
        reply = Reply(question_id, "inbox", reasoning=self.reasoning, id=reply_id)
        reply = replace(reply, named=self.question_id is not None)
        match _COMMANDS.get(self.text.lower()):
            case "extend":
                return replace(reply, action="extend")
            case "stop":
                return replace(reply, action="stop")
        return replace(reply, text=self.text)


def decode(data: bytes) -> str:
    """A shell's `>>` appends in its own encoding, so one inbox can hold several."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return files.decode(data)
    wide = data.rfind(b"\n", 0, data.index(b"\0")) + 1 if b"\0" in data else len(data)
    parts = [*data[:wide].splitlines(keepends=True), data[wide:]]
    return "".join(map(files.decode, parts))


class _Field(NamedTuple):
    heading: str | None
    is_decision: bool
    value: str
    loose: bool


def read(text: str) -> tuple[list[str], list[Line]]:
    """The questions that have a heading, in order, and the answers."""
    headings: list[str] = []
    fields: list[_Field] = []
    heading, continues, slots = None, False, 0
    for line in text.split("\n"):
        if found := _HEADING.match(line):
            heading, continues, slots = found[1].lower(), False, 0
            headings.append(heading)
        elif field := _FIELD.fullmatch(line.translate(_NARROW)):
            value = _value(field, line[field.start("value") :])
            slots += bool(field["decision"])
            fields.append(_Field(heading, bool(field["decision"]), value, slots > 1))
            continues = not value
        elif re.match(r"\s*#+\s", line):  # a mistyped heading is not the one before it
            heading, continues = None, False
        elif continues and line.strip() and line.lstrip()[0] not in (OURS, "<"):
            fields[-1], continues = fields[-1]._replace(value=line.strip()), False
        elif line.strip():
            continues = False
    return headings, _pair([field for field in fields if field.value])


def _value(field: re.Match[str], value: str) -> str:
    """Without the bold that closes after the colon, or at the line's end."""
    style, value = "" if field["closed"] else field["style"], value.strip()
    return (value[len(style) :] if value.startswith(style) else value.removesuffix(style)).strip()


def _pair(fields: list[_Field]) -> list[Line]:
    """Each decision takes the reasoning after it, else one before it that no decision took."""
    lines: list[Line] = []
    counts: Counter[tuple[str | None, str]] = Counter()
    spare: dict[str | None, str] = {}
    for index, (heading, is_decision, value, loose) in enumerate(fields):
        if is_decision:
            named = _NAMED.fullmatch(value)
            question_id, text = (named[1].lower(), named[2]) if named else (heading, value)
            counts[question_id, text] += 1
            number, reasoning = counts[question_id, text], spare.pop(heading, None)
            lines.append(Line(question_id, text, number, reasoning, loose and not named))
        elif index and fields[index - 1][:2] == (heading, True):
            lines[-1] = replace(lines[-1], reasoning=value)
        else:
            spare[heading] = value
    return lines
