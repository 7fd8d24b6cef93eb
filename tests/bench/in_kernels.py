"""What is measured in real kernels, driven over their sockets."""

import ast
import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from figures import Row, in_turn
from support.kernel import Kernel
from support.processes import OLDEST_PYTHON, ROOT

from hitl_jupyter._demo.simulator import Simulator

PEERS = ROOT / ".venv-oldest" / "peers"
CLICKS = 300
OURS = """
%load_ext hitl_jupyter
import time, hitl_jupyter as hitl
def wait():
    hitl.ask("Go on?", ["go", "stop"], default="stop")
    return time.monotonic()
"""
# Its default pause. Its own run_ui_poll_loop pauses once more after the click, and is slower.
UI_POLL = f"""
import sys, time, ipywidgets
sys.path.append({str(PEERS)!r})
from jupyter_ui_poll import ui_events
def wait():
    clicks, button = [], ipywidgets.Button(description="go")
    button.on_click(clicks.append)
    display(button)
    with ui_events() as poll:
        while poll(10) or not clicks:
            time.sleep(0.02)
        resumed = time.monotonic()
    button.close()
    return resumed
"""
# All the kernel's threads, over ten seconds in the middle of a wait.
SAMPLED_WAIT = """
import threading
def sample():
    time.sleep(1)
    cpu, wall = time.process_time(), time.monotonic()
    time.sleep(10)
    shares.append((time.process_time() - cpu) / (time.monotonic() - wall))
    open({flag!r}, "w").close()
shares = []
threading.Thread(target=sample).start()
wait()
shares[0]
"""
TIMED = """
import time
wall, cpu = time.perf_counter(), time.process_time()
{}
time.perf_counter() - wall, time.process_time() - cpu
"""
# A fork has the same code and memory layout, and none of the threads.
LOOP = """
import multiprocessing
def train():
    time.sleep(0.03)  # for the kernel to publish that the cell has begun
    wall, cpu, own = time.perf_counter(), time.process_time(), time.thread_time()
    weight = 0.0
    for step in range(2_000_000):
        weight -= 0.01 * (weight - step % 7)
    return time.perf_counter() - wall, time.process_time() - cpu, time.thread_time() - own
def serve(pipe):
    while pipe.recv():
        pipe.send(train())
pipe, other = multiprocessing.Pipe()
multiprocessing.get_context("fork").Process(target=serve, args=[other]).start()
%hitl away
q = hitl.submit("Go on?", ["go", "stop"], default="stop")
"""
ALONE = "pipe.send(1) or pipe.recv()"


@contextlib.contextmanager
def started(python, first_cell="pass"):
    kernel = Kernel(python, Path(tempfile.mkdtemp(dir=".")).absolute())
    try:
        value_of(kernel, kernel.send(first_cell))
        yield kernel
    finally:
        kernel.close()


def value_of(kernel, cell):
    kernel.until(lambda: answer_pings(kernel) or (cell.reply and cell.idle))
    assert cell.status == "ok", cell.traceback
    return cell.result and ast.literal_eval(cell.result)


def answer_pings(kernel):
    """As an open page does."""
    if any(message.get("type") == "ping" for message in kernel.custom):
        kernel.custom.clear()
        kernel.tell(kernel.beacon, {"type": "page", "page": "bench", "idle": 0})


def our_click(kernel):
    dialog = kernel.dialog()
    return lambda: kernel.click(dialog, "go")


def their_click(kernel):
    def button():
        return next((m for m, state in kernel.widgets.items() if state.get("description")), None)

    model = kernel.until(button)
    return lambda: kernel.tell(model, {"event": "click"})


def install_peer():
    if not (PEERS / "jupyter_ui_poll").exists():
        uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--no-deps"]
        place = ["--python", OLDEST_PYTHON, "--target", PEERS, "--compile-bytecode"]
        subprocess.run([*uv, *place, "jupyter-ui-poll==1.1.0"], check=True)


def waiting():
    install_peer()
    # Spread evenly over two polling cycles. Drawn at random, they move the peer's median by 1 ms.
    pauses = [0.05 + 0.04 * step / CLICKS for step in range(CLICKS)]
    random.Random(0).shuffle(pauses)
    turns = {find: iter(pauses) for find in (our_click, their_click)}

    def latency(kernel, find):
        cell = kernel.send("wait()")
        click = find(kernel)
        time.sleep(next(turns[find]))
        sent = time.monotonic()
        click()
        time.sleep(0.04)  # a page would not take the kernel's core
        return value_of(kernel, cell) - sent

    def cpu_share(kernel, find):
        flag = Path(f"sampled-{find.__name__}").absolute()
        cell = kernel.send(SAMPLED_WAIT.format(flag=str(flag)))
        click = find(kernel)
        kernel.until(lambda: answer_pings(kernel) or flag.exists())
        click()
        return value_of(kernel, cell)

    peer = "jupyter-ui-poll"
    with started(OLDEST_PYTHON, OURS) as ours, started(OLDEST_PYTHON, UI_POLL) as theirs:
        both = (ours, our_click), (theirs, their_click)
        medians = in_turn(CLICKS, lambda: latency(*both[0]), lambda: latency(*both[1]))
        yield Row("Click to resume, the durable write included", "ms", *medians, peer, 0.25)
        yield Row("Kernel CPU while waiting", "%", *(cpu_share(*one) for one in both), peer, 0.1)


def loading():
    def timed(line):
        with started(sys.executable) as kernel:
            return value_of(kernel, kernel.send(TIMED.format(line)))

    ours, theirs = in_turn(
        15, lambda: timed("%load_ext hitl_jupyter"), lambda: timed("import anywidget")
    )
    for index, name in enumerate(("`%load_ext`", "`%load_ext`, CPU")):
        yield Row(name, "ms", ours[index], theirs[index], "`import anywidget`", 1.5)


def training_turns(count):
    """For each turn: our wall time, CPU and the loop's own CPU, then the fork's wall time."""
    with (
        Simulator() as phone,
        mock.patch.dict(os.environ, phone.env()),
        started(sys.executable, OURS + LOOP) as kernel,
    ):
        phone.wait_for(lambda: phone.cards() and phone.connections)
        for _ in range(count):
            ours = value_of(kernel, kernel.send("train()"))
            yield *ours, value_of(kernel, kernel.send(ALONE))[0]
        assert phone.connections and not value_of(kernel, kernel.send("pipe.send(0) or q.done()"))


def training():
    # Totals over short turns in many kernels: a virtual machine's speed drifts by the second, and
    # one process can be 2% faster than its fork for as long as it lives.
    turns = [turn for _ in range(15) for turn in training_turns(20)]
    ours, every, own, alone = map(sum, zip(*turns, strict=True))
    name = "A training loop, with a question open and Feishu connected"
    yield Row(name, "s", ours, alone, "the loop alone", 1.01)
    yield Row("The same, CPU of all threads", "s", every, own, "the loop's thread", 1.01)
