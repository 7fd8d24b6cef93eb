import sys

import pytest
from transports.asking import failure, row, start

from hitl_jupyter import _app, _transports
from hitl_jupyter._core.errors import UsageError
from hitl_jupyter._core.model import Reply

HERE, ABSENT = (sys.executable,), ("/no/such/program",)
TELEGRAM = {"telegram_token": "1:a", "telegram_chat_id": "7"}
DETECT = {"transport": "harness", "harness": "auto-detect"}


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "none"),
        (TELEGRAM, "telegram"),
        ({"telegram_token": "1:a"}, "none"),
        (TELEGRAM | {"feishu_webhook_url": "http://127.0.0.1:9"}, "telegram"),
        (TELEGRAM | {"feishu_app_id": "cli_a"}, "feishu"),
        (TELEGRAM | {"transport": "none"}, "none"),
        (DETECT | {"openclaw_command": HERE, "hermes_command": HERE}, "openclaw"),
        (DETECT | {"openclaw_command": ABSENT, "hermes_command": HERE}, "hermes"),
        (
            DETECT | {"openclaw_command": HERE, "hermes_command": HERE, "target_type": "hermes"},
            "hermes",
        ),
    ],
)
def test_the_transport_follows_from_what_is_present(settings, name):
    assert _transports.chosen(_transports.table().settings(**settings)) == name


@pytest.mark.parametrize(
    ("config", "why"),
    [
        (
            'transport: {tier: harness, harness: openclaw}\ntarget: {id: ""}',
            "HITL_OPENCLAW_COMMAND",
        ),
        ("transport: {tier: harness, harness: auto-detect}", "neither openclaw nor hermes"),
        ("transport: lark-cli", "HITL_LARK_CLI_COMMAND"),
        ("transport: telegram", "TELEGRAM_BOT_TOKEN"),
    ],
)
def test_an_unusable_transport_says_why_and_the_question_can_be_answered(project, config, why):
    (project / "hitl.yaml").write_text(config)
    answer = start("Optimiser?")
    assert why in failure("Optimiser?")
    _app.current().run.started_desk.hear(Reply(row("Optimiser?").id, "cli", text="sgd"))
    assert answer.result(45) == "sgd"


def test_a_project_cannot_name_a_command_or_an_unaccepted_chat(project, monkeypatch, capsys):
    monkeypatch.delenv("HITL_HERMES_COMMAND")
    (project / "hitl.yaml").write_text(
        "transport: {hermes_command: ./mine}\ntelegram: {chat_id: 7}"
    )
    settings = _app.current().env.settings()
    assert (settings.hermes_command, settings.telegram_chat_id) == (("hermes",), None)
    assert "transport.hermes_command was ignored" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["hermes | tee log", "'hermes"])
def test_a_command_gets_no_shell(monkeypatch, command):
    monkeypatch.setenv("HITL_HERMES_COMMAND", command)
    with pytest.raises(UsageError, match="HITL_HERMES_COMMAND"):
        _app.current().env.settings()
