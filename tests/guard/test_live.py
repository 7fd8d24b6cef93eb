"""Names that earlier cells left in a real shell. The cells that use them are only scanned."""

import json

EARLIER = """
import functools, shutil as sh, sqlite3, tempfile
from dataclasses import dataclass
from os import remove as gone
from pathlib import Path

@dataclass
class Run:
    out: Path
    def reset(self):
        sh.rmtree(self.out / "logs")

def by_shell(name):
    !rm -r {name}/old

def logged(function):
    def wrapper(*args):
        return function(*args)
    return wrapper

@logged
def tidy(name):
    gone(name)

class Careful(Run):
    def reset(self):
        super().reset()

@functools.lru_cache
def once(name):
    gone(name)

class Pruner:
    def on_save(self, *args):
        gone("ckpt")

run, scratch = Run(Path("runs")), tempfile.TemporaryDirectory()
reset, wipe, inside = run.reset, functools.partial(sh.rmtree, "all"), scratch.name
execute = sqlite3.connect(":memory:").execute
"""
CELLS = {
    "run.reset()": ["runs/logs"],
    "reset()": ["runs/logs"],
    "Run(out=Path('b')).reset()": ["b/logs"],
    "by_shell('c')": ["c/old"],
    "tidy('d')": ["d"],
    "Careful(out=Path('e')).reset()": ["e/logs"],
    "class Mine(Careful):\n    def reset(self): super().reset()\nMine(out=run.out).reset()": [
        "runs/logs"
    ],
    "once('f')": ["f"],
    "Trainer(callbacks=[Pruner()])": ["ckpt"],
    "Parallel(2)(delayed(gone)(p) for p in ['g'])": ["g"],
    "wipe()": ["all"],
    "timed('h')": ["h"],
    "execute('DROP TABLE t')": ["t"],
    "sh.rmtree(inside)": [],
    "sh.rmtree(scratch.name)": [],
}


def test_functions_objects_and_aliases_are_followed(run, project):
    result = run.script(f"""
        import json
        from IPython.core.interactiveshell import InteractiveShell
        from hitl_jupyter._guard.cell import Cell
        from hitl_jupyter._guard.policy import Policy

        shell = InteractiveShell.instance()
        shell.run_cell({EARLIER!r}).raise_error()
        shell.run_cell("%%time\\ndef timed(name):\\n    !rm {{name}}", store_history=True)
        found = (Cell(cell, shell.user_ns).scan(Policy()).findings for cell in {list(CELLS)!r})
        print(json.dumps([[f.subject or f.targets[0] for f in each] for each in found]))
    """)
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout.splitlines()[-1].replace(f"{project}/", ""))
    assert dict(zip(CELLS, found, strict=True)) == CELLS
