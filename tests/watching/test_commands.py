"""Steering real runs from the chat and from the shell."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

from support.waiting import until
from support.watching import HEAD

from hitl_jupyter._runs import registry

TRAIN = """
lr = hitl.knob("lr", 0.1, min=0.001, max=1)
mode = hitl.knob("mode", "fast", choices=["fast", "slow"])
weight = 1.0
for step in range(10**6):
    weight -= lr.value * (weight - 3) * 0.01
    hitl.progress(step, total=10**6, loss=abs(weight - 3))
    if hitl.should_stop():
        break
    time.sleep(0.005)
print(step, weight.hex())
"""


def start(phone, runs, name="sft", code=TRAIN):
    process = runs.start(name, code)
    until(lambda: runs.one(name)["step"] is not None)
    phone.wait_for(lambda: phone.connections)
    return process


def response(phone, text, **how):
    before = len(phone.messages())
    phone.say(text, **how)
    return phone.wait_for(lambda: phone.messages()[before + 1 :])[0]


def outcome(phone, text, card=None, **how):
    """What came of a typed order, or a card's button. On a busy machine, a later card tells it."""
    before = len(phone.cards())
    said = phone.press(card, text).toast if card else response(phone, text, **how).text
    if "takes effect at the next step" not in said:
        return said
    return phone.wait_for(lambda: phone.cards()[before:])[0].text


def test_a_run_is_steered_from_the_chat_and_replayed_exactly(phone, runs, run):
    process = start(phone, runs)
    for typed, words in [
        ("/set lr 0.5", "sft: lr changed from 0.1 to 0.5 at step"),
        ("／ＳＥＴ　ＬＲ＝２ｅ－１", "from 0.5 to 0.2"),
        ("/set sft mode Slow", "from fast to slow"),
        ("/set lr 2", "lr must be a number from 0.001 to 1"),
        ("/set lr __import__('os').abort()", "lr must be"),
        ("/set lr nan", "lr must be"),
        ("/set mode quick", "one of fast, slow"),
        ("/set rate 1", "The knobs: lr, mode"),
        ("/set", "Give a knob and a value"),
        ("/pause other", "No live run is named 'other'"),
        ("/resume", "not paused"),
        ("/help", "/status"),
        ("/pending", "No question is open.\nDecisions that await review: 0"),
    ]:
        assert words in outcome(phone, typed), typed
    doubled = next(message for message in phone.messages() if message.text == "/set lr 0.5")
    phone.redeliver(doubled)
    phone.say("/set lr 1", phone.stranger)

    card = response(phone, "/status")
    assert "lr: 0.2 (a number from 0.001 to 1)" in card.text and "time left" in card.text
    assert '"img_key"' in json.dumps(card.content)
    assert "from 0.2 to 0.1" in outcome(phone, "lr → 0.1", card)
    outcome(phone, "Pause", card)
    step = runs.one("sft", state="paused")["step"]
    phone.wait_for(lambda: "Resume" in card.buttons)
    assert f"at step {step}" in run.hitl("set", "lr=0.7").stdout
    assert f"Resumed at step {step}" in outcome(phone, "Resume", card)
    assert "Asked to stop" in outcome(phone, "/stop")
    result = process.stdout.read()
    runs.one("sft", state="stopped", knobs={"lr": 0.7, "mode": "slow"})
    phone.wait_for(lambda: not card.buttons)

    review = run.hitl("review").stdout
    assert all(words in review for words in ("0.7", "slow", "^")) and " 1.0" not in review
    assert runs.start("sft", TRAIN, env={"HITL_REPLAY": ".hitl"}).stdout.read() == result


def test_a_change_is_on_record_by_the_time_that_it_is_confirmed(phone, runs, run):
    late = """
from hitl_jupyter._runs.registration import Registration
Registration._is_worth_writing = lambda *_: False
"""
    start(phone, runs, code=late + TRAIN)
    assert "Paused at step" in run.hitl("pause").stdout
    assert runs.all()[0]["state"] == "paused"
    assert "from 0.1 to 0.5" in run.hitl("set", "lr=0.5").stdout
    assert runs.all()[0]["knobs"]["lr"] == 0.5


