"""Commands that belong to no question, and buttons on notices, in every two-way chat."""

import subprocess
import threading
import time

import pytest
from support import telegram
from support.waiting import until
from transports import rigs
from transports.asking import arrival, ask, delivered, on

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core.model import Button, Notice, Outcome

HEARING = [rig for rig in rigs.ALL if rig.hears]
WITH_BUTTONS = [rigs.FeishuApp, rigs.Telegram, rigs.Slack]
LONG = "/set note " + "x" * 100  # more than a Telegram button can carry
BUTTONS = (Button("Show status", "/status"), Button("Halt", "/stop"), Button("Annotate", LONG))


class Server:
    """This process, serving commands and showing a run's notice."""

    def __init__(self, rig):
        app = _app.current()
        settings = app.env.settings()
        self.desk, self.channels = app.run.desk(settings), app.channels.remote(settings)
        self.rig, self.heard = rig, []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def notify(self, text="Training", buttons=BUTTONS):
        notice = Notice("sft", text, time.time(), buttons=buttons)
        self.desk.notify(notice, self.channels, lambda *report: None)
        shown = arrival(self.rig, text)
        self.desk.flush(self.channels, 45)
        return shown

    def serve(self):
        self.desk.serve(["status", "set", "stop"], self._handle, self.channels)
        engine = self.channels[0].chat.engine
        until(lambda: (since := engine.commands.serving_since) and engine.last_read >= since)
        if self.rig.name == "feishu":
            until(lambda: self.rig.sim.connections)
        self.notify()
        return self

    def after(self, text, *quoting):
        """The commands heard once this has been typed and answered."""
        count = len(self.heard) + 1
        self.rig.say(text, *quoting)
        arrival(self.rig, f"Done {count}")
        return self.heard

    def _handle(self, command):
        self.heard.append(command)
        assert self.may_answer.wait(45)
        return Outcome("accepted", f"Done {len(self.heard)}")


@pytest.fixture
def server(rig):
    return Server(rig).serve()


@on(*HEARING)
def test_a_command_is_heard_in_any_case_and_width_and_is_answered(rig, server):
    for text in ("/Status", "/set lr 5e-5", "／ＳＥＴ　ｌｒ　５e-5"):
        heard = server.after(text)
    assert [(c.name, c.arguments) for c in heard] == [("status", ""), *[("set", "lr 5e-5")] * 2]
    assert {(c.channel, c.responder or "", c.anonymous, c.about) for c in heard} == {
        (rig.name, rig.user, not rig.knows_sender, None)
    }
    assert len({command.id for command in heard}) == 3


@on(rigs.Telegram)
def test_on_telegram_a_command_may_name_our_bot_and_no_other(rig, server):
    rig.say("/set@another_bot lr 1")
    rig.server.say("/set lr 2", chat=telegram.GROUP, anonymous=True)
    (command,) = server.after("/set@Stand_In_Bot lr 3")
    assert command.arguments == "lr 3"


@on(rigs.Telegram, rigs.Slack, rigs.LarkCli, rigs.OpenClaw)
def test_a_strangers_commands_do_nothing_and_get_one_response(rig, server):
    for _ in range(2):
        rig.say_as_stranger("/set lr 1")
    assert [command.name for command in server.after("/status")] == ["status"]
    assert sum("allowlist" in text for text in rig.arrived()) == 1


@on(rigs.Telegram, rigs.Slack, rigs.LarkCli, rigs.Hermes)
def test_an_edit_does_not_run_a_command_again(rig, server):
    message = rig.say("/set lr 1")
    arrival(rig, "Done 1")
    rig.edit(message, "/set lr 2")
    assert [command.arguments for command in server.after("/status")] == ["lr 1", ""]


@on(*[rig for rig in HEARING if rig.name != "stdio"])
def test_a_command_from_before_it_was_served_does_nothing(rig):
    if rig.name == "telegram":
        rig.server.say("/set lr 1", chat=telegram.GROUP, date=int(time.time()) - 60)
    else:
        rig.say("/set lr 1")
    assert [command.name for command in Server(rig).serve().after("/status")] == ["status"]


