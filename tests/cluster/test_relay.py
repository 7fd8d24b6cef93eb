"""Offline nodes, and a relay on the login node."""

import os
from pathlib import Path

import pytest
from support.deadlines import ON_CUE, cue
from support.waiting import open_question, until

import hitl_jupyter as hitl
from hitl_jupyter._transports.relay.spool import Spool
from hitl_jupyter._util import files


@pytest.fixture
def node(run, tmp_path, monkeypatch):
    """Starts an asker that is given no credentials, no server address and not even our home."""
    monkeypatch.delenv("FEISHU_DOMAIN")
    monkeypatch.delenv("TELEGRAM_API_URL")

    def start(code):
        assert not [name for name in os.environ if "FEISHU" in name]
        environment = {"HITL_TRANSPORT": "relay", "XDG_STATE_HOME": str(tmp_path / "node")}
        return run.start_script(code, env=environment)

    return start


@pytest.fixture
def relay(run, sim):
    def start():
        process = run.start_hitl("relay", env={**sim.env(), "HITL_TRANSPORT": "relay"})
        assert "Relaying" in process.stdout.readline()
        return process

    return start


def test_a_question_goes_to_the_phone_and_back(node, relay, sim, run):
    relay()
    asker = node("""
        hitl.notify("Starting")
        epochs = hitl.ask("Epochs?", type=int, context="the loss is flat")
        print(epochs, hitl.confirm("Drop?", risk="critical"))
    """)
    sim.wait_card("Starting", timeout=60)
    first = sim.wait_card("Epochs?")
    assert "the loss is flat" in first.text
    sim.say("7", quote=first, user=sim.stranger)
    sim.say("12", quote=first)
    second = sim.wait_card("Drop?")
    until(
        lambda: ("feishu", None) in [(d["channel"], d["error"]) for d in open_question().deliveries]
    )
    sim.press(second, "Approve")
    sim.wait_for(lambda: "Yes, I am sure" in second.buttons)
    sim.press(second, "Yes, I am sure")
    assert run.finish(asker).stdout == "12 True\n"
    sim.wait_for(lambda: not second.buttons and not first.buttons)
    assert {(d.channel, d.responder) for d in hitl.decisions()} == {("feishu", sim.user)}


def test_with_no_relay_the_asker_says_so_and_a_later_one_delivers(node, relay, sim, run):
    asker = node("print(hitl.ask('Which?', ['a', 'b']))")
    assert "hitl relay" in until(lambda: open_question().deliveries)[0]["error"]
    relay()
    sim.press(sim.wait_card("Which?"), "b")
    result = run.finish(asker)
    assert (result.stdout, "no relay is alive" in result.stderr) == ("b\n", True)


def test_what_no_relay_took_is_not_logged_as_sent(node, run):
    asker = node("hitl.ask('Which?', ['a', 'b'])")
    until(lambda: open_question().deliveries)
    asker.kill()
    asker.wait()
    review = run.hitl("review").stdout
    assert "no relay is alive" in review and "Sent to" not in review


def test_restarts_neither_lose_nor_repeat_a_card(node, relay, sim, run):
    sim.hang("send", times=1, after=True)  # killed after the card is made, before it knows
    first = relay()
    assert run.hitl("relay", env=sim.env()).returncode == 2
    asker = node(ON_CUE + "print(hitl.ask('One?', ['a', 'b']), hitl.ask('Two?', [1], default=1))")
    card = sim.wait_card("One?", timeout=60)
    first.kill()
    first.wait()
    sim.heal()
    second = relay()
    until(lambda: any(d["channel"] == "feishu" for d in open_question().deliveries))
    second.kill()
    second.wait()
    run.hitl("answer", open_question().id, "b")
    cue("Two?")
    assert run.finish(asker).stdout == "b 1\n"
    relay()
    sim.wait_for(lambda: "Answered: b" in card.text)
    late = sim.wait_card("Two?")
    sim.press(late, "Keep 1")
    until(lambda: hitl.decisions()[1].review)
    assert len(sim.cards()) == 2


def test_a_notice_in_flight_outlives_a_kill(node, relay, sim, run):
    sim.hang("send")
    first = relay()
    run.finish(node("hitl.notify('Epoch 10 done')"))
    sim.wait_for(lambda: any(call.endpoint == "send" for call in sim.calls))
    first.kill()
    first.wait()
    sim.heal()
    relay()
    sim.wait_card("Epoch 10 done")


def test_an_update_that_was_held_back_outlives_a_kill(relay, sim):
    first = relay()
    for text in ("Epoch 1", "Final loss"):
        update = {"key": "progress", "text": text, "at": 0, "context": [], "origin": {}}
        files.write_json(Spool(Path(".hitl")).notices / "progress", update)
        assert "notice: sent" in first.stdout.readline()
    first.kill()
    first.wait()
    relay()
    sim.wait_card("Final loss")


def test_doctor_tests_the_way_through_the_relay(node, relay, sim, run):
    offline = {"env": {"HITL_TRANSPORT": "relay"}}
    assert "no relay is alive" in run.hitl("doctor", **offline).stdout
    assert "Already set up" not in run.hitl("setup", **offline).stdout
    relay()
    doctor = run.start_hitl("doctor", **offline)
    card = sim.wait_for(lambda: next((c for c in sim.cards() if c.buttons), None), timeout=60)
    sim.press(card, "OK")
    result = run.finish(doctor)
    assert (result.returncode, f"a tap came from {sim.user}" in result.stdout) == (0, True)


def test_a_relay_with_a_wrong_secret_says_so_at_once(run, sim):
    relay = run.start_hitl("relay", env=sim.env() | {"FEISHU_APP_SECRET": "a-wrong-secret"})
    assert "FEISHU_APP_SECRET" in relay.stderr.readline()


def test_a_card_outlasts_a_tap_while_its_job_is_queued(node, relay, sim, run, monkeypatch):
    relay()
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    first = node(code := "print(hitl.confirm('Drop?', collective=True))")
    card = sim.wait_card("Drop?", timeout=60)
    first.kill()
    first.wait()
    assert "not running" in sim.press(card, "Approve").toast
    second = node(code)
    open_question()
    sim.press(card, "Approve")
    assert (run.finish(second).stdout, len(sim.cards())) == ("True\n", 1)


def test_a_killed_askers_card_is_closed(node, relay, sim):
    relay()
    asker = node("hitl.confirm('Delete?')")
    card = sim.wait_card("Delete?", timeout=60)
    asker.kill()
    sim.wait_for(lambda: not card.buttons)
    assert hitl.decisions()[0].status == "abandoned"


def test_a_series_a_form_and_an_approver(node, relay, sim, run):
    relay()
    until(Spool(Path(".hitl")).relay)
    asker = node(f"""
        print(hitl.label("What is it?", ["item a", "item b"], ["cat", "dog"]))
        print(hitl.edit("Settings?", {{"lr": 0.1}}), hitl.confirm("Go?", approvers=[{sim.user!r}]))
    """)
    sim.press(card := sim.wait_card("item a", timeout=60), "dog")
    assert sim.wait_card("item b") is card
    sim.press(card, "cat")
    sim.press(sim.wait_card("Settings?"), "Submit", form={"field0": "0.5"})
    sim.press(sim.wait_card("Go?"), "Approve")
    assert run.finish(asker).stdout == "['dog', 'cat']\n{'lr': 0.5} True\n"
    assert sim.wait_card("2 of 2 labelled") is card
