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
import logging, os, pathlib
logger, out, shell = logging.getLogger("run"), pathlib.Path("out"), get_ipython()
def report(to, rate): to.info(rate)
class Tracker(list):
    def log(self, value): self.append(value)
tracker = Tracker()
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
    ("!echo rm -rf runs", False),
    ("%pwd", False),
    ("%env RATE=$lr", True),
    ("%%bash\necho $lr", False),
    ("shell.system(f'echo {lr}')", True),
    ("shell.getoutput('true')", False),
    ("print(lr); display(lr); str(lr).strip(); dict(a=lr).items()", True),
    ("print(str(1)); display(dict(a=1))", False),
    ("logger.info(lr); report(logger, lr); logger.setLevel(lr)", True),
    ("logger.info('done')", False),
    ("fresh = logging.getLogger('new'); fresh.debug(lr)", True),
    ("fresh.debug('done')", False),
    ("tracker.log(lr)", True),
    ("tracker", True),
    ("out.joinpath(f'{lr}').exists()", True),
    ("!echo rm -rf {out}", False),
    ("os.environ['RATE'] = str(lr)", True),
    ("os.getcwd()", False),
    ("os.environ['RATE']", True),
    ("for p in [lr]:\n    name = p", True),
    ("for p in ['old']:\n    name = p\n    !echo rm -rf {p} $name", False),
    ("if True:\n    name = 'old'\n    !echo rm -rf $name", False),
    ("with open('rate', 'w') as file: file.write(str(lr))", True),
    ("with open('other', 'w') as file: file.write('x')", False),
    ("%%time\ntimed = lr", True),
    ("timed", True),
    ("'lr'  # lr", False),
    ("if False: double = 0", False),
    ("double", True),
    ("lr = 5\nprint(lr)", False),
    ("scaled() + 0", False),
]


@pytest.mark.parametrize(
    "python", [pytest.param(OLDEST_PYTHON, marks=pytest.mark.peers), sys.executable], ids="67"
)
def test_dependence_follows_names_through_cells(run, tmp_path_factory, python):
    kernel = Kernel(python, tmp_path_factory.mktemp("k"))
    try:
        cells = [kernel.run(code) for code in (BEFORE, ASKS, *(code for code, _ in AFTER))]
        (row,) = run.json("review")
        kernel.run(f"%%capture\n{ASKS.replace('Rate', 'Captured')}")
        for code in ("unrelated", "lr"):
            kernel.run(code)
    finally:
        kernel.close()
    assert {cell.status for cell in cells} == {"ok"}
    assert [cell["depends"] for cell in run.json("review")[1]["cells"][-2:]] == [False, True]
    asking, *later = row["cells"]
    assert (asking["count"], asking["asks"]) == (2, True)
    assert [(cell["count"], cell["title"], cell["depends"]) for cell in later] == [
        (count, code.split("\n")[0], depends) for count, (code, depends) in enumerate(AFTER, 3)
    ]
    text = run.hitl("review", hitl.decisions()[0].id, "--overturn", "2").stdout
    assert "[5] print(double)  (uses double)" in text
    assert ("print(unrelated)" in text, "rm -rf" in text) == (False, False)
    assert "an estimate from the source" in text
