"""What a steered loop pays for its progress, its knobs and its open panel."""

import os
import sys
from unittest import mock

from figures import Row, in_turn
from in_kernels import started, value_of
from support.processes import end_watchers

from hitl_jupyter._demo.simulator import Simulator
from hitl_jupyter._runs import folders

# Each step holds the GIL for 1 ms, so what our threads do is taken from the loop. It is timed by
# the clock, since a fixed amount of work would vary with the machine by more than the target.
STEP = """
import random, time
def work(rate, batch):
    end = time.thread_time() + 0.001
    while time.thread_time() < end:
        sum(range(200))
    return rate * batch + random.random()
def timed(loop, first, count):
    wall, cpu = time.perf_counter(), time.process_time()
    loop(first, count)
    return time.perf_counter() - wall, time.process_time() - cpu
"""
ALONE = """
def loop(first, count):
    for step in range(first, first + count):
        loss = work(0.1, 32)
"""
OURS = """
%load_ext hitl_jupyter
import hitl_jupyter as hitl
rate, batch = hitl.knob("lr", 0.1, min=0, max=1), hitl.knob("batch", 32, choices=[16, 32])
def loop(first, count):
    for step in range(first, first + count):
        loss = work(rate.value, batch.value)
        hitl.progress(step, total=10**6, loss=loss, accuracy=1 / loss)
        if hitl.should_stop():
            break
"""
TURN = "loop(0, 700)\ntimed(loop, 700, 2000)"  # the panel opens during the first part


def panel():
    def turn(kernel, displays):
        cell = kernel.send(TURN)
        times = value_of(kernel, cell)
        assert len(cell.displays) == displays and not cell.warned
        return times

    try:
        with (
            Simulator() as phone,
            mock.patch.dict(os.environ, phone.env()),
            started(sys.executable, STEP + OURS) as ours,
            started(sys.executable, STEP + ALONE) as alone,
        ):
            medians = in_turn(11, lambda: turn(ours, 1), lambda: turn(alone, 0))
            assert any("widget" in str(message.get("data", "")) for message in ours.custom)
    finally:
        end_watchers(folders.watchers().parents[2])
    name = "A loop of 1 ms steps, with progress, two knobs and the panel open"
    for index, measure in enumerate((name, "The same, CPU of all threads")):
        yield Row(measure, "s", medians[0][index], medians[1][index], "the loop alone", 1.02)
