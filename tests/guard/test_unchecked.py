"""Code that the scanner cannot follow counts as a finding. The cells are scanned and never run."""

import json
import shlex
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import pytest

from hitl_jupyter._guard.cell import Cell, due, unsettled
from hitl_jupyter._guard.policy import Policy
from hitl_jupyter._risk import calls

BRANCHES = "if x == 0: pass\n" + "".join(f"elif x == {n}: pass\n" for n in range(1, 300))
CHAIN = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(20)) + "def f20(): os.remove('a')\n"
FAN = "".join(f"def g{n}(): {f'g{n + 1}();' * 9}\n" for n in range(6)) + "def g6(): pass\n"
BEYOND = {
    "branches": f"{BRANCHES}else: os.remove('a')",
    "calls": f"{CHAIN}f0()",
    "steps": f"{FAN}g0()",
    "sum": f"os.remove('a'){' + 1' * 1200}",
    "under a magic": f"%%time\n{CHAIN}f0()",
    "in a string": f"exec({CHAIN + 'f0()'!r})",
    "shells": "%%bash\n" + reduce(lambda inner, _: f"sh -c {shlex.quote(inner)}", range(9), "rm a"),
    "subshells": f"%%bash\n{'( ' * 1500}rm a{' )' * 1500}",
    "shell syntax": "%%bash\nif then fi (",
    "sql": f"%%sql\nWITH old AS (SELECT {'1, ' * 1500}1) DELETE FROM runs",
}


def asking(source):
    report = Cell(source, {}).scan(Policy())
    return [(f.rule.id, f.site.first) for f in unsettled(report, Policy())]


@pytest.mark.parametrize("kind", BEYOND)
def test_each_limit_asks(kind):
    assert "unchecked" in dict(asking(BEYOND[kind]))


def test_the_statements_after_it_are_still_read():
    assert asking(f"{BRANCHES}os.remove('a')") == [("unchecked", 1), ("delete-files", 301)]
    assert asking(f"{FAN}g0()  # hitl: allow\nos.remove('a')") == [("delete-files", 9)]
    guarded = f"{CHAIN}with hitl.guard('Go?'): f0()\nos.remove('a')"
    assert asking(guarded)[-1] == ("delete-files", 23)


def test_a_guess_waits_for_the_act_only_if_the_act_will_be_seen():
    def is_due(source):
        return bool(due(Cell(source, {}).scan(Policy()), Policy()))

    waiting = ["os.remove(pick())", "pick().unlink()", "x = 'a' + pick()\n!gsutil rm {x}"]
    assert list(filter(is_due, waiting)) == []
    for source in (
        "Parallel(2)(delayed(os.remove)(p) for p in pick())",
        "pool.map(os.remove, pick())",
        "@dask.delayed\ndef go(): os.remove(pick())\ngo()",
        "async def go(): os.remove(pick())\nasyncio.create_task(go())",
        "%%px\nos.remove(pick())",
        "tf.io.gfile.rmtree(pick())",
        "cloudpathlib.CloudPath(pick()).unlink()",
        "!ls | xargs rm",
        "!del /q runs",
        "if stale: bucket.delete()",
    ):
        assert is_due(source), source


def test_a_pools_workers_can_scan_at_once():
    source = "x = [1, 2]\n" * 50 + "!rm a"
    asking(source)  # imports may add filters
    filters = list(warnings.filters)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(asking, [source] * 64))
    assert (found, warnings.filters) == ([[("delete-files", 51)]] * 64, filters)


def test_a_fault_of_the_scanner_asks(monkeypatch):
    monkeypatch.setattr(calls, "judge", lambda *args: 1 / 0)
    assert asking("x = 1\ntrain()") == [("unchecked", 2)]
    assert asking("%%hitl\ntrain()") == []


def test_scan_blocks_on_it_and_reads_the_next_cell_afresh(run):
    cells = [{"cell_type": "code", "source": s} for s in (BEYOND["calls"], "x = 1")]
    Path("a.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    result = run.hitl("scan", "a.ipynb")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "a.ipynb: cell 0, line 22: runs code that could not be checked. "
        "It is too long or too deeply nested to follow. [unchecked, high]",
        "1 notebook: 1 blocking, 0 not blocking.",
    ]
