"""What every transport must do, as far as its service allows."""

import os
import threading

import psutil
import pytest
from support.waiting import until
from transports import rigs
from transports.asking import arrival, ask, delivered, events, failure, on, row, start

import hitl_jupyter as hitl
from hitl_jupyter import _wiring
from hitl_jupyter._core.model import Reply
from hitl_jupyter._log import layout

HEARING = [rig for rig in rigs.ALL if rig.hears]


@on(*rigs.ALL)
def test_delivery_has_the_options_and_context_and_no_secret(rig, monkeypatch):
    monkeypatch.setenv("LAB_PASSWORD", "opensesame99")
    _, name = ask("Optimiser?", default="adam", context="loss diverged, opensesame99")

    (text,) = rig.arrived()
    assert all(part in text for part in ("Optimiser?", name, "lion", "loss diverged"))
    assert "opensesame99" not in text
    assert [(d["channel"], d["error"]) for d in row("Optimiser?").deliveries] == [(rig.name, None)]


@on(*rigs.ALL)
def test_a_private_question_keeps_its_details(rig):
    options = ["cohort-x", "cohort-y"]
    answer, name = ask("Which?", options, default="cohort-x", context="cohort-z", private=True)
    _wiring.current().started_desk.hear(Reply(name, "cli", text="2"))

    assert answer.result(45) == "cohort-y"
    arrival(rig, "Answered")
    assert not any("cohort" in text for text in rig.arrived())


@on(*HEARING)
def test_a_hint_leaves_it_open_and_an_answer_settles_it(rig):
    answer, name = ask("Optimiser?", default="adam")
    rig.say(f"{name} rmsprop")
    arrival(rig, "Answer with one of")
    rig.say("SGD.")

    assert answer.result(45) == "sgd"
    logged = row("Optimiser?")
    assert (logged.channel, logged.responder or "") == (rig.name, rig.user)
    arrival(rig, "Answered")


@on(*HEARING)
def test_stale_replies_settle_nothing(rig):
    rig.say("lion")
    first, first_id = ask("First?", default="adam")
    rig.say(f"{first_id} sgd")
    assert first.result(45) == "sgd"
    arrival(rig, "Answered")
    rig.say(f"{first_id[:-1]}2 lion")  # the next id, foreseen

    second, second_id = ask("Second?", default="adam")
    assert second_id == f"{first_id[:-1]}2"
    rig.say(f"{first_id} lion")
    until(lambda: events("late"))
    assert not second.done()
    rig.say("adam")
    assert (second.result(45), row("Second?").decided_by) == ("adam", "human")


@on(*[rig for rig in HEARING if rig.has_quotes])
def test_with_two_open_a_reply_must_name_one(rig):
    (first, _), (second, name) = ask("First?", default="adam"), ask("Second?", default="adam")
    rig.say("lion")
    arrival(rig, "Which question")
    rig.say("sgd", quoting="First?")
    rig.say(f"{name} adam")
    assert (first.result(45), second.result(45)) == ("sgd", "adam")


@on(*[rig for rig in HEARING if rig.knows_sender])
def test_a_stranger_is_refused_and_logged(rig):
    answer, name = ask("Optimiser?")
    rig.intrude(name)
    assert until(lambda: events("refused"))[0]["responder"] == rig.stranger
    rig.say("adam")
    arrival(rig, "needs an answer that names it")
    rig.say(f"{name} sgd")
    assert answer.result(45) == "sgd"


@on(*[rig for rig in HEARING if not rig.knows_sender])
def test_an_unknown_sender_cannot_settle_what_must_be_answered(rig):
    answer, name = ask("Optimiser?")
    assert f"hitl answer {name}" in rig.arrived()[0]
    rig.say(f"{name} sgd")
    rig.say(f"{name} /stop")
    until(lambda: len(events("refused")) == 2)
    assert not answer.done()


