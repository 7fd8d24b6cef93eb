"""What must hold of each parser for any bytes at all. The fuzzer and the tests share these."""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

from support.questions import state_of

from hitl_jupyter import Decisions, UsageError
from hitl_jupyter._channels.inbox import lines
from hitl_jupyter._cli import parser, shared
from hitl_jupyter._core import replies
from hitl_jupyter._core.text import decode
from hitl_jupyter._log import reader
from hitl_jupyter._log.decisions import row
from hitl_jupyter._transports.feishu import frames

FIXTURE = Path(__file__).parents[1] / "fixtures" / "log-v1" / "night" / "p73tv.jsonl"
QUESTIONS = [
    state_of([1e-4, 5e-5, 3]).question,
    state_of(["adam", "sgd", "no change", "继续"], other=True).question,
    state_of(["a b", "a", "b, c"], multiple=True).question,
    state_of().question,
]


def frame(data):
    try:
        decoded = frames.decode(data)
    except ValueError:
        return
    assert frames.decode(frames.encode(decoded)) == decoded
    with contextlib.suppress(ValueError):
        frames.Joiner().add(decoded, 0.0)


def reply(data):
    text = data.decode(errors="replace")
    for question in QUESTIONS:
        picks = replies.match(question, text)
        assert all(0 <= pick < len(question.choices) for pick in picks or ())
        assert picks is None or question.multiple or len(picks) == 1
        assert text.strip() or picks is None


def inbox(data):
    _, answers = lines.read(decode(data))
    assert all(answer.text.strip() for answer in answers)
    assert len({answer.identity for answer in answers}) == len(answers)


def magic_line(data):
    with contextlib.suppress(UsageError, parser.Help):
        module, _ = parser.parse(parser.split(data.decode(errors="replace")), "magic")
        assert callable(module.magic)


def journal(data):
    folder = Path(tempfile.mkdtemp())
    try:
        (path := folder / "abcde.jsonl").write_bytes(data)
        entries = reader.journal(path, lambda warning: None)
        assert len(json.loads(shared.as_json(map(row, entries)))) == len(entries)
        assert repr(Decisions(entries)) and Decisions(entries)._repr_html_()
    finally:
        shutil.rmtree(folder)


_HEADERS = (("type", "event"), ("sum", "2"), ("seq", "1"), ("message_id", "m"))
_LINES = FIXTURE.read_bytes().splitlines(keepends=True)
_IDS = dict.fromkeys(json.loads(line)["id"] for line in _LINES)
# Each check, and good inputs to start from.
CHECKS = {
    frame: [frames.encode(frames.Frame(1, 2, 3, 1, _HEADERS, payload=b"{}"))],
    reply: [text.encode() for text in ("Use 5e-5 (safer)", "not sgd", "１, 2", "B.", "同意")],
    inbox: [
        "## bcdfg-1 · Go?\n│ 1. a\n- **DECISION:** bcdfg-2 a\nREASONING:\n理由\n".encode(encoding)
        for encoding in ("utf-8", "utf-16", "gbk")
    ],
    magic_line: [
        b'ask "Learning rate?" 1e-4 -5e-5 --type float --default=\'5e-5\' --timeout 5m -- "\\"x"',
        b"log --status provisional --since 12h --json",
        b"review bcdfg-1 --overturn 2",
    ],
    journal: [b"".join(line for line in _LINES if name.encode() in line) for name in _IDS],
}
