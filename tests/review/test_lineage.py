"""Which cells rest on a decision."""

import sys

import pytest
from support.kernel import Kernel
from support.processes import OLDEST_PYTHON

import hitl_jupyter as hitl

BEFORE = """
%load_ext hitl_jupyter
import math
import hitl_jupyter as hitl
history, settings, model = [], {}, []
def scaled(): return lr * 2
def train(target, rate): target.append(rate)
class Trainer:
    def go(self): return lr
trainer = Trainer()
"""
ASKS = "unrelated = 1\nlr = hitl.ask('Rate?', [1, 2], default=1, timeout=0)"
# Each cell, and whether it depends on the decision.
AFTER = [
    ("print(unrelated)", False),
    ("double = lr * 2", True),
    ("print(double)", True),
    ("scaled()", True),
    ("trainer.go()", True),
    ("history.append(lr)", True),
    ("len(history)", True),
    ("settings['lr'] = lr", True),
    ("settings", True),
    ("train(model, lr)", True),
    ("model", True),
    ("math.sqrt(lr)", True),
    ("math.pi", False),
    ("[lr for lr in range(3)]", False),
    ("def own(lr): return lr\nown(3)", False),
    ("!echo {lr}", True),
    ("%%time\ntimed = lr", True),
    ("timed", True),
    ("'lr'  # lr", False),
    ("if False: double = 0", False),
    ("double", True),
    ("lr = 5\nprint(lr)", False),
    ("scaled() + 0", False),
]


@pytest.mark.parametrize("python", [OLDEST_PYTHON, sys.executable], ids="67")
def test_dependence_follows_names_through_cells(run, tmp_path_factory, python):
    kernel = Kernel(python, tmp_path_factory.mktemp("k"))
    try:
        cells = [kernel.run(code) for code in (BEFORE, ASKS, *(code for code, _ in AFTER))]
    finally:
        kernel.close()
    assert {cell.status for cell in cells} == {"ok"}
    (row,) = run.json("review")
    asking, *later = row["cells"]
    assert (asking["count"], asking["asks"]) == (2, True)
    assert [(cell["count"], cell["title"], cell["depends"]) for cell in later] == [
        (count, code.split("\n")[0], depends) for count, (code, depends) in enumerate(AFTER, 3)
    ]
    text = run.hitl("review", hitl.decisions()[0].id, "--overturn", "2").stdout
    assert "[5] print(double)  (uses double)" in text
    assert "print(unrelated)" not in text
    assert "an estimate from the source" in text