@on(*[rig for rig in HEARING if not rig.knows_sender])
@pytest.mark.parametrize("final", [{"reversible": False}, {"risk": "critical"}, None])
def test_a_safe_default_does_not_let_an_unknown_sender_choose_what_is_final(rig, final):
    options = final and [hitl.Option("yes", **final), "no"]
    answer, name = ask("Wipe?", options, default="no" if final else False, other=bool(final))
    rig.say(f"{name} yes")
    until(lambda: events("refused"))
    arrival(rig, "known sender")
    rig.say(f"approve {name}")
    rig.say(f"{name} no")
    assert answer.result(45) in ("no", False)


@on(*[rig for rig in HEARING if rig.knows_sender])
def test_a_critical_answer_takes_two_steps_even_where_any_text_is_an_answer(rig):
    options = ["keep", hitl.Option("swap", "Swap disks", risk="critical")]
    answer, name = ask("Risky?", options, default="keep", other=True)
    rig.say(f"{name} swap disks")
    arrival(rig, f"approve {name}")
    assert not answer.done()
    rig.say(f"approve {name}")
    assert answer.result(45) == "swap"


@on(*rigs.ALL)
def test_an_outage_is_logged_and_the_deadline_holds(rig):
    rig.fail()
    assert hitl.ask("Optimiser?", ["adam", "sgd"], default="adam", timeout=0.5) == "adam"
    assert failure("Optimiser?")
    assert (row("Optimiser?").status, rig.arrived()) == ("provisional", [])


@on(*[rig for rig in rigs.ALL if hasattr(rig, "heal")])
def test_the_question_arrives_once_after_an_outage(rig):
    rig.fail()
    start("Optimiser?", default="adam")
    failure("Optimiser?")
    rig.heal()
    delivered("Optimiser?")
    assert len(rig.arrived()) == 1


@on(*[rig for rig in HEARING if rig.has_quotes])
def test_a_relay_that_is_restarted_takes_up_its_message(rig, run):
    first = run.start_hitl("relay")
    code = "print(hitl.ask('Optimiser?', ['adam', 'sgd'], default='adam'))"
    asker = run.start_script(code, env={"HITL_TRANSPORT": "relay"})
    until(lambda: any(e["channel"] == rig.name and not e["error"] for e in events("delivery")))
    first.kill()
    first.wait()
    is_kept = rig.name != "openclaw"  # which tells of a message only as it comes
    if is_kept:
        rig.say("sgd", quoting="Optimiser?")
    run.start_hitl("relay")
    if not is_kept:
        until(lambda: rig.say("sgd", quoting="Optimiser?") and asker.poll() is not None)

    assert run.finish(asker).stdout == "sgd\n"
    arrival(rig, "Answered")
    assert sum("adam" in text and "Answered" not in text for text in rig.arrived()) <= 1


@on(*rigs.ALL)
def test_closing_tells_the_chat_and_leaves_nothing_running(rig):
    before = {*psutil.Process().children()}, {*threading.enumerate()}
    answer, _ = ask("Optimiser?", default="adam")
    _wiring.close()

    with pytest.raises(hitl.HitlError, match="exited"):
        answer.result(45)
    arrival(rig, "Cancelled")
    until(lambda: {*psutil.Process().children()} <= before[0])
    until(lambda: f"hitl-{rig.name}" not in {t.name for t in {*threading.enumerate()} - before[1]})


@on(*rigs.ALL)
def test_a_notice_arrives(rig):
    hitl.notify("Epoch 10 done")
    assert arrival(rig, "Epoch 10 done")


@on(rigs.FeishuApp, rigs.Telegram, rigs.Hermes)
def test_what_a_transport_keeps_is_its_owners_alone(rig, request):
    umask = os.umask(0)
    request.addfinalizer(lambda: os.umask(umask))
    answer, name = ask("Optimiser?", default="adam")
    rig.say(f"{name} sgd")
    answer.result(45)
    _wiring.close()

    folder = layout.user_folder() / rig.name
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    assert len(modes) > 1
    assert [path for path, mode in modes.items() if mode & 0o077] == []
