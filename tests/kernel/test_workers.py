"""A worker's question appears in the notebook that started the work."""

import sys

import pytest
from support.kernel import Kernel
from support.waiting import until

import hitl_jupyter as hitl

WORK = """
import os, time
import hitl_jupyter as hitl

def work(name):
    options = [hitl.Option(range(n), f"{name}{n}") for n in (1, 2)]
    return hitl.ask(f"Worker {name}?", options, context={"pid": os.getpid()})

def even(text):
    while not os.path.exists("checked"):
        time.sleep(0.02)
    if int(text) % 2:
        raise ValueError("it must be even")
    return range(int(text))

def typed(_):
    return hitl.ask("Batch?", type=even)

def guarded(_):
    with hitl.guard("Delete?"):
        return "ran"
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(kernel, project, method):
    (project / "tasks.py").write_text(WORK)
    kernel.run(
        f"import multiprocessing, tasks\npool = multiprocessing.get_context({method!r}).Pool(2)"
    )
    cell = kernel.send("pool.map(tasks.work, 'ab', chunksize=1)")
    for dialog in (kernel.dialog(), kernel.dialog()):
        kernel.reply(dialog, action="answer", picks=["Worker b" in kernel.sheet(dialog)["text"]])
    assert kernel.finish(cell).result == "[range(0, 1), range(0, 2)]"
    assert len(cell.displays) == 2

    denied = kernel.send("pool.map(tasks.guarded, [0])")
    kernel.click(kernel.dialog(), "Deny")
    assert kernel.finish(denied).reply["ename"] == "Denied"

    kernel.run("result = pool.map_async(tasks.guarded, [0])")
    kernel.dialog()
    kernel.run("pool.terminate()")
    until(lambda: hitl.decisions()[-1].status == "cancelled")
    assert len({decision.run for decision in hitl.decisions()}) == 1


def test_text_that_the_workers_own_type_refuses_is_asked_again(kernel, project):
    (project / "tasks.py").write_text(WORK)
    cell = kernel.send(
        "import multiprocessing, tasks\nmultiprocessing.Pool(1).map(tasks.typed, [0])"
    )
    dialog = kernel.dialog()
    kernel.reply(dialog, action="answer", text="3")
    assert "still checking" in kernel.outcome()["message"]
    (project / "checked").touch()
    until(
        lambda: (
            kernel.reply(dialog, text="3", action="answer")
            or "be even" in kernel.outcome()["message"]
        )
    )
    kernel.reply(dialog, action="answer", text="4")
    assert kernel.finish(cell).result == "[range(0, 4)]"


def test_joblib_follows_the_notebooks_presence(phone, project, tmp_path_factory):
    (project / "tasks.py").write_text(WORK)
    kernel = Kernel(sys.executable, tmp_path_factory.mktemp("k"))
    try:
        kernel.run("%load_ext hitl_jupyter\nimport joblib, tasks")
        code = "joblib.Parallel(2)([joblib.delayed(tasks.work)({!r})])"
        here = kernel.send(code.format("a"))
        kernel.click(kernel.dialog(), "a2")
        assert kernel.finish(here).result == "[range(0, 2)]"
        assert hitl.decisions()[0].deliveries == []
        away = kernel.send("%hitl away\n" + code.format("b"))
        phone.press(phone.wait_card("Worker b?"), "b1")
        assert kernel.finish(away).result == "[range(0, 1)]"
    finally:
        kernel.close()


def test_a_form_and_a_series(kernel):
    cell = kernel.send("""
        import multiprocessing, hitl_jupyter as hitl
        def work(_):
            return hitl.edit("Settings?", {"betas": (0.9,)}), hitl.label("?", ["a", "b"], [1, 2])
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(work, [0]))
    """)
    kernel.reply(kernel.dialog(), action="answer", text='{"betas": "0.5, 1"}')
    kernel.click(series := kernel.dialog(), "2")
    kernel.until(lambda: kernel.sheet(series)["series"]["done"] == 1)
    kernel.reply(series, id=kernel.sheet(series)["id"], action="skip")
    assert kernel.finish(cell).printed == "[({'betas': (0.5, 1.0)}, [2, None])]\n"
