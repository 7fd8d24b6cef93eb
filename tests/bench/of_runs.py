"""What is measured of watched runs."""

import contextlib
import os
import statistics
import subprocess
import time
from pathlib import Path
from unittest import mock

import psutil
from feishu.bench import Bench, Clock
from figures import Row
from in_processes import new_log, printed
from support.processes import Processes, end_watchers
from support.waiting import until
from support.watching import Runs

from hitl_jupyter._channels.chat import commands
from hitl_jupyter._demo.simulator import Simulator

CALLS = """
import io, threading, timeit, hitl_jupyter as hitl, itertools, tqdm
bar, event, lr = tqdm.tqdm(total=10**9, file=io.StringIO()), threading.Event(), hitl.knob("lr", 0.1)
steps, x = itertools.count(), 0.5
def best(*calls):
    each = [[timeit.timeit(c, number=100_000, globals=globals()) for c in calls] for _ in range(30)]
    return [min(times) / 100_000 for times in zip(*each)]
reads = "lr.value", "hitl.should_stop()", "event.is_set()"
before = best(*reads)
counting, *calls = best("next(steps)", "hitl.progress(next(steps), loss=x)", "bar.update()")
print([calls[0] - counting, calls[1], *map(max, before[:2], best(*reads)), before[2]])
"""
MANY = """
import psutil, hitl_jupyter as hitl
for step in range({}):
    hitl.progress(step, loss=1 / (step + 3))
print(psutil.Process().memory_info().rss)
"""
BUSY = """
for step in range(10**9):
    hitl.progress(step, loss=1 / (step + 3))
    time.sleep(1)
"""
STEERED = """
lr = hitl.knob("lr", 0, on_change=lambda new: print(time.time(), flush=True))
for step in range(10**9):
    hitl.progress(step)
    time.sleep(0.01)
"""
_IDLE_FOR = 60


@contextlib.contextmanager
def with_a_phone():
    with contextlib.ExitStack() as stack:
        stack.callback(end_watchers, Path.cwd())
        phone = stack.enter_context(Simulator())
        stack.enter_context(mock.patch.dict(os.environ, phone.env()))
        processes = stack.enter_context(Processes())
        yield phone, Runs(processes, Path.cwd())


def watching():
    ours, theirs, *_ = printed(CALLS)
    yield Row("`progress(step, loss=x)`", "ns", ours, theirs, "`tqdm.update()`", 3)
    logs = new_log(), new_log()
    memory = [printed(MANY.format(n), log=log) for n, log in zip((10**7, 10**6), logs, strict=True)]
    sizes = [sum(each.stat().st_size for each in log.rglob("*") if each.is_file()) for log in logs]
    yield Row("A run's memory after 10 million calls", "MB", *memory, "after 1 million", 1.2)
    yield Row("Its log", "kB", *sizes, "after 1 million", 1.2)
    end_watchers(Path.cwd())
    with with_a_phone() as (phone, runs):
        delay = max(_kill_to_card(phone, runs, number) for number in range(10))
        yield Row("`kill -9` to the card, the worst of 10", "s", delay, 5, "the limit", 1)
    with with_a_phone() as (phone, runs):
        yield from _idle_watcher(phone, runs)
    yield Row("Feishu calls in a quiet, watched eight hours", "calls", _night(), 20, "the limit", 1)


def steering():
    *_, value, should_stop, is_set = printed(CALLS)
    end_watchers(Path.cwd())
    yield Row("`knob.value`", "ns", value, is_set, "`Event.is_set()`", 5)
    yield Row("`should_stop()`", "ns", should_stop, is_set, "`Event.is_set()`", 5)
    with with_a_phone() as (phone, runs):
        process, delays = runs.start("steered", STEERED), []
        phone.wait_for(lambda: phone.connections)
        for number in range(1, 21):
            sent = time.time()
            phone.say(f"/set lr {number}")
            delays.append(float(process.stdout.readline()) - sent)
            time.sleep(0.25 + number / 200)  # spread over the run's own cycle
        yield Row("`/set` to the change, the worst of 20", "s", max(delays), 0.5, "the limit", 1)


def _kill_to_card(phone, runs, number):
    process = runs.start(f"run{number}", BUSY)
    runs.one(f"run{number}", step=1)
    killed = time.time()
    process.kill()
    process.wait()
    phone.wait_card(f"run{number} died")
    return time.time() - killed


def _idle_watcher(phone, runs):
    asker = runs.start("asker", "hitl.ask('Which?', [1, 2])", env={"HITL_WATCH": "off"})
    phone.wait_card("Which?")
    asked = psutil.Process(asker.pid).memory_info().rss
    asker.kill()
    for number in range(20):
        runs.start(f"busy{number}", BUSY, stdin=subprocess.DEVNULL)
        until(lambda number=number: runs.one(f"busy{number}")["step"] is not None)
    watcher = runs.watcher()
    time.sleep(5)
    share = statistics.fmean(_cpu_share(watcher) for _ in range(2))
    yield Row("The idle watcher with 20 runs, CPU", "%", share, 0.003, "the limit", 1)
    yield Row("Its memory", "MB", watcher.memory_info().rss, asked, "a process that asked", 1.5)


def _cpu_share(process):
    def used():
        tasks = Path(f"/proc/{process.pid}/task").iterdir()  # in nanoseconds, not in ticks
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    before = used()
    time.sleep(_IDLE_FOR / 2)
    return (used() - before) / (_IDLE_FOR / 2)


def _night():
    """The watcher's channel, on a clock that skips ahead."""
    clock = Clock()
    with mock.patch.object(commands, "CHECK_EVERY", 3600), Simulator(clock=clock) as sim:
        bench = Bench(sim, clock, new_log())
        (host := bench.host()).serve("status")
        bench.advance(8 * 3600)
        bench.close(host)
        return len(sim.calls)
