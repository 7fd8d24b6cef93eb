"""A kernel that asks all night must not grow. With ENDURANCE=full it asks 10,000 questions."""

import json
import os
import sys
from dataclasses import replace
from unittest import mock

import pytest
from support.kernel import VIEW, Kernel
from support.processes import OLDEST_PYTHON
from support.questions import ASKED, state_of

from hitl_jupyter._core import lifecycle
from hitl_jupyter._core.model import Review
from hitl_jupyter._notebook.dialog import Dialog

FULL = os.environ.get("ENDURANCE") == "full"
# The first lap fills the bounded stores of recent questions, which hold 200.
WARM_UP, LAP, LAPS = (1000, 1000, 9) if FULL else (220, 100, 1)
# Provisional choices have a store of their own, which only the full run has time to fill.
SEVERITY = "normal" if FULL else "low"
# For each question. One that is kept whole holds over a hundred blocks.
MOST_BLOCKS, MOST_BYTES = (0.5, 300) if FULL else (5, 20_000)

# All of a lap is one cell, and measuring stores no history, so IPython keeps nothing per question.
SETUP = """
%load_ext hitl_jupyter
import gc, json, sys, threading, time
import psutil
import hitl_jupyter as hitl
from hitl_jupyter import _app
print()  # ipykernel 6.17 opens a handle for the first print

def lap(numbers, severity):
    for n in numbers:
        terms = {"key": f"lr/{n}", "context": {"step": n}, "severity": severity}
        if n % 4 == 0:
            assert hitl.ask(f"Silent {n}?", ["a", "b"], default="a", timeout=0, **terms) == "a"
        elif n % 4 == 1:
            assert hitl.submit(f"Click {n}?", ["a", "b"], default="a", **terms).result() == "b"
        else:
            assert hitl.ask(f"Click {n}?", ["a", "b"], **terms) == "b"

def measure():
    desk = _app.current().run.started_desk
    desk.flush(list(desk._workers), 30)
    sys._clear_type_cache()
    gc.collect()
    # The kernel's own guard against replayed messages, which it caps at 65,536.
    digests = get_ipython().kernel.session.digest_history
    digests.clear()
    process = psutil.Process()
    print(json.dumps({
        "threads": threading.active_count(),
        "handles": min(time.sleep(0.01) or process.num_fds() for _ in range(10)),  # not one in use
        "comms": len(get_ipython().kernel.comm_manager.comms),
        "blocks": sys.getallocatedblocks(),
        "bytes": process.memory_info().rss,
    }))
"""


def run_lap(kernel, numbers):
    """Clicks each dialog as it opens. Returns the kernel's measures, and the number of clicks."""
    cell, clicked = kernel.send(f"lap({numbers!r}, {SEVERITY!r})"), 0

    def click_until_done():
        nonlocal clicked
        for _, content in cell.outputs:
            dialog = content.get("data", {}).get(VIEW, {}).get("model_id")
            if dialog and "Click" in content["data"]["text/plain"]:
                kernel.widgets[dialog]["id"] = kernel.sheet(dialog)["id"]
                kernel.click(dialog, "b")
                clicked += 1
        cell.outputs.clear()
        return cell.reply and cell.idle

    kernel.until(click_until_done, timeout=900)
    assert cell.status == "ok", cell.reply
    return json.loads(kernel.run("measure()").printed), clicked


@pytest.mark.timeout(3600 if FULL else 300)
@pytest.mark.parametrize(
    "python",
    [pytest.param(OLDEST_PYTHON, marks=pytest.mark.peers), sys.executable],
    ids=["ipykernel6", "ipykernel7"],
)
def test_threads_handles_comms_and_memory_stay_flat(python, tmp_path_factory):
    kernel = Kernel(python, tmp_path_factory.mktemp("k"))
    try:
        assert kernel.run(SETUP).status == "ok"
        laps = [run_lap(kernel, range(WARM_UP))[0]]
        for start in range(WARM_UP, WARM_UP + LAP * LAPS, LAP):
            measures, clicked = run_lap(kernel, range(start, start + LAP))
            assert clicked == LAP * 3 // 4
            laps.append(measures)
    finally:
        kernel.close()
    print(*laps, sep="\n")
    first, last = laps[0], laps[-1]
    assert last["threads"] <= first["threads"] and last["comms"] <= first["comms"]
    assert last["handles"] <= first["handles"] + 2  # IPython may be saving its history
    assert (last["blocks"] - first["blocks"]) / (LAP * LAPS) < MOST_BLOCKS
    assert (last["bytes"] - first["bytes"]) / (LAP * LAPS) < MOST_BYTES


def test_old_choices_that_await_review_are_counted_and_not_kept():
    dialog, asked = Dialog(mock.Mock(), None, mock.Mock()), state_of(["a", "b"], default="a")
    decision = lifecycle.fallback(asked.question, ASKED)
    states = [
        replace(asked, question=replace(asked.question, id=f"abcde-{n}"), decision=decision)
        for n in range(250)
    ]
    for state in states:
        dialog.present(state, interactive=False)
        dialog.show(state)
    count, recent = dialog.awaiting_review()
    assert (count, len(recent)) == (250, 200)
    for state in (states[0], states[-1]):
        dialog.show(replace(state, review=Review("confirmed", ASKED, decision.answer)))
    assert dialog.awaiting_review()[0] == 248
