"""On Windows, ipykernel interrupts with `interrupt_main`, which cuts no wait short."""

import pytest

import hitl_jupyter as hitl

PREPARE = """
import _thread, asyncio, sys, threading, time
from hitl_jupyter import _app
from hitl_jupyter._runs.orders import Order

def interrupt_when_blocked():
    def is_blocked():
        frame = sys._current_frames()[threading.main_thread().ident]
        app = _app.current()
        has_begun = app.run.is_waiting or app.watch.steering.controls.paused_until
        return has_begun and frame.f_code.co_name in ("wait", "select")

    def watch():
        while not is_blocked():
            time.sleep(0.05)
        _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()

def pause():
    hitl.progress(1)
    _app.current().watch.steering.give(Order("pause"), print)
    hitl.progress(2)
"""
WAITS = [
    "hitl.ask('Rate?', [1, 2], default=1, timeout=600)",
    "await hitl.submit('Epochs?', [1, 2], default=1, timeout=600)",
    "pause()",
    "await asyncio.sleep(0); pause()",
]


@pytest.mark.parametrize("start_kernel", ["7"], indirect=True)
def test_an_interrupt_ends_each_kind_of_wait(kernel):
    kernel.run(PREPARE)
    for wait in WAITS:
        cell = kernel.run(f"interrupt_when_blocked()\n{wait}\nprint('went on')")
        assert cell.status != "ok" and "went on" not in cell.printed, wait
    assert [each.status for each in hitl.decisions()] == ["cancelled", "cancelled"]
