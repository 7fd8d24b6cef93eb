"""Real hangs, and what the stall's card does about them."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.waiting import until
from support.watching import HEAD

from hitl_jupyter._runs import registry

STARTED = "hitl.progress(7, loss=0.5)\nhitl.watch(stall=1)\n"
LOOP = (
    "hitl.watch(stall=3)\nfor step in range(10**6):\n    hitl.progress(step)\n    time.sleep(0.02)"
)


def sure(phone, card, label):
    assert phone.press(card, label).toast_type == "warning"
    phone.wait_for(lambda: f"Yes, I am sure: {label}" in card.buttons)
    return phone.press(card, f"Yes, I am sure: {label}")


def test_a_hang_with_the_gil_held_is_shown_and_killed_by_two_taps(phone, runs):
    code = "def load():\n    ctypes.PyDLL(None).sleep(600)\n    print('woken')\nload()"
    process = runs.start("stuck", STARTED + code)
    card = phone.wait_card("stuck has shown no sign of life")
    assert "Where it is stuck" in card.text and "in load\n    ctypes.PyDLL" in card.text
    assert card.buttons == ["Wait", "Interrupt", "Kill"]
    runs.one("stuck", state="stalled")

    assert phone.press(card, "Kill", phone.stranger).toast_type == "error"
    phone.press(card, "Kill")
    phone.press(card, "Kill")  # a double tap
    assert process.poll() is None
    assert "was killed" in sure(phone, card, "Kill").toast
    assert process.wait() == -signal.SIGKILL and process.stdout.read() == ""
    phone.wait_for(lambda: "killed on request" in card.text)
    runs.one("stuck", state="stopped")
    runs.settle()
    assert phone.cards() == [card] and not card.buttons


def test_code_that_runs_while_its_record_is_held_up_gets_no_signal(phone, runs):
    """A dump of threads that are running can crash them."""
    code = """
        import threading
        from hitl_jupyter import _app
        hitl.watch(stall=1)
        registration, is_held_up = _app.current().watch.registration, threading.Event()
        registration.on_look.append(lambda: (is_held_up.set(), time.sleep(600)))  # a slow disk
        while not is_held_up.wait(0.01):
            hitl.progress()
        registration.publish(tell=True)
        while True:
            sum(range(100)), time.sleep(0.001)
    """
    process = runs.start("busy", code)
    assert "Where it was last seen" in phone.wait_card("busy has shown").text
    assert process.poll() is None
    assert registry.runs()[0].lead.folder.stack.read_text() == ""


def test_wait_brings_another_card_and_interrupt_ends_it_in_good_order(phone, runs):
    process = runs.start(
        "slow", STARTED + "try:\n    time.sleep(600)\nfinally:\n    print('saved')"
    )
    first = phone.wait_card("slow has shown")
    assert "time.sleep(600)" in first.text
    phone.press(first, "Wait")
    second = phone.wait_for(lambda: phone.cards()[1:])[0]
    phone.wait_for(lambda: not first.buttons)
    sure(phone, second, "Interrupt")
    assert process.stdout.read() == "saved\n"
    phone.wait_for(lambda: "interrupted" in second.text)
    runs.settle()
    assert len(phone.cards()) == 2


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_hang_after_the_last_line_is_told_too(phone, runs, run, is_killed):
    earlier = "import atexit, sys; atexit.register(sys.stdin.readline)\n"  # as another library may
    Path("done.py").write_text(earlier + HEAD + STARTED)
    process = run.start(sys.executable, "done.py", stdin=subprocess.PIPE)
    card = phone.wait_card("done has shown no sign of life")
    assert "its process has not exited" in card.text
    runs.one("done", state="stalled")
    if is_killed:
        phone.wait_for(lambda: phone.connections)
        sure(phone, card, "Kill")
    else:
        print(file=process.stdin, flush=True)
    assert process.wait() == -signal.SIGKILL * is_killed
    phone.wait_for(lambda: ("killed on request" if is_killed else "Finished") in card.text)
    runs.one("done", state="stopped" if is_killed else "finished")
    runs.settle()
    assert phone.cards() == [card] and not card.buttons


def test_a_stopped_process_is_told_and_its_card_says_when_it_moves_again(phone, runs):
    process = runs.start("loop", LOOP)
    runs.one("loop", state="running")
    until(lambda: runs.one("loop")["step"])
    process.send_signal(signal.SIGSTOP)
    card = phone.wait_card("SIGSTOP")
    phone.press(card, "Kill")
    phone.wait_for(lambda: len(card.buttons) == 4)
    armed = len(card.versions) - 1

    watcher = runs.watcher()
    watcher.kill()  # the next one must find the card
    process.send_signal(signal.SIGCONT)
    phone.wait_for(lambda: "is moving again" in card.text)
    phone.press(card, "Yes, I am sure: Kill", version=armed)
    assert process.poll() is None and not card.buttons
    runs.one("loop", state="running")
    assert len(phone.cards()) == 1


def test_a_suspended_laptop_a_question_and_a_pause_raise_no_alarm(phone, runs, run):
    loops = [runs.start(name, LOOP) for name in ("asleep", "paused")]
    asks = "hitl.ask('Which?', [1, 2], timeout='never')"
    runs.start("asking", f"asked = {asks.replace('ask', 'submit')}\n{STARTED}asked.result()")
    runs.wrap("wrapped", "print('go', flush=True)\n" + asks, "--stall", "30")
    for name in ("asking", "wrapped"):
        runs.one(name, state="waiting")
    until(lambda: runs.one("paused")["step"] and runs.one("asleep")["step"])
    assert "Paused at step" in run.hitl("pause", "--run", "paused").stdout
    watcher = runs.watcher()
    watcher.suspend()
    loops[0].send_signal(signal.SIGSTOP)
    time.sleep(4.5)  # the sleep itself, which is longer than the limit
    watcher.resume()
    loops[0].send_signal(signal.SIGCONT)

    # By its card, the others' would have come.
    runs.start("control", "hitl.watch(stall=3)\ntime.sleep(600)")
    phone.wait_card("control has shown")
    assert sum("sign of life" in card.text for card in phone.cards()) == 1


@pytest.mark.parametrize("label", ["Interrupt", "Kill"])
def test_a_wrapped_programs_silence_is_a_stall_and_its_children_end_too(phone, runs, run, label):
    process = run.start_hitl(
        "run", "--stall", "1", "--", "sh", "-c", "echo epoch 3; sleep 600; true"
    )
    card = phone.wait_card("sh has shown")
    assert "epoch 3" in card.text
    sure(phone, card, label)
    run.finish(process)  # it waits for all that hold its output
    runs.one("sh", state="stopped")
    runs.settle()
    assert len(phone.cards()) == 1


def test_output_hides_no_stall_of_code_that_reports_progress(phone, runs):
    runs.wrap("noisy", STARTED + "while True:\n    print('retrying')\n    time.sleep(0.1)")
    assert "retrying" in phone.wait_card("noisy has shown").text


def test_a_pool_that_waits_for_a_killed_worker_is_a_stall(phone, runs):
    code = """
        import multiprocessing
        from hitl_jupyter._core import life
        def work(_):
            life.LEAST_STALL = 2
            hitl.progress(1)
            os.kill(os.getpid(), 9)
        hitl.watch()
        with multiprocessing.Pool(1) as pool:
            pool.map(work, [1])
    """
    runs.start("pool", code)
    card = phone.wait_card("pool has shown")
    sure(phone, card, "Interrupt")
    runs.one("pool", state="stopped")
