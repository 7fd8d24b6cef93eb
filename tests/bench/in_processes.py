"""What is measured in plain processes."""

import ast
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from figures import Row, in_turn
from support.processes import OLDEST_PYTHON

PER_RUN = 1000
IMPORT = "import time; t = time.process_time(); import {}; print(time.process_time() - t)"
CALLS = """
import threading, timeit, hitl_jupyter as hitl
q, event = hitl.submit("Go on?", [1, 2], default=1), threading.Event()
calls = "q.done()", "hitl.corrections()", "event.is_set()"
rounds = [[timeit.timeit(c, number=100_000, globals=globals()) for c in calls] for _ in range(30)]
print([min(each) / 100_000 for each in zip(*rounds)])
"""
ASKING = """
import time, hitl_jupyter as hitl
start = time.perf_counter()
for n in range({}):
    hitl.ask(f"Rate for trial {{n}}?", [1e-4, 5e-5], default=5e-5, timeout=0, key=f"trial-{{n}}/lr")
print(time.perf_counter() - start)
"""
PARSING = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*/*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
"""
# From a small parent, since a child's peak memory starts at its parent's.
COMMAND = """
import resource, subprocess, sys, time
start = time.perf_counter()
with open("output", "w") as output:
    subprocess.run([sys.executable, "-m", "hitl_jupyter", {!r}], stdout=output, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print((time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024)))
"""


def printed(code, python=sys.executable, log=None):
    env = {**os.environ, "HITL_RUN_DIR": str(log or new_log())}
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True}
    result = subprocess.run([python, "-c", code], env=env, text=True, **streams)
    assert result.returncode == 0, result.stderr
    return ast.literal_eval(result.stdout)


def new_log():
    return Path(tempfile.mkdtemp(dir=".")).absolute()


def importing():
    def cost(name):
        return lambda: printed(IMPORT.format(name), OLDEST_PYTHON)

    medians = in_turn(3, cost("hitl_jupyter"), cost("lark_oapi"))
    yield Row("`import hitl_jupyter`, CPU", "ms", *medians, "`import lark_oapi`", 0.03)


def polling():
    done, corrections, is_set = printed(CALLS)
    yield Row("`q.done()`", "ns", done, is_set, "`Event.is_set()`", 5)
    yield Row("An empty `corrections()`", "ns", corrections, is_set, "`Event.is_set()`", 5)


def copies_of(log, runs):
    """A log of that many runs, each a copy of the one real run in `log`, claims and all."""
    (journal,), copy = log.glob("*/*.jsonl"), new_log()
    files = [(str(p.relative_to(log)), p.is_file() and p.read_bytes()) for p in log.rglob("*")]
    for number in range(runs):
        writer = f"b{number:04}"
        for name, content in files:
            path = copy / name.replace(journal.stem, writer)
            if content is False:
                path.mkdir(parents=True, exist_ok=True)
            elif journal.stem in name or not number:
                path.write_bytes(content.replace(journal.stem.encode(), writer.encode()))
    return copy


def runs_like(log, count):
    """A log of that many runs, each in its own folder and with its own id, as a clone has it."""
    (journal,), copy = log.glob("*/?????.jsonl"), new_log()
    for number in range(count):
        for path in journal.parent.glob("*.jsonl"):
            target = copy / str(path.relative_to(log)).replace(journal.stem, f"b{number:04}")
            target.parent.mkdir(exist_ok=True)
            target.write_text(path.read_text().replace(journal.stem, f"b{number:04}"))
    return copy


def cpu_of(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with Path("output").open("w") as output:
        subprocess.run([sys.executable, *arguments], stdout=output, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def beside_parsing():
    printed(ASKING.format(200), log=(real := new_log()))
    log = runs_like(real, 100)

    def listing(size, *flags):
        cost = cpu_of("-m", "hitl_jupyter", "log", "--json", "--dir", log, *flags)
        assert len(Path("output").read_bytes().splitlines()) == size + 2
        return cost

    def first_listing(size, *flags):
        for folder in log.glob("*/.cache"):
            shutil.rmtree(folder)
        return listing(size, *flags)

    def parsing():
        return cpu_of("-c", PARSING, log)

    beside, name = "parsing its journals", "`hitl log --json` at 20,000 decisions, CPU"
    one_run = 200, "--run", "b0042"
    first_one = in_turn(9, lambda: first_listing(*one_run), parsing)
    first = in_turn(3, lambda: first_listing(20_000), parsing)
    whole, one, plain = in_turn(9, lambda: listing(20_000), lambda: listing(*one_run), parsing)
    yield Row(name, "ms", whole, plain, beside, 2)
    yield Row("The same, with `--run` for one run in 100", "ms", one, plain, beside, 0.5)
    yield Row("All 20,000, the first time, with no cache", "ms", *first, beside, 2)
    yield Row("One run in 100, the first time", "ms", *first_one, beside, 0.5)


def long_logs():
    yield from beside_parsing()
    printed(ASKING.format(PER_RUN), log=(real := new_log()))
    medium, large = (copies_of(real, size // PER_RUN) for size in (10_000, 100_000))
    os.sync()  # or writing them out would be timed

    def listing(log, size):
        figures = printed(COMMAND.format("log"), log=log)
        assert len(Path("output").read_text().splitlines()) == size + 1
        return figures

    ours, theirs = in_turn(3, lambda: listing(large, 100_000), lambda: listing(medium, 10_000))
    pending, asking = COMMAND.format("pending"), ASKING.format(20)
    beside = "an empty log"
    medians = in_turn(9, lambda: printed(asking, log=large), lambda: printed(asking))
    yield Row("A process's first 20 asks, at 100,000 decisions", "ms", *medians, beside, 1.5)
    medians = in_turn(9, lambda: printed(pending, log=large)[0], lambda: printed(pending)[0])
    yield Row("`hitl pending` at 100,000 decisions", "ms", *medians, beside, 1.5)
    yield Row("`hitl log` at 100,000 decisions", "s", ours[0], theirs[0], "at 10,000", 11)
    yield Row("The same, peak memory", "MB", ours[1], theirs[1], "at 10,000", 11)