@on(*HEARING)
def test_stop_is_for_the_open_question_and_a_command_only_without_one(rig, server):
    answer, _ = ask("Optimiser?", default="adam")
    rig.say("/stop")
    with pytest.raises(hitl.HitlError):
        answer.result(45)
    arrival(rig, "Cancelled")
    assert server.heard == []

    # lark-cli tells a message's time only as some time after the read before it.
    engine, closed = server.channels[0].chat.engine, time.time()
    for _ in range(2):
        until(lambda since=closed: engine.last_read > since or rig.name == "feishu")
        closed = time.time()
    assert [command.name for command in server.after("/stop")] == ["stop"]


@on(*HEARING)
def test_a_served_command_is_no_free_text_answer_and_any_other_still_is(rig, server):
    answer, name = ask("Where?", default="adam", other=True)
    server.after("/status", *["Where?"] * rig.has_quotes)
    assert not answer.done()
    rig.say(*(["/data", "Where?"] if rig.has_quotes else [f"{name} /data"]))
    assert answer.result(45) == "/data"


@on(*HEARING)
def test_with_no_handler_nothing_listens_and_a_slash_is_plain_text(rig):
    server = Server(rig)
    server.notify()
    assert server.channels[0].chat.engine.last_read < 0
    assert rig.name != "feishu" or not rig.sim.connections
    answer, _ = ask("Where?", default="adam", other=True)
    rig.say("/status", *["Where?"] * rig.has_quotes)
    assert answer.result(45) == "/status"


@on(*[rig for rig in HEARING if rig not in WITH_BUTTONS])
def test_a_chat_without_buttons_shows_their_commands(rig):
    shown = Server(rig).notify()
    assert all(button.label in shown and button.command in shown for button in BUTTONS)


@on(*WITH_BUTTONS)
def test_a_tap_on_a_notice_is_its_command_even_with_a_question_open(rig, server):
    answer, _ = ask("Optimiser?", default="adam")
    assert "allowlist" in rig.tap("Training", "Halt", rig.stranger)
    assert [rig.tap("Training", label) for label in ("Halt", "Annotate")] == ["Done 1", "Done 2"]
    assert [(f"/{c.name} {c.arguments}".strip(), c.about, c.responder) for c in server.heard] == [
        ("/stop", "sft", rig.user),
        (LONG, "sft", rig.user),
    ]
    assert not answer.done()


@on(rigs.Telegram)
def test_a_button_that_has_been_taken_away_does_nothing(rig, server):
    as_first_drawn = dict(rig.server.sent("Training")[0])
    server.notify("Evaluating", BUTTONS[:1])
    assert "Nothing takes that command" in rig.server.press(as_first_drawn, "Halt")
    assert server.heard == []


@on(rigs.FeishuApp, rigs.Telegram, rigs.Slack, rigs.LarkCli, rigs.OpenClaw)
def test_a_command_that_quotes_a_notice_is_about_it(rig, server):
    assert server.after("/stop", "Training")[0].about == "sft"


@on(*WITH_BUTTONS)
def test_a_slow_handlers_outcome_follows_the_toast(rig, server, monkeypatch):
    monkeypatch.setattr("hitl_jupyter._channels.chat.commands._PATIENCE", 0.01)
    server.may_answer.clear()
    assert rig.tap("Training", "Show status") == "Received."
    server.may_answer.set()
    arrival(rig, "Done 1")


@on(*[rig for rig in HEARING if rig.has_quotes])
def test_another_process_leaves_a_served_command_to_its_server(rig, server, run):
    code = "print(hitl.ask('Where?', ['a', 'b'], default='a', other=True), flush=True); input()"
    asker = run.start_script(code, stdin=subprocess.PIPE)
    delivered("Where?")
    server.after("/status", "Where?")
    rig.say("/data", "Where?")
    assert run.finish(asker).stdout == "/data\n"
    assert len(server.heard) == 1
