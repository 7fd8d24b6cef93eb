"""A kernel that has loaded the extension, with a phone set up."""

import signal
import sys
from pathlib import Path

import pytest
from support.waiting import until
from support.watching import Runs


@pytest.fixture
def runs(phone, run, tmp_path, monkeypatch):
    monkeypatch.delenv("HITL_WATCH")
    return Runs(run, tmp_path)


def test_it_is_watched_for_death_in_a_cell_with_no_further_line(phone, runs, start_kernel):
    idle, kernel = start_kernel(), start_kernel()
    assert "watched     yes" in kernel.run("%hitl status").printed
    assert [row["state"] for row in runs.all()] == ["finished", "finished"]
    idle.manager.signal_kernel(signal.SIGKILL)
    kernel.run("%hitl away\n!echo Patient $((3 + 4)); exit 3")
    assert "status 3" in phone.wait_card("Cell [3] failed").text
    kernel.run("if False:\n    !true")
    kernel.send("import ctypes\nprint('Patient', 3 + 4)\nctypes.string_at(0)")
    card = phone.wait_card("died in cell [5]")
    assert "segmentation fault" in card.text and "ctypes.string_at(0)" in card.text
    runs.settle()
    assert len(phone.cards()) == 2 and not any("Patient 7" in each.text for each in phone.cards())


def test_a_stall_in_a_cell_and_a_restart_with_the_gil_held(phone, runs, start_kernel):
    kernel = start_kernel()
    assert "Watched: yes" in kernel.run("%hitl watch --stall 1 --name sft").printed
    cell = kernel.send("import time\nhitl.progress(3, loss=0.5)\ntime.sleep(600)")
    card = phone.wait_card("sft has shown")
    assert "time.sleep(600)" in card.text
    phone.press(card, "Interrupt")
    phone.wait_for(lambda: len(card.buttons) == 4)
    phone.press(card, card.buttons[-1])
    assert kernel.finish(cell).reply["ename"] == "KeyboardInterrupt"
    runs.one("sft", state="stopped", step=3)

    kernel.send("total = 0\ntotal = sum(range(10**15))")
    second = phone.wait_for(lambda: phone.cards()[1:])[0]
    assert "Where it is stuck" in second.text and "line 2\n    total = sum(" in second.text
    watcher = runs.watcher()
    kernel.manager.shutdown_wait_time = 0.5
    kernel.manager.restart_kernel()
    phone.wait_for(lambda: "shut down or restarted" in second.text)
    runs.settle()
    assert len(phone.cards()) == 2 and watcher.is_running()


@pytest.mark.parametrize("start_kernel", ["7"], indirect=True)
def test_a_failure_goes_once_the_person_who_was_there_counts_as_idle(phone, runs, start_kernel):
    kernel = start_kernel()
    kernel.run("%hitl watch\n%config Hitl.idle_after = 3")
    kernel.run("int('Patient ' + '7')")
    assert not phone.cards()
    assert "Patient 7" in phone.wait_card("Cell [3] failed").text

    with open("train.py", "w") as script:  # noqa: PTH123
        script.write("import hitl_jupyter as hitl\nhitl.watch()\n1 / 0")
    kernel.run(f"%hitl away\n!{sys.executable} train.py")
    phone.wait_card("train failed")
    work = "lambda: [(hitl.progress(n), go.wait()) for n in (1, 2)]"
    kernel.run(f"import threading\ngo = threading.Event()\nthreading.Thread(target={work}).start()")
    runs.one("python", state="running", step=1)
    kernel.run("from hitl_jupyter import _app\n_app.meter.should_stop = True\ngo.set()")
    until(lambda: runs.all()[0]["state"] != "running")
    runs.settle()
    assert len(phone.cards()) == 2
    assert kernel.run("hitl.should_stop()").result == "False"  # that stop was the thread's


TRAIN = """
lr, total = hitl.knob("lr", 1), 0
for step in range(5):
    if step == 2 and wanted:
        _app.current().watch.steering.give(Order("set", "lr", wanted), print)
    hitl.progress(step)
    total += lr.value
total
"""


@pytest.mark.parametrize("start_kernel", ["7"], indirect=True)
def test_magics_threads_and_tasks_fail_and_live_and_a_rerun_cell_replays(phone, runs, start_kernel):
    kernel = start_kernel()
    kernel.run("from hitl_jupyter import _app\nfrom hitl_jupyter._runs.orders import Order")
    for wanted in (7, 2):
        kernel.run(f"%hitl away\nwanted = {wanted}")
        steered = kernel.run(TRAIN).result
    kernel.run("%hitl replay .hitl\nwanted = None")
    assert kernel.run(TRAIN).result == steered == "8"
    assert "had no cell with this code" in kernel.run("hitl.progress(1)").warned
    kernel.run("%hitl replay off")

    kernel.run("%%capture\n{}['key']")
    assert "run_cell_magic" not in phone.wait_card("KeyError").text
    work = "lambda: (hitl.progress(1), go.wait(), 1 / 0)"
    kernel.run(f"import threading\ngo = threading.Event()\nthreading.Thread(target={work}).start()")
    runs.one("python", state="running", step=1)
    kernel.run("threading.Timer(0.3, go.set).start()")
    phone.wait_card("ZeroDivisionError")
    kernel.run("""
        import asyncio, contextlib, os
        async def train():
            while await asyncio.sleep(0.05, True):
                hitl.progress(step)
                if os.path.exists(f"fail-{step}"):
                    raise FloatingPointError(f"at {step}")
        async def supervise():
            global step
            with contextlib.suppress(FloatingPointError):
                await asyncio.ensure_future(train())
            step = 32
            await asyncio.wait([asyncio.ensure_future(train())])  # which retrieves no exception
        step, task = 31, asyncio.ensure_future(supervise())
    """)
    for step in (31, 32):
        runs.one("python", state="running", step=step)
        Path(f"fail-{step}").touch()
    assert "at 32" in phone.wait_card("FloatingPointError").text
    kernel.run("step, task = 33, asyncio.ensure_future(train())")
    runs.one("python", state="running", step=33)
    kernel.manager.signal_kernel(signal.SIGKILL)
    phone.wait_card("SIGKILL")
    assert len(phone.cards()) == 4
