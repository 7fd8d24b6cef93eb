"""The live panel and its receipt, as a front end sees them."""

import sys

import nbformat
import pytest
from support.kernel import VIEW

RUN = "application/vnd.hitl.run+json"
LOAD = "%load_ext hitl_jupyter\nimport os, threading, time, hitl_jupyter as hitl"


def open_panel(kernel, cell):
    shown = kernel.until(lambda: [data for data in cell.displays if VIEW in data])
    return shown[-1][VIEW]["model_id"]


def order(kernel, panel, kind, **fields):
    kernel.tell(panel, {"type": kind, **fields})
    return kernel.outcome()["message"]


def receipt(kernel, cell):
    """The last that it showed, which leaves no widget."""
    data = kernel.finish(cell).displays[-1]
    assert set(data) == {"text/plain", "text/html", RUN}
    assert not [state for state in kernel.widgets.values() if "panel" in state]
    assert not cell.warned
    return data


def test_it_steers_a_busy_cell_and_leaves_a_receipt(start_kernel, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2-hunter2-hunter2")
    kernel = start_kernel(LOAD)
    assert not kernel.run('lr = hitl.knob("lr", 0.1, min=0, max=1)').outputs
    cell = kernel.send("""
        tag = hitl.knob("tag", os.environ["SOME_API_KEY"])
        for step in range(10**6):
            hitl.progress(step, total=10**6, loss=lr.value)
            if hitl.should_stop():
                break
            time.sleep(0.01)
    """)
    panel = open_panel(kernel, cell)
    state = kernel.widgets[panel]
    assert [name for name, _ in state["panel"]["buttons"]] == ["pause", "stop"]
    assert "hunter2" not in repr([state["panel"], cell.displays])
    assert "from 0 to 1" in order(kernel, panel, "set", name="lr", text="exit()")
    assert "no knob" in order(kernel, panel, "set", name="rl", text="1")
    assert "from 0.1 to 0.5 at step" in order(kernel, panel, "set", name="lr", text="5e-1")
    order(kernel, panel, "set", name="tag", text="<script>$a$")
    assert "Paused at step" in order(kernel, panel, "pause")
    kernel.until(lambda: state["panel"]["state"] == "paused")
    assert "Asked to stop" in order(kernel, panel, "stop")
    data = receipt(kernel, cell)
    assert len(cell.displays) == 1 and data[RUN]["state"] == "stopped"
    assert data[RUN]["knobs"] == {"lr": 0.5, "tag": "<script>$a$"}
    assert "lr 0.1 → 0.5 · step" in data["text/plain"] and "hunter2" not in repr(data)
    assert "<script" not in data["text/html"] and 'alt="loss"' in data["text/html"]

    # With no progress, there is nowhere to pause. With no should_stop, nothing would stop.
    cell = kernel.send("%env HITL_LANGUAGE=zh\nwhile lr.value: time.sleep(0.01)")
    panel = open_panel(kernel, cell)
    shown = kernel.widgets[panel]["panel"]
    assert (shown["buttons"], shown["label"]) == ([], "运行中")
    kernel.manager.interrupt_kernel()
    assert "已停止" in receipt(kernel, cell)["text/plain"]


def test_which_cells_get_one_and_what_other_output_does_to_it(start_kernel):
    kernel = start_kernel(LOAD + "\nfrom IPython.display import clear_output")
    kernel.run("from hitl_jupyter._notebook import panel\nhitl.watch()")
    kernel.run("usual, panel._FIRST_LOOK = panel._FIRST_LOOK, 600")  # so these count as quick cells
    cell = kernel.send("for step in range(5): hitl.progress(step, loss=step / 2)\n1 / 0")
    data = receipt(kernel, cell)
    assert (data[RUN]["state"], data[RUN]["metrics"]) == ("failed", {"loss": 2.0})
    assert not [message for message in kernel.custom if VIEW in message.get("data", ())]

    # Nothing is added that would set off a clearing, and so wipe the cell's last output.
    assert not kernel.run("hitl.progress(1); print('plot'); clear_output(wait=True)").displays
    assert receipt(kernel, kernel.send("hitl.progress(1); clear_output(wait=True); print('plot')"))

    kernel.run("panel._FIRST_LOOK = usual")
    cell = kernel.send("""
        %%capture caught
        print("noise")
        while not hitl.should_stop():
            hitl.progress()
            time.sleep(0.01)
        clear_output()
    """)
    order(kernel, open_panel(kernel, cell), "stop")
    assert receipt(kernel, cell)[RUN]["state"] == "stopped"
    assert kernel.run("caught.outputs").result == "[]"

    cell = kernel.send("""
        hitl.knob("clear", False, on_change=lambda _: clear_output())
        while not hitl.should_stop():
            hitl.progress()
            time.sleep(0.01)
    """)
    panel = open_panel(kernel, cell)
    order(kernel, panel, "set", name="clear", text="true")
    kernel.until(lambda: len(cell.displays) == 2)
    order(kernel, panel, "stop")
    assert receipt(kernel, cell) and len(cell.displays) == 2

    cell = kernel.send("""
        begun, done = threading.Event(), threading.Event()
        def work():
            while not done.wait(0.01):
                hitl.progress(loss=1.0)
                begun.set()
        threading.Thread(target=work).start()
        begun.wait()
    """)
    assert "It goes on in a thread." in receipt(kernel, cell)["text/plain"]
    assert not kernel.run("time.sleep(1.2); done.set()").outputs


@pytest.mark.parametrize("start_kernel", ["7"], indirect=True)
def test_it_sends_at_most_twice_a_second_and_nothing_while_nothing_changes(start_kernel):
    kernel = start_kernel(LOAD)
    cell = kernel.send("""
        import ipywidgets
        sent, send = [], ipywidgets.Widget._send
        def note(widget, message, buffers=None):
            if "panel" in message.get("state", ()) or "curves" in message.get("state", ()):
                sent.append((time.monotonic(), threading.current_thread().name))
            send(widget, message, buffers)
        ipywidgets.Widget._send = note
        while len(sent) < 3:
            hitl.progress(loss=time.time() % 1)
        while time.monotonic() - sent[-1][0] < 1.2:  # for ever, if it keeps sending
            time.sleep(0.05)
        gap = min(b[0] - a[0] for a, b in zip(sent, sent[1:]))
        gap >= 0.5, {name for _, name in sent}
    """)
    assert kernel.finish(cell).result == "(True, {'hitl-panel'})"


def test_a_headless_run_gets_only_the_receipt(run):
    code = "import time, hitl_jupyter as hitl\nhitl.progress(7, loss=0.25)\ntime.sleep(0.7)"
    spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec}), "a.ipynb")
    result = run.finish(run.start(sys.executable, "-m", "papermill", "a.ipynb", "b.ipynb"))
    assert result.returncode == 0, result.stderr
    saved = nbformat.read("b.ipynb", 4)
    [output] = saved.cells[0].outputs
    assert "step 7 · loss 0.25" in output.data["text/plain"]
    assert VIEW not in output.data and "widgets" not in saved.metadata
