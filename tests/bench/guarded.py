"""What the check at the act adds to reading files, in real kernels."""

import ast
import statistics
import tempfile
from pathlib import Path

from figures import Row
from support.kernel import Kernel
from support.processes import ROOT

FILES, PART, ROUNDS, KERNELS = 10_000, 100, 5, 7
# An audit hook cannot be removed, so the baseline is a fork from before the first guarded cell.
# The two take short turns on one core, since the machine's speed drifts by more than the effect.
SET_UP = f"""
%load_ext hitl_jupyter
import multiprocessing, os, statistics, time
def read(start):
    names = [f"small/{{n}}.txt" for n in range(start, start + {PART})]
    began = time.thread_time()
    for name in names:
        with open(name) as file:
            file.read()
    return time.thread_time() - began
def serve():
    while (start := theirs.recv()) is not None:
        theirs.send(read(start))
def in_fork(start):
    ours.send(start)
    return ours.recv()
def compare():
    starts = [*range(0, {FILES}, {PART})] * {ROUNDS}
    half = {FILES // 2}  # so that neither finds the files in the CPU's cache
    pairs = [(read(start), in_fork((start + half) % {FILES})) for start in starts]
    return statistics.median(a / b for a, b in pairs), sum(b for _, b in pairs) / {ROUNDS}
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
ours, theirs = multiprocessing.Pipe()
(fork := multiprocessing.get_context("fork").Process(target=serve)).start()
"""


def guarding():
    Path("small").mkdir()
    for number in range(FILES):
        Path(f"small/{number}.txt").write_text("x" * 100)
    samples = zip(*(_one_kernel() for _ in range(KERNELS)), strict=True)
    for (when, target), taken in zip((("in a", 1.1), ("after a", 1.02)), samples, strict=True):
        ratio, base = map(statistics.median, zip(*taken, strict=True))
        what = f"Reading {FILES:,} small files {when} guarded cell"
        yield Row(what, "ms", base * ratio, base, "unguarded", target)


def _one_kernel():
    kernel = Kernel(ROOT / ".venv" / "bin" / "python", Path(tempfile.mkdtemp(dir=".")).absolute())

    def compare(mode):
        kernel.run(f"%hitl autoguard {mode}")
        return ast.literal_eval(kernel.run("compare()").result)

    try:
        kernel.run(SET_UP)
        bias = compare("off")[0]  # a process differs a little from its fork
        return [(ratio / bias, base) for ratio, base in map(compare, ("on", "off"))]
    finally:
        kernel.run("ours.send(None)\nfork.join()")
        kernel.close()
