"""Commands that belong to no question, and notices that fall back on a standby channel."""

import sys
import threading

import pytest
from support.waiting import until

from hitl_jupyter._core.model import Command, Notice, Outcome, Reply
from hitl_jupyter._core.protocols import ChannelError
from hitl_jupyter._core.redaction import Redactor
from hitl_jupyter._desk.clock import Clock
from hitl_jupyter._desk.desk import Desk
from hitl_jupyter._log.store import Store


class Chat:
    def __init__(self, name="chat", role="remote"):
        self.name, self.role = name, role
        self.sink, self.polls, self.notices, self.is_down = None, 0, [], False

    def start(self, sink):
        if self.is_down:
            raise ChannelError("no route")
        self.sink = sink

    def notify(self, notice):
        if self.is_down:
            raise ChannelError("no route")
        self.notices.append(notice.text)

    def poll(self, final):
        self.polls += 1

    def close(self):
        pass


@pytest.fixture
def desk(project):
    desk = Desk(Store(project / ".hitl", None, None, print), Clock(), Redactor, print)
    yield desk
    desk.close()


def serving(desk, handler):
    desk.serve(["status"], handler, [chat := Chat()])
    until(lambda: chat.polls)
    return chat.sink


def ignore(channel, error):
    pass


def test_a_command_is_answered_only_where_it_is_served(desk):
    sink = serving(desk, lambda command: Outcome("accepted", command.arguments))
    desk.notify(Notice("key", "text", 0), [other := Chat()], ignore)
    until(lambda: other.sink)

    assert (sink.commands(), other.sink.commands()) == ({"status"}, set())
    assert sink.command(Command("status", "sft")).result(30) == Outcome("accepted", "sft")
    assert sink.command(Command("stop")).result(30).kind == "unknown"
    assert other.sink.command(Command("status")).result(30).kind == "unknown"


def test_a_handler_that_raises_is_reported_without_its_message(desk):
    sink = serving(desk, lambda command: sys.exit("private data"))
    for _ in range(2):
        outcome = sink.command(Command("status")).result(30)
        assert outcome == Outcome("invalid", "/status failed: SystemExit")


def test_a_handler_that_hangs_holds_up_neither_the_desk_nor_the_channel(desk):
    release = threading.Event()
    desk.serve(["status"], lambda _: release.wait() and Outcome("accepted", ""), [chat := Chat()])
    response = until(lambda: chat.sink).command(Command("status"))

    assert desk.hear(Reply("bcdfg-1", "cli")).result(30).kind == "unknown"
    desk.notify(Notice("key", "alive", 0), [chat], ignore)
    until(lambda: chat.notices)
    assert not response.done()
    release.set()
    assert response.result(30).kind == "accepted"


def test_a_channel_that_cannot_listen_says_so(desk, caplog):
    chat = Chat()
    chat.is_down = True
    desk.serve(["status"], print, [chat])
    until(lambda: "commands cannot be heard: no route" in caplog.text)


def test_the_standby_channel_gets_only_the_notice_that_failed(desk):
    channels = chat, spare = Chat(), Chat("spare", "standby")
    reports = []
    desk.notify(Notice("key", "first", 0), channels, lambda *report: reports.append(report))
    until(lambda: reports)
    chat.is_down = True
    desk.notify(Notice("key", "second", 0), channels, ignore)

    until(lambda: len(reports) == 3)
    assert spare.notices == ["second"]
    assert reports == [("chat", None), ("chat", "no route"), ("spare", None)]
