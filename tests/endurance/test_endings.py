"""Many runs end in many ways, while the watcher is killed and the chat is down.

With ENDURANCE=full there are 200. ENDURANCE_SEED picks others.
"""

import contextlib
import itertools
import os
import random
import re
import time
from collections import Counter

import psutil
import pytest
from support.files import found
from support.waiting import until
from support.watching import Runs

FULL = os.environ.get("ENDURANCE") == "full"
SEED = int(os.environ.get("ENDURANCE_SEED", "0"))
BAD = (
    "os.kill(os.getpid(), 9)",
    "os.kill(os.getpid(), 15)",
    "ctypes.string_at(0)",
    "1 / 0",
    "sys.exit(3)",
)
GOOD = ("pass", "sys.exit(0)", "os.kill(os.getpid(), 2); time.sleep(60)")
_AT_ONCE = 4


@pytest.mark.timeout(1800 if FULL else 180)
def test_each_bad_ending_is_told_once_and_no_good_one_as_bad(phone, run, tmp_path):
    rng, runs = random.Random(SEED), Runs(run, tmp_path)
    kinds = list(itertools.islice(itertools.cycle(BAD + GOOD), 200 if FULL else 12))
    rng.shuffle(kinds)
    faults = itertools.cycle(["watcher", "chat", "both", "watcher while sending", "none"])
    for first in range(0, len(kinds), _AT_ONCE):
        batch = []
        for number, kind in enumerate(kinds[first : first + _AT_ONCE], first):
            start = runs.wrap if rng.random() < 0.25 else runs.start
            batch.append(
                start(f"run{number}", f"hitl.progress(1)\nprint(flush=True)\ninput()\n{kind}")
            )
        for process in batch:
            process.stdout.readline()
        fault, watcher = next(faults), runs.watcher()
        if fault in ("chat", "both"):
            phone.fail("*", 503, times=None)
        if fault == "watcher while sending":  # the card arrives, and the watcher never learns it
            phone.hang("send", after=True)
        for process in batch:
            print(file=process.stdin, flush=True)
        if fault not in ("chat", "none"):
            time.sleep(rng.random() * (2 if "sending" in fault else 0.5))  # the moment is the fault
            with contextlib.suppress(psutil.Error):
                watcher.kill()
        for process in batch:
            run.finish(process)
        phone.heal()

    runs.start("last", "hitl.watch()\ninput()")  # which starts a watcher, if none is left
    until(lambda: runs.one("last"))
    runs.settle()
    told = Counter(re.search(r"(\w+)\.py", card.text)[1] for card in phone.cards())
    assert told == {f"run{number}": 1 for number, kind in enumerate(kinds) if kind in BAD}
    bad = {row["name"] for row in runs.all() if row["state"] in ("failed", "died")}
    assert bad == set(told)
    assert [path.read_text().count("Traceback") for path in found(tmp_path, "**/errors.log")] == [0]
