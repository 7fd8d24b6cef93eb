"""A watcher that is slow, as on a busy machine, and one that is not coming at all."""

import signal
from pathlib import Path

import pytest
from support import deadlines

from hitl_jupyter._runs import folders, registry

SHORT_WAITS = "from hitl_jupyter._runs import launcher\nlauncher._BRIEFLY = 0.1\n"
LATE_START = "os.register_at_fork(after_in_child=lambda: time.sleep(2))"
LATE_HOLD = "real = os.pidfd_open\nos.pidfd_open = lambda pid: time.sleep(0.5) or real(pid)"


def in_watcher(code):
    """An environment in which each watcher runs this first."""
    Path("site").mkdir()
    head = "import os, sys, time\nif 'hitl_jupyter._watcher' in sys.orig_argv:\n"
    Path("site/sitecustomize.py").write_text(f"{head}    exec({code!r})")
    return {"PYTHONPATH": "site"}


@pytest.mark.parametrize("delay", [LATE_START, LATE_HOLD], ids=["start", "pidfd"])
def test_a_run_that_ends_at_once_keeps_its_cause(phone, runs, delay):
    code = SHORT_WAITS + "hitl.watch()\nos._exit(5)"
    runs.start("quick", code, env=in_watcher(delay)).wait()
    assert "status 5" in phone.wait_card("quick.py").text


def test_the_wait_for_the_watcher_is_no_part_of_a_stall(phone, runs):
    code = "print(time.monotonic(), flush=True)\nhitl.watch(stall=600)\nprint(flush=True)\ninput()"
    process = runs.start("night", code, env=in_watcher(LATE_START))
    began, _ = float(process.stdout.readline()), process.stdout.readline()
    [record] = [run.lead.process for run in registry.runs()]
    assert record.limit == 600 and record.alive_at >= began + 2


def test_a_failure_waits_for_a_late_watcher_since_a_container_ends_with_its_run(phone, runs):
    code = "deadlines.unanswered('Rate?', [1, 2], default=1, timeout=600)\n1 / 0"
    runs.start("quick", SHORT_WAITS + deadlines.IMPORT + code, env=in_watcher(LATE_START)).wait()
    [watcher] = folders.all_watchers()
    assert watcher.holder()
    assert phone.wait_card("quick failed")


def test_a_run_does_not_wait_for_a_watcher_that_has_read_of_it_and_let_it_go(phone, runs, run):
    fault = "from hitl_jupyter._runs import registry\nregistry.read = lambda *_, **__: None\n"
    fault += "from hitl_jupyter._watcher import watcher\nwatcher._LINGER = 600\n"
    fault += "watcher.WatcherFolder.take = lambda self, name: (self.news / name).unlink()"
    code = "from hitl_jupyter._runs import launcher\nlauncher._LONGEST_WAIT = 1e9\n"
    code += "hitl.watch()\nprint('trained')"
    assert run.finish(runs.start("night", code, env=in_watcher(fault))).stdout == "trained\n"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_run_does_not_wait_for_a_watcher_that_is_not_coming(phone, runs, run, number):
    fault = f"os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), {number:d}))"
    code = SHORT_WAITS + "launcher._LONGEST_WAIT = 1e9\nhitl.watch()\nprint('trained')"
    assert run.finish(runs.start("night", code, env=in_watcher(fault))).stdout == "trained\n"
