"""How real scripts end, and what the phone then shows."""

import json
import os
import sys
import time
from pathlib import Path

import pexpect
import pytest
from support.files import all_text, found, modes
from support.waiting import until

from hitl_jupyter._runs import registry, traces

STARTED = "hitl.progress(41, total=100, loss=0.25)\n"
HOLD_THE_GIL = "ctypes.PyDLL(None).sleep(600)"
# By name: the code, the state, and words of the card.
BAD = {
    "killed": ("os.kill(os.getpid(), 9)", "died", "killed by SIGKILL"),
    "segv": ("ctypes.string_at(0)", "died", "segmentation fault"),
    "abort": ("os.abort()", "died", "SIGABRT"),
    "term": ("os.kill(os.getpid(), 15)", "died", "from outside, by SIGTERM"),
    "raised": ("int('Patient ' + '7')", "failed", "Patient 7"),
    "hook": ("sys.excepthook = print\n{}['key']", "failed", "KeyError"),
    "status": ("sys.exit(3)", "failed", "status 3"),
    "message": ("sys.exit('no data')", "failed", "no data"),
    "thread": (
        "import threading\nt = threading.Thread(target=lambda: 1 / bool(hitl.progress(41)))\n"
        "t.start(), t.join()",
        "failed",
        "ZeroDivisionError",
    ),
    "late": (
        "try:\n    os.kill(os.getpid(), 2)\nexcept KeyboardInterrupt:\n    pass\nopen('/no/such')",
        "failed",
        "FileNotFoundError",
    ),
    "saved": (
        "signal.signal(15, lambda *_: sys.exit(0))\nos.kill(os.getpid(), 15)",
        "stopped",
        "SIGTERM",
    ),
}
GOOD = {
    "plain": ("pass", "finished"),
    "zero": ("sys.exit(0)", "finished"),
    "caught": ("try:\n    sys.exit(2)\nexcept SystemExit:\n    pass", "finished"),
    "ctrl_c": ("os.kill(os.getpid(), 2)\ntime.sleep(60)", "stopped"),
    "aborted": (
        "try:\n    os.kill(os.getpid(), 2)\nexcept KeyboardInterrupt:\n    sys.exit(1)",
        "stopped",
    ),
    "workers": (
        """\
import multiprocessing as mp
for end in ("os._exit(3)", "os.kill(os.getpid(), 9)", "os.kill(os.getpid(), 15)", "1 / 0",
            "hitl.progress(1); os.kill(os.getpid(), 9)", "sys.exit(4)"):
    if not os.fork():
        exec(end)
    os.wait()
with mp.Pool(1) as pool:
    pool.map(hitl.progress, [1, 2])""",
        "finished",
    ),
}


def test_each_bad_ending_gets_one_card_with_its_cause_and_no_good_one_gets_any(phone, runs, run):
    started = [runs.start(name, STARTED + case[0]) for name, case in (BAD | GOOD).items()]
    for process in started:
        process.wait()
    runs.settle()

    assert len(runs.watchers()) <= 1  # it leaves soon after its last run
    assert sorted(card.text.split("\n")[1].split(".py")[0] for card in phone.cards()) == sorted(BAD)
    for name, (_, state, words) in BAD.items():
        text = phone.wait_card(f"{name}.py").text
        assert text.lower().startswith(state) and words in text, text
        assert "41 / 100" in text and "0.25" in text
    assert not any("registration.py" in card.text for card in phone.cards())
    assert "ctypes.string_at(0)" in phone.wait_card("segv.py").text
    rows = {row["name"]: row for row in run.json("runs", cwd="/")}
    assert {name: row["state"] for name, row in rows.items()} == {
        name: case[1] for name, case in (BAD | GOOD).items()
    }
    killed = rows["killed"]
    assert (killed["step"], killed["total"], killed["metrics"]) == (41, 100, {"loss": 0.25})
    assert (killed["pid"], killed["folder"]) == (started[0].pid, str(Path.cwd()))
    assert "SIGKILL" in killed["cause"] and killed["started_at"] < killed["ended_at"]
    assert "SIGKILL" in run.hitl("report", "--run", killed["run"]).stdout
    assert "Patient 7" not in "".join(path.read_text() for path in Path().rglob("*.jsonl"))
    assert [path.read_text() for path in found("..", "**/errors.log")] == [""]


