"""A refusal fails its cell from inside anything that would only show an error and go on."""

import json
import sys
from pathlib import Path

import nbformat
from support.kernel import write_kernelspec
from support.processes import OLDEST_PYTHON

SET_UP = """
%load_ext hitl_jupyter
import hitl_jupyter as hitl, ipywidgets
from concurrent.futures import ThreadPoolExecutor
out, ran = ipywidgets.Output(), []
def refuse():
    with hitl.testing.answers({"Go?": False}):
        hitl.guard("Go?")
def in_widget():
    with out:
        refuse()
    ran.append("in_widget")
"""
WRAPPED = [
    "%%capture\nrefuse()",
    "%%time\nrefuse()",
    "%%timeit -n1 -r1\nrefuse()",
    "%%prun -q\nrefuse()",
    "%%capture\n%%time\n%%capture\nrefuse()",
    "%time refuse()\nran.append('time')",
    "%run -i script.py\nran.append('script')",
    "%run -m script\nran.append('module')",
    "%run other.ipynb\nran.append('notebook')",
    "for _ in 'ab':\n    get_ipython().run_cell('refuse()')\n    ran.append('nested')",
    "with out:\n    with out:\n        refuse()\n    ran.append('inner')\nran.append('outer')",
    "ThreadPoolExecutor().submit(in_widget).result()",
]


def notebook(*sources):
    spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec})


def test_a_refusal_fails_the_cell_and_a_deliberate_catch_does_not(start_kernel):
    Path("script.py").write_text("import hitl_jupyter as hitl\nraise hitl.Denied('No.')")
    nbformat.write(notebook("%%capture\nrefuse()", "ran.append('other')"), "other.ipynb")
    kernel = start_kernel(SET_UP)
    # Without a page, a refusal need not wait for the rest of Run All to arrive.
    kernel.client.execute = lambda code, allow_stdin, send=kernel.client.execute: send(
        code, allow_stdin=False, stop_on_error=False
    )
    cells = {code: kernel.run(code) for code in WRAPPED}
    names = {code: cell.reply.get("ename") for code, cell in cells.items()}
    assert names == dict.fromkeys(WRAPPED, "Denied")
    # The last is also shown in its widget, since no cell runs on that thread.
    assert [len(cell.traceback) for cell in cells.values()] == [*[1] * (len(WRAPPED) - 1), 2]
    if sys.version_info >= (3, 11):
        group = "with out: raise ExceptionGroup('', [hitl.Denied()])\nran.append('group')"
        assert kernel.run(group).status == "error"
    assert kernel.run("ran, out.msg_id").result == "([], '')"
    for code in [
        "%tb",
        "%%capture\ntry: refuse()\nexcept hitl.Denied: pass",
        "try: in_widget()\nexcept hitl.Denied: pass",
        "try: get_ipython().run_cell('refuse()')\nexcept hitl.Denied: pass",
        "try: refuse()\nexcept hitl.Denied: get_ipython().showtraceback()",
        "%%capture\n%%hitl --on-timeout skip --timeout 0\nran.append('skipped')",
        "%%capture\n1 / 0",
        "with out: raise KeyboardInterrupt",
    ]:
        assert (code, kernel.run(code).status) == (code, "ok")
    assert kernel.run("ran").result == "[]"


def test_every_way_to_end_a_question_under_capture_stops_run_all(start_kernel, monkeypatch):
    monkeypatch.setenv("HITL_AUTOGUARD", "on")
    Path("a.pt").touch()
    kernel = start_kernel("")

    def deny(dialog):
        kernel.click(dialog, "Deny")

    for code, act, name in [
        # The import comes after the wrapper has begun, and there is no extension.
        ("import hitl_jupyter as hitl\nhitl.confirm('Go?', timeout=0)", None, "Unanswered"),
        ("hitl.ask('Go?', [1])", lambda d: kernel.reply(d, action="stop"), "Cancelled"),
        ("hitl.ask('Go?', [1])", lambda d: kernel.manager.interrupt_kernel(), "KeyboardInterrupt"),
        ("%load_ext hitl_jupyter\n!rm a.pt", deny, "Denied"),
        ("%%hitl\n!rm a.pt", deny, "Denied"),
    ]:
        asking = kernel.send(f"%%capture --no-display\n{code}")
        later = kernel.send("print('ran')")
        if act:
            act(kernel.dialog())
        assert (kernel.finish(asking).reply.get("ename"), kernel.finish(later).status) == (
            name,
            "aborted",
        )
        assert name in json.dumps(asking.traceback)
    assert Path("a.pt").exists()


def test_papermill_stops_at_a_block_under_capture(run, tmp_path):
    inner = "%%capture\nimport hitl_jupyter as hitl\nhitl.guard('Go?', timeout=0)"
    mark = "open('ran', 'w')"
    nbformat.write(notebook(f"get_ipython().run_cell({inner!r})\n{mark}", mark), "in.ipynb")
    kernels = {"JUPYTER_PATH": str(write_kernelspec(tmp_path, OLDEST_PYTHON).parent)}
    runner = run.start(sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", env=kernels)
    assert "Unanswered: “Go?”" in run.finish(runner).stderr
    assert not Path("ran").exists()
