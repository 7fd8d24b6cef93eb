"""Prints what autoguard adds to a harmless 50-line cell, over what IPython spends on it.

The two are timed in turn, in CPU time, and the medians compared. Nothing of the cell is run.
"""

import ast
import os
import statistics
import tempfile
import time

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from traitlets.config import Config

BLOCK = """\
frame_{n} = frame.drop(columns=["id"]).dropna()
weights_{n} = [row * 0.5 for row in frame_{n}.values if row.sum() > {n}]
for epoch in range(3):
    model.eval()
    loss = criterion(model(batch["x"]), batch["y"]) / len(weights_{n})
    history.append({{"epoch": epoch, "loss": loss.item()}})
    if loss < best:
        best = scale(loss)
path_{n} = os.path.join(folder, f"part-{n}.csv")
print(f"{{path_{n}}}: {{best:.3f}}")
"""
CELL = "".join(BLOCK.format(n=n) for n in range(5))
SET_UP = "import os\nfolder, history = 'data', [0.5] * 1000\ndef scale(x):\n    return x * 2"


def main():
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.run_cell(SET_UP)

    def ipython():
        source = shell.transform_cell(CELL)
        for node in shell.compile.ast_parse(source).body:
            shell.compile(ast.Module([node], []), "<cell>", "exec")

    def run_ast_nodes(result):  # autoguard knows a running cell by this name
        shell.hitl_autoguard.check()

    def autoguard():
        run_ast_nodes(ExecutionResult(ExecutionInfo(CELL, False, False, True, None)))

    shell.run_cell("%load_ext hitl_jupyter")
    os.environ["HITL_AUTOGUARD"] = "on"
    times = {ipython: [], autoguard: []}
    for _ in range(200):
        for step, taken in times.items():
            start = time.thread_time()
            step()
            taken.append((time.thread_time() - start) * 1000)
    base, added = map(statistics.median, times.values())
    print(f"IPython {base:.2f} ms, autoguard {added:.2f} ms, ratio {added / base:.2f}")
    print(f"The first scan, with its imports: {times[autoguard][0]:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(IPYTHONDIR=folder, XDG_CONFIG_HOME=folder, HITL_TRANSPORT="none")
        os.chdir(folder)
        main()
        os.chdir(tempfile.gettempdir())