def test_a_status_that_the_script_cannot_see_is_taken_from_the_system(phone, runs):
    # Not reaped until the card has come, since older systems forget a status then.
    runs.start("raised", STARTED + "raise SystemExit(4)")
    runs.start("abrupt", STARTED + "os._exit(5)")
    runs.start("fine", STARTED + "os._exit(0)")
    assert "status 4" in phone.wait_card("raised.py").text
    assert "status 5" in phone.wait_card("abrupt.py").text
    runs.one("fine", state="finished")


def test_a_crash_on_the_way_out_is_told_and_a_failing_child_only_once(phone, runs):
    runs.start("late", "import atexit\natexit.register(os.abort)\n" + STARTED)
    Path("child.py").write_text("import hitl_jupyter as hitl\nhitl.watch()\n1 / 0")
    call = "import subprocess\nsubprocess.run([sys.executable, 'child.py'], check=True)"
    runs.start("parent", STARTED + call).wait()
    assert "SIGABRT" in phone.wait_card("late died").text
    runs.settle()
    assert len(phone.cards()) == 2 and phone.wait_card("child failed")


def test_a_file_that_a_script_leaves_open_is_still_flushed(phone, runs):
    ask = "hitl.ask('Rate?', [1, 2], default=1, timeout=1)"
    runs.start("night", f"out = open('result', 'w')\n{ask}\nout.write('kept')").wait()
    assert Path("result").read_text() == "kept"


def test_a_failure_is_told_while_a_thread_keeps_the_process_alive(phone, runs):
    code = "import threading\nthreading.Thread(target=sys.stdin.read).start()\n1 / 0"
    process = runs.start("held", STARTED + code)
    assert "ZeroDivisionError" in phone.wait_card("held failed").text
    assert process.poll() is None


@pytest.mark.parametrize(
    "left, said, words",
    [
        (5, "", "time limit"),
        (9999, "", "cancelled or"),
        (9999, "DUE TO PREEMPTION", "was preempted"),
    ],
)
def test_slurm_ends_the_watcher_too_and_its_reason_is_told(phone, runs, left, said, words):
    job = {"SLURM_JOB_ID": "7", "SLURM_JOB_END_TIME": str(int(time.time()) + left)}
    # The third takes longer over its checkpoint than the job has left.
    code = ("signal.signal(15, lambda *_: None)\n" if said else "") + STARTED + HOLD_THE_GIL
    with Path("slurm-7.out").open("a") as log:
        process = runs.start("job", code + "\ntime.sleep(600)", env=job, stderr=log)
        runs.one("job", step=41)
        print(f"*** JOB 7 CANCELLED {said} ***", file=log)
    watcher = runs.watcher()
    process.terminate()
    watcher.terminate()
    assert words in phone.wait_card("job died").text
    process.kill()


