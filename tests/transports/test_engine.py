"""The engine's state files, and how little a new chat has to supply."""

import json
import time

import pytest
from support.telegram import TOKEN
from support.waiting import until
from transports.asking import ask

from hitl_jupyter._channels.chat.channel import ChatChannel
from hitl_jupyter._channels.chat.message import Message
from hitl_jupyter._channels.chat.sent import SentLog, SentQuestion
from hitl_jupyter._channels.chat.text_chat import TextChat
from hitl_jupyter._transports.telegram.api import Bot
from hitl_jupyter._transports.telegram.updates import Updates

SHARED = {"question_id": "bcdfg-1", "message_id": "om_1", "allowed": ["ann"], "language": "zh"}
UNVERSIONED = {
    "bcdfg-1.note": {"began": 1.0, "sent": 2.0, "chat": "oc_1", "told": None, "closed": None},
    "bcdfg-1.om_1": {"chat_id": "oc_1", "target": "ann", "app_id": "cli_1", "created": 2.0},
}


@pytest.mark.parametrize("name", UNVERSIONED)
def test_a_record_from_before_there_were_versions_is_read(tmp_path, name):
    (tmp_path / name).write_text(json.dumps(SHARED | UNVERSIONED[name]))
    record = SentLog(tmp_path).by_message("om_1")
    assert (record.allowed, record.language, record.sent, record.chat) == (
        ("ann",),
        "zh",
        2,
        "oc_1",
    )
    assert SentLog(tmp_path).by_question("bcdfg-1") == record


@pytest.mark.parametrize(("change", "is_read"), [({"colour": 1}, True), ({"version": 2}, False)])
def test_a_record_may_gain_a_field_but_a_later_version_is_left_alone(tmp_path, change, is_read):
    record, path = SentQuestion("bcdfg-1", ("ann",)), tmp_path / "bcdfg-1.note"
    SentLog(tmp_path).add(record)
    data = json.loads(path.read_text())
    assert data["version"] == 1
    path.write_text(json.dumps(data | change))
    assert SentLog(tmp_path).by_question("bcdfg-1") == (record if is_read else None)


def test_telegrams_updates_are_read_with_no_version_and_with_an_added_field(tmp_path, monkeypatch):
    monkeypatch.setattr(Updates, "_run", lambda *arguments: None)
    updates = Updates(Bot("http://127.0.0.1:9", TOKEN), tmp_path)
    assert updates.read() == []
    (spool,) = tmp_path.glob("*/updates")
    newer = {"version": 1, "at": 2.5, "update": {"update_id": 2}, "colour": 1}
    for number, data in enumerate([[1.5, {"update_id": 1}], newer, newer | {"version": 2}, "?"]):
        (spool / f"{number}.json").write_text(json.dumps(data))
    assert [(each.at, each.update["update_id"]) for each in updates.read()] == [(1.5, 1), (2.5, 2)]


class Pushing(TextChat):
    """All that a chat with buttons needs, if it hands in its messages as they come."""

    name = "pushing"
    can_update = has_buttons = True

    def __init__(self, folder):
        super().__init__(folder, ("ann",), str)
        self.shown = []

    def send(self, words, rows):
        self.shown.append((words, rows))
        return str(len(self.shown) - 1)

    def update(self, message_id, words, rows):
        self.shown[int(message_id)] = words, rows

    def receive(self, text, sender="ann", **more):
        self.engine.hear(Message(f"m{time.time_ns()}", text, sender, time.time(), **more))


def test_a_chat_that_only_sends_updates_and_hears_gets_the_rest(tmp_path, monkeypatch):
    chat = Pushing(tmp_path / "chat")
    monkeypatch.setenv("HITL_TRANSPORT", "telegram")
    monkeypatch.setattr("hitl_jupyter._transports.build", lambda *arguments: [ChatChannel(chat)])
    answer, _ = ask("Optimiser?", default="adam")
    chat.receive("sgd", "bob", is_pushed=True)
    chat.receive("rmsprop", is_pushed=True)
    assert "allowlist" in chat.shown[1][0] and "Answer with one of" in chat.shown[2][0]

    label, data = chat.shown[0][1][2][0]
    chat.receive("", button=data, is_pushed=True)
    assert (label, answer.result(45)) == ("3. lion", "lion")
    until(lambda: "Answered: lion" in chat.shown[0][0] and not chat.shown[0][1])
