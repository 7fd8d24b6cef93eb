"""VS Code's own messages, replayed at a real kernel."""

from pathlib import Path

import pytest
from support.vscode import VSCode
from support.waiting import until
from support.watching import Runs

from hitl_jupyter._runs import registry

LOAD = "%load_ext hitl_jupyter\nimport hitl_jupyter as hitl, threading, pathlib, time"
APP = "from hitl_jupyter import _app\nfront = _app.current().front"
newest = pytest.mark.parametrize("start_kernel", ["7"], indirect=True)


def test_hidden_requests_are_no_cells_and_leave_the_page_in_use(start_kernel, project):
    code = VSCode(kernel := start_kernel("pass"))
    code.execute_silently(f"{LOAD}\n{APP}")  # as jupyter.runStartupCommands does
    code.run("lr = hitl.ask('Rate?', [1, 2], default=1, timeout=0)\n%hitl autoguard on")
    asker = code.run(
        "def later():\n"
        "    while not pathlib.Path('go').exists(): time.sleep(0.01)\n"
        "    hitl.ask('From a thread?', ['a', 'b'])\n"
        "thread = threading.Thread(target=later); thread.start()"
    )
    (lineage,) = project.glob(".hitl/*/context/*.cells")
    count = code.execute_silently("front.cell_run()").result
    assert kernel.finish(code.complete("lr.re")).status == code.view_variables().status == "ok"
    Path("go").touch()
    kernel.click(kernel.dialog(), "b")
    kernel.until(lambda: "Answered: b" in str(asker.displays))  # in a cell, where it is shown

    Path("scratch").mkdir(), Path("scratch/cell.py").write_text("pass")
    assert code.execute_silently("import shutil; shutil.rmtree('scratch')").status == "ok"
    assert code.execute_silently("front.cell_run()").result == count == "2"
    assert lineage.read_text().count('"title"') == 2

    # A program that only keeps its code out of the history is still guarded.
    Path("data").mkdir(), Path("data/a.csv").write_text("1")
    kernel.client.execute("shutil.rmtree('data')", store_history=False, allow_stdin=True)
    assert kernel.dialog() and Path("data/a.csv").exists()


@newest
def test_only_typing_and_a_press_of_run_are_presence(start_kernel):
    code = VSCode(kernel := start_kernel(f"{LOAD}\n{APP}"))
    leave = "front.presence._last_input -= 1000"

    def is_idle():
        return code.execute_silently("front.idle_for() > 900").result == "True"

    code.run(leave)
    code.run("pass")  # the next of a Run All
    code.view_variables()
    assert is_idle()
    kernel.finish(code.complete("hitl.a"))
    assert not is_idle()
    code.execute_silently(f"{leave}; front._page.cell_ended -= 1000")
    code.run("pass")
    assert not is_idle()

    busy = code.send(f"{leave}; print(flush=True)\nwhile front.idle_for() > 900: time.sleep(0.01)")
    kernel.until(lambda: busy.printed)
    code.complete("hitl.a")
    assert kernel.finish(busy).status == "ok"


@newest
def test_hidden_requests_leave_notices_and_a_watched_kernel_alone(
    phone, start_kernel, run, tmp_path, monkeypatch
):
    monkeypatch.delenv("HITL_WATCH")
    runs, code = Runs(run, tmp_path), VSCode(kernel := start_kernel(LOAD))
    code.run("%hitl away\n%hitl watch --name sft\n%config Hitl.long_run = '1s'")
    code.run("hitl.progress(7)\n1 / 0")
    phone.wait_card("Cell [3] failed")
    runs.one("sft", state="failed", step=7)

    def state():
        process = registry.runs()[0].lead.process
        return process.cell, process.began, process.phase, process.ending, process.progress.step

    before = state()
    kernel.finish(code.complete("hitl.a")), code.view_variables()
    assert code.execute_silently("_VSCODE_gone").status == "error"
    assert state() == before

    code.run("hitl.ask('Long?', [1], default=1, severity='low', timeout=1.1)")
    code.view_variables()  # which VS Code does after each cell
    assert until(lambda: phone.cards()[1:]) and "_VSCODE" not in str(phone.cards()[1].text)
    runs.settle()
    assert len(phone.cards()) == 2