def test_with_two_runs_a_bare_command_asks_which(phone, runs, run):
    start(phone, runs, "one"), start(phone, runs, "two")
    card = response(phone, "/set lr 0.5")
    assert card.buttons == ["one", "two"]
    assert "two: lr changed" in outcome(phone, "two", card)
    status = response(phone, "/status one")
    assert "one: lr changed from 0.1 to 0.3" in outcome(phone, "/set lr 0.3", quote=status)
    assert "Choose one with --run: one" in run.hitl("stop").stderr
    assert run.hitl("stop", "--run", "one").returncode == 0
    runs.one("one", state="stopped")
    assert "has ended" in response(phone, "/set lr 0.9", quote=status).text
    assert runs.one("two", state="running")["knobs"]["lr"] == 0.5


def test_a_slow_step_is_told_later_and_code_that_cannot_stop_is_offered_interrupt(phone, runs):
    code = "n = hitl.knob('n', 1)\nfor step in range(9):\n    hitl.progress(step)\n    input()"
    process = start(phone, runs, code=code)
    assert "takes effect at the next step" in response(phone, "/set n 2").text
    print(file=process.stdin, flush=True)
    phone.wait_card("n changed from 1 to 2 at step 1")
    card = response(phone, "/stop")
    phone.press(card, "Interrupt")
    phone.wait_for(lambda: len(card.buttons) == 2)
    assert process.poll() is None
    phone.press(card, "Yes, I am sure: Interrupt")
    assert "KeyboardInterrupt" in process.stderr.read()


RANK = """
import socket
lr, rank, seen = hitl.knob("lr", 0), int(os.environ["RANK"]), {}
peer = socket.socket(fileno=int(os.environ["PEER"]))
for step in range(10**6):
    seen.setdefault(lr.value, step)
    peer.send(b"."), peer.recv(1)  # as a collective does
    time.sleep(0.003 * rank)
    hitl.progress(step)
    if hitl.should_stop():
        break
print(step, seen)
"""


def test_an_order_reaches_all_ranks_at_the_same_step(runs, run, tmp_path):
    ranks = []
    for rank, end in enumerate(socket.socketpair()):
        env = {"RANK": str(rank), "WORLD_SIZE": "2", "MASTER_PORT": "1"}
        env |= {"XDG_STATE_HOME": str(tmp_path / "other")} if rank else {}
        with end:
            env["PEER"] = str(end.fileno())
            ranks.append(runs.start(f"rank{rank}", RANK, env=env, pass_fds=[end.fileno()]))
    until(lambda: (runs.one("rank0")["step"] or 0) > 2)
    for words in ("set lr 1", "pause", "set lr 2", "resume", "set lr 3", "stop"):
        assert "at step" in (result := run.hitl(*words.split())).stdout, result
    first, second = (rank.stdout.read() for rank in ranks)
    assert first == second and "3: " in first


def test_a_harness_steers_over_the_runs_own_streams(runs):
    process = runs.start("sft", TRAIN, env={"HITL_TRANSPORT": "stdio"})
    until(lambda: runs.one("sft")["step"])
    print("/set lr 0.5", file=process.stdin, flush=True)
    said = (json.loads(line)["text"] for line in process.stdout)
    assert "from 0.1 to 0.5" in next(text for text in said if "at the next step" not in text)
    print("/kill", file=process.stdin, flush=True)
    assert "cannot tell who" in next(said)
    process.kill()
    notice = json.loads(process.stdout.read())  # which ends, so the watcher has left
    assert notice["state"] == "died" and "SIGKILL" in notice["text"]


def test_a_sweeps_old_button_spares_its_next_program_and_sigterm_ends_a_pause(phone, runs, run):
    code = "told = []\nsignal.signal(15, lambda *_: told.append(1))\n"
    code += TRAIN.replace("hitl.should_stop()", "told")
    Path("trial.py").write_text(HEAD + code)
    sweep = f"{sys.executable} trial.py; exec {sys.executable} trial.py"
    wrapper = run.start_hitl("run", "--", "sh", "-c", sweep)
    first = until(lambda: runs.one("sh")["step"] and registry.runs()[0].reporter.process.pid)
    phone.wait_for(lambda: phone.connections)
    card = response(phone, "/status")
    phone.press(card, "Pause")
    runs.one("sh", state="paused")
    os.kill(first, signal.SIGTERM)
    until(lambda: len(registry.runs()[0].members) == 3 and runs.one("sh")["knobs"].get("lr") == 0.1)
    assert phone.press(card, "lr → 0.2", version=0).toast_type == "warning"
    assert runs.one("sh")["knobs"]["lr"] == 0.1
    wrapper.terminate()
    assert run.finish(wrapper).returncode == 0
