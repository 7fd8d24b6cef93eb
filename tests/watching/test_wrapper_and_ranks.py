"""`hitl run`, and runs of several processes."""

import signal
import subprocess

from support.files import found
from support.waiting import until

from hitl_jupyter._runs import registry


def test_it_passes_on_input_output_and_status_and_tells_of_the_failure(phone, runs, run):
    code = (
        "print(input().upper())\nprint('\\r10%\\r90%\\nout of disk', file=sys.stderr)\nsys.exit(3)"
    )
    process = runs.wrap("train", code, "--name", "sft")
    assert process.communicate("hello\n") == ("HELLO\n", "\n10%\n90%\nout of disk\n")
    assert process.returncode == 3
    [card] = phone.cards()  # by the time that it has exited
    assert "sft failed: it exited with status 3" in card.text
    assert "90%\nout of disk" in card.text and "10%" not in card.text
    assert "train.py" in run.hitl("report").stdout


def test_a_program_that_watches_itself_is_one_run_with_one_card(phone, runs):
    process = runs.wrap("train", "hitl.progress(5, loss=1.5)\ninput()\nprint('last words')\n1 / 0")
    assert runs.one("train", step=5)["state"] == "running" and len(runs.all()) == 1
    process.communicate("\n")
    runs.settle()
    [card] = phone.cards()
    assert all(words in card.text for words in ("ZeroDivisionError", "last words", "loss: 1.5"))
    assert [(row["state"], row["cause"]) for row in runs.all()] == [
        ("failed", "it raised ZeroDivisionError")
    ]


def test_signals_reach_the_program_and_ctrl_c_is_no_alarm(phone, runs):
    code = "print(os.getpid(), flush=True)\ntime.sleep(600)"
    numbers = {"ctrl_c": signal.SIGINT, "term": signal.SIGTERM}
    for name, number in numbers.items():
        process = runs.wrap(name, code)
        runs.one(name, pid=int(process.stdout.readline()))
        process.send_signal(number)
        assert process.wait() in (-number, 128 + number)
    runs.settle()
    assert [row["state"] for row in runs.all()] == ["stopped", "died"]
    assert ["SIGTERM" in card.text for card in phone.cards()] == [True]


def test_slips_get_one_line_and_start_nothing(runs, run):
    for words, status, said in [
        (["run"], 2, "Give the program"),
        (["run", "--stall", "soon", "--", "true"], 2, "stall 'soon' is not a duration"),
        (["run", "--nmae", "x", "true"], 2, "Did you mean '--name'"),
        (["run", "--", "no-such-program", "--help"], 127, "no such program"),
    ]:
        result = run.hitl(*words)
        assert (result.returncode, result.stderr.count("\n")) == (status, 1)
        assert said in result.stderr
    assert not runs.all()


def test_four_ranks_on_two_hosts_get_one_card_with_the_real_cause(phone, runs, tmp_path):
    code = "hitl.progress(9)\nprint(flush=True)\nif input() == 'fail':\n    raise MemoryError"
    job = {"WORLD_SIZE": "4", "MASTER_PORT": "29500"}
    ranks = []
    for rank in range(4):
        host = {"XDG_STATE_HOME": str(tmp_path / "other")} if rank > 1 else {}
        ranks.append(runs.start("ddp", code, env=job | host | {"RANK": str(rank)}))
        ranks[-1].stdout.readline()
    assert len(runs.all()) == 1
    ranks[1].communicate("fail\n")
    phone.wait_card("ddp (rank 1) failed: it raised MemoryError")
    for rank in ranks:
        rank.terminate()
    until(lambda: len(found(tmp_path, "other/**/seen.json")) == 2)
    until(lambda: not found(tmp_path, "other/**/members/*"))
    runs.settle()
    assert len(phone.cards()) == 1 and not found(tmp_path, "other/**/sending/*")
    assert runs.one("ddp", state="failed")["cause"] == "it raised MemoryError"


def test_each_script_of_a_sweep_that_fails_is_told(phone, runs, run):
    runs.start(
        "trial", "hitl.watch()\nraise ValueError(sys.argv[1:])", stdin=subprocess.DEVNULL
    ).wait()
    python = run.start_script("import sys; print(sys.executable)").stdout.read().strip()
    run.hitl("run", "--", "sh", "-c", f"{python} trial.py one; {python} trial.py two")
    runs.settle()
    assert len(phone.cards()) == 3
    assert "['one']" in phone.cards()[1].text and "['two']" in phone.cards()[2].text


def test_a_collective_card_closes_only_with_the_last_rank(phone, runs):
    ask = "print(hitl.ask('Rate?', [0.1, 0.2], collective=True, timeout='never'))"
    job = {"HITL_RUN": "job", "WORLD_SIZE": "2"}
    leader = runs.start("ddp", ask, env=job | {"RANK": "0"})
    card = phone.wait_card("Rate?")
    follower = runs.start("ddp", "hitl.watch()\n" + ask, env=job | {"RANK": "1"})
    until(lambda: [m.process.phase for m in registry.runs()[0].members] == ["waiting"] * 2)
    leader.kill()
    phone.wait_card("ddp (rank 0) died")
    until(lambda: not found("..", "**/requests/*"))
    assert not any("Cancelled" in str(version) for version in card.versions)
    follower.kill()
    phone.wait_for(lambda: not card.buttons)
    assert len(phone.cards()) == 2
