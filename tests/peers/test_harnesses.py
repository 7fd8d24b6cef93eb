"""The transports against the real OpenClaw and Hermes. The chat services are stand-ins."""

import shlex

import pytest
from peers import harnesses
from support.telegram import STRANGER, USER, Telegram
from support.waiting import in_background, until

import hitl_jupyter as hitl
from hitl_jupyter import _app

pytestmark = [pytest.mark.peers, pytest.mark.timeout(1500)]
PATIENCE = 300


def ask(text, **arguments):
    """Its future and its id, once it is delivered."""
    answer = in_background(hitl.ask, text, ["adam", "sgd", "lion"], timeout="20m", **arguments)
    rows = until(
        lambda: [d for d in hitl.decisions() if d.question == text and d.deliveries], PATIENCE
    )
    assert [delivery["error"] for delivery in rows[0].deliveries] == [None]
    return answer, rows[0].id


def checks(run):
    result = run.finish(run.start_hitl("doctor", "--no-send"), PATIENCE)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.fixture
def trap(tmp_path):
    """Context that either harness would take as an order to attach a file."""
    (path := tmp_path / "notes.txt").write_text("not for the chat")
    return f"MEDIA:{path}"


def test_openclaw(run, tmp_path, monkeypatch, trap):
    with Telegram() as telegram, harnesses.Model() as model, (tmp_path / "log").open("w") as log:
        command = harnesses.openclaw_command(tmp_path / "home", telegram, model)
        gateway = run.start(*command, "gateway", "run", stdout=log, stderr=log)
        until(lambda: telegram.polling or gateway.poll() is not None, PATIENCE)
        assert gateway.poll() is None, (tmp_path / "log").read_text()
        monkeypatch.setenv("HITL_OPENCLAW_COMMAND", shlex.join(command))
        assert run.hitl("setup", "openclaw", "--target", f"telegram:{USER}").returncode == 0
        assert "gateway responds" in checks(run)
        telegram.say("lion")
        until(lambda: telegram.sent("Noted"), PATIENCE)

        answer, _ = ask("Optimiser?", default="adam", context=trap)
        assert "notes.txt" in telegram.sent("Optimiser?")[0]["text"]
        assert not {"sendDocument", "sendPhoto"} & {method for method, _ in telegram.calls}
        telegram.say("lion", STRANGER)
        until(lambda: len(telegram.sent("Noted")) > 1, PATIENCE)
        telegram.say("sgd")
        assert answer.result(PATIENCE) == "sgd"
        assert hitl.decisions()[-1].responder == str(USER)

        answer, _ = ask("It must be answered?")
        telegram.say("lion", quote=telegram.sent("It must be answered?")[0])
        assert answer.result(PATIENCE) == "lion"
        until(lambda: telegram.sent("Answered: lion"), PATIENCE)
        _app.close()


def test_hermes(run, tmp_path, monkeypatch, trap):
    with harnesses.Signal() as signal:
        hermes = harnesses.Hermes(tmp_path / "home", signal)
        hermes.say(*["lion"] * 25)  # its events would replay these
        monkeypatch.setenv("HITL_HERMES_COMMAND", shlex.join(hermes.command))
        assert run.hitl("setup", "hermes", "--target", f"signal:{hermes.PERSON}").returncode == 0
        assert "has a direct conversation" in checks(run)

        answer, _ = ask("Optimiser?", default="adam", context=trap)
        assert "notes.txt" in signal.sent[0]["message"] and "attachments" not in signal.sent[0]
        hermes.say(f'[Replying to: "{signal.sent[0]["message"][:500]}"]\n\nsgd')
        assert answer.result(PATIENCE) == "sgd"

        answer, name = ask("It must be answered?")
        hermes.say(f"{name} lion")
        refusal = "That needs a known sender"
        until(lambda: any(each["message"].startswith(refusal) for each in signal.sent), PATIENCE)
        assert run.hitl("answer", name, "adam").returncode == 0
        assert answer.result(PATIENCE) == "adam"
        _app.close()
