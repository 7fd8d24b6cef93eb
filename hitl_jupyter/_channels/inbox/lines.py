"""Finds the answers in an inbox, as people really type and save them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..._core.model import COMMANDS, Reply
from ..._util.files import digest

# Starts each line that quotes a question, so that its words can never read as an answer.
OURS = "│"
_QUOTED = re.compile(r"\s*(#\s)?[│¦]")  # the second is for cp1252, which lacks the first
_ID = r"[a-z][a-z0-9]{4}-\d+"
_HEADING = re.compile(rf"\s*#+[\s*`]*({_ID})(?!\w)", re.IGNORECASE)
_NAMED = re.compile(rf"({_ID})[\s:：,]+([^\s:：,].*)", re.IGNORECASE | re.DOTALL)
_BULLET = r"(?:[\s>+-]|\*\s|\d{1,3}[.)]\s)*"
_SET_ASIDE = re.compile(rf"\s*(?:#+|<!--)|{_BULLET}(?:\[\s?\]|☐)")
_FIELD = re.compile(
    rf"{_BULLET}(?:\[[xX]\]\s*)?(?P<style>[*_`]{{0,3}})"
    r"(?:(?P<decision>decision|answer|决定|决策|回答)|reasoning|reason|理由|原因)"
    r"(?P<closed>(?P=style))?\s*[:：](?P<value>.*)",
    re.IGNORECASE,
)
# Only the key is matched in its narrow form: a value must arrive as it was typed.
_NARROW = str.maketrans({chr(code): chr(code - 0xFEE0) for code in range(0xFF21, 0xFF5B)})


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
    def is_command(self) -> bool:
        return self.text.lower() in COMMANDS

    @property
    def identity(self) -> str:
        return f"{self.question_id}|{self.number}|{self.text}"

    @property
    def reply_id(self) -> str:
        """A digest, since the id is logged and the text may hold a secret."""
        return f"inbox-{digest(self.identity)[:12]}"

    def reply(self, question_id: str) -> Reply:
        reply = Reply(question_id, "inbox", reasoning=self.reasoning, id=self.reply_id)
        reply = replace(reply, named=self.question_id is not None)
        action = COMMANDS.get(self.text.lower())
        return replace(reply, action=action) if action else replace(reply, text=self.text)


@dataclass
class _Field:
    heading: str | None
    is_decision: bool
    lines: list[str]
    loose: bool = False

    @property
    def has_text(self) -> bool:
        return any(line.strip() for line in reversed(self.lines))


def read(
    text: str, is_writer: Callable[[str], bool] = lambda name: False
) -> tuple[list[str], list[Line]]:
    """The questions that have a heading, in order, and the answers.

    A field runs to the next one, since its second line may take back its first.
    `is_writer` knows the first part of a real id, which a value such as gpt35-16 may resemble.
    """
    headings: list[str] = []
    fields: list[_Field] = []
    heading, slots = None, 0
    current: _Field | None = None
    # PowerShell's >> appends UTF-16 to any file.
    for line, is_set_aside in _lines(text.replace("\0", "")):
        narrow = line.translate(_NARROW)
        if found := _HEADING.match(line):
            heading, slots, current = found[1].lower(), 0, None
            headings.append(heading)
        elif ours := _QUOTED.match(line):
            heading, current = None if ours[1] else heading, None
        elif (field := _FIELD.fullmatch(narrow)) and not is_set_aside:
            slots += bool(field["decision"])
            value = _value(field, line[field.start("value") :])
            fields.append(current := _Field(heading, bool(field["decision"]), [value], slots > 1))
        elif line.strip() or current:
            mark = _SET_ASIDE.match(narrow)
            if field or (mark and _FIELD.fullmatch(narrow[mark.end() :])):
                continue
            # A comment may qualify an answer, but cannot be one.
            if current is None or (mark and not current.has_text):
                fields.append(current := _Field(heading, False, []))
            current.lines.append(line.rstrip())
            if re.match(r"\s*#+\s", line) and not is_set_aside:
                heading = None  # a mistyped heading is not the one before it
    writers = {name.partition("-")[0] for name in headings}
    return headings, _pair(fields, lambda name: name in writers or is_writer(name))


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is in a comment or a fenced example."""
    closer = ""
    for line in text.split("\n"):
        was_open = bool(closer)
        if _HEADING.match(line) or _QUOTED.match(line):
            closer = ""  # one that was left open must not swallow the next question
        elif closer:
            closer = "" if closer in line else closer
        elif line.rfind("<!--") > line.rfind("-->"):
            closer = "-->"
        elif fence := re.fullmatch(r"\s*(`{3,}|~{3,})[^`~]*", line):
            closer = fence[1]
        yield line, was_open


def _value(field: re.Match[str], value: str) -> str:
    """Without the bold that closes after the colon, or at the line's end."""
    style, value = "" if field["closed"] else field["style"], value.strip()
    return (value[len(style) :] if value.startswith(style) else value.removesuffix(style)).strip()


def _pair(fields: list[_Field], is_writer: Callable[[str], bool]) -> list[Line]:
    """Each decision takes the other text after it, and any before it that no decision took."""
    found: list[tuple[Line, list[str]]] = []
    counts: Counter[tuple[str | None, str]] = Counter()
    reasons: list[str] = []
    heading, taken = None, False
    for field in fields:
        if field.heading != heading or (field.is_decision and taken):
            heading, reasons, taken = field.heading, [], False
        if not (value := "\n".join(field.lines).strip()):
            continue
        if not field.is_decision:
            reasons.append(value)
            continue
        named = _NAMED.fullmatch(value)
        named = named if named and is_writer(named[1].lower().partition("-")[0]) else None
        question_id, text = (named[1].lower(), named[2]) if named else (heading, value)
        counts[question_id, text] += 1
        line = Line(question_id, text, counts[question_id, text], loose=field.loose and not named)
        found.append((line, reasons))
        taken = True
    return [replace(line, reasoning="\n".join(reasons) or None) for line, reasons in found]