@pytest.fixture
def little_memory():
    """The file by which a process joins a cgroup of 150 MB, under this process's own."""
    own = Path(traces.oom_file() or "/").parent
    group = own / f"hitl-test-{os.getpid()}"
    try:
        group.mkdir()
    except OSError as error:
        pytest.skip(f"no cgroup can be made here: {error}")
    try:
        limit = next(
            filter(Path.exists, [group / "memory.limit_in_bytes", group / "memory.max"]), None
        )
        if limit is None:
            pytest.skip("this cgroup's children have no memory limits")
        limit.write_text("150000000")
        yield group / "cgroup.procs"
    finally:
        until(lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()


def test_the_oom_killer_is_named(phone, runs, little_memory):
    bystander = runs.start("bystander", STARTED + "sys.stdin.read()")  # so the watcher is outside
    runs.one("bystander", step=41)
    runs.watcher()
    join = f"open({str(little_memory)!r}, 'w').write('0')\n"
    runs.start("greedy", join + STARTED + "kept = [b'x' * 10**7 for _ in range(100)]")
    assert "probably ran out of memory" in phone.wait_card("greedy died").text
    bystander.kill()
    assert "memory" not in phone.wait_card("bystander died").text


def test_a_long_run_that_ends_well_is_told_once_and_in_chinese(phone, runs):
    Path("hitl.yaml").write_text("language: zh\ntiming:\n  long_run: 0\n")
    runs.start("train", "hitl.watch(name='微调')\n" + STARTED).wait()
    runs.start("other", STARTED + "os.kill(os.getpid(), 9)").wait()
    runs.settle()
    finished, died = (card.text for card in phone.cards())
    assert finished.startswith("已完成") and "微调：运行已结束" in finished
    assert died.startswith("意外终止") and "被 SIGKILL 终止" in died


def test_with_no_phone_endings_and_notices_are_in_the_review_and_the_report(runs, run):
    for command in ("init -q", "-c user.name=a -c user.email=a@b commit -q --allow-empty -m a"):
        run.start("git", *command.split()).wait()
    commit = run.finish(run.start("git", "rev-parse", "HEAD")).stdout.strip()
    runs.start("night", STARTED + "hitl.notify('Epoch 1 is done')\nos.kill(os.getpid(), 9)").wait()
    runs.settle()
    review, report = run.hitl("review").stdout, run.hitl("report").stdout
    assert all("SIGKILL" in text and "Epoch 1 is done" in text for text in (review, report))
    assert "python night.py" in report and commit in report


def test_a_bare_import_starts_nothing(phone, runs, tmp_path):
    runs.start("bare", "hitl.progress, hitl.watch\nos.kill(os.getpid(), 9)").wait()
    assert not runs.all() and not runs.watchers() and not Path(".hitl").exists()


def test_secrets_stay_out_of_the_card_and_the_watchers_files(phone, runs, tmp_path):
    runs.start("first", STARTED + "sys.stdin.read()")  # its watcher has not seen the key
    runs.one("first", step=41)
    code = STARTED + "print(key := os.environ['WANDB_API_KEY'], flush=True)\nraise OSError(key)"
    with Path("out.txt").open("w") as out:
        runs.start("leaky", code, env={"WANDB_API_KEY": "correct-horse-9"}, stdout=out).wait()
    assert phone.wait_card("leaky failed").text.count("[redacted]") == 2
    runs.settle()
    state = tmp_path / "xdg_state_home" / "hitl"
    kept = all_text(state, ".hitl")
    assert "leaky" in kept and "correct-horse" not in kept and phone.app.secret not in kept
    assert not [path for path, mode in modes(state / "runs").items() if mode & 0o077]
    assert not [p for p in found(state, "watchers/*/*/*") if p.stat().st_mode & 0o077]
    assert phone.app.secret not in json.dumps([each.cmdline() for each in runs.watchers()])


def test_a_failure_at_a_terminal_waits_until_the_person_is_idle(phone, runs, tmp_path):
    Path("typo.py").write_text("import hitl_jupyter as hitl\nhitl.watch(name=input())\n1 / 0")
    with pexpect.spawn("bash --norc", env={**os.environ, "HITL_IDLE_AFTER": "1h"}) as shell:
        for name, last_input in (("seen", 60), ("unseen", -3600)):
            shell.sendline(f"{sys.executable} typo.py\n{name}")
            runs.one(name, state="failed")
            member = until(lambda: (m := registry.runs()[-1].lead).seen.is_logged and m)
            assert not phone.cards()
            os.utime(member.process.terminal, (time.time() + last_input,) * 2)
            until(lambda: registry.runs()[-1].lead.seen.is_told)
            os.utime(member.process.terminal)
        runs.settle()
    assert [card.text.split("\n")[2].split()[0] for card in phone.cards()] == ["unseen"]
