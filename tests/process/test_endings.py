"""A run that is interrupted, killed or cleaned up under a question."""

import os
import shutil
import signal
import sys
import textwrap

import pytest
from support.waiting import until

import hitl_jupyter as hitl

WORK = """
import asyncio, pathlib, threading
from concurrent.futures import ThreadPoolExecutor
def work(*_):
    with hitl.guard("Clean up?", reversible=True, timeout="10m"):
        pathlib.Path("ran").touch()
"""
POOLS = {
    "result": "with ThreadPoolExecutor() as pool: pool.submit(work).result()",
    "queued": "with ThreadPoolExecutor(1) as p: [p.submit(work) for _ in range(3)][0].result()",
    "exit": "ThreadPoolExecutor().submit(work).result()",
    "join": "(thread := threading.Thread(target=work)).start(); threading.Event().wait()",
    "asyncio": "asyncio.run(asyncio.to_thread(work))",
}


@pytest.mark.parametrize("pool", POOLS)
def test_one_interrupt_cancels_a_question_on_another_thread(run, project, pool):
    asker = run.start_script(WORK + POOLS[pool])
    # A thread that is just starting can take the signal from the main one.
    until(lambda: list(project.glob(".hitl/*/feedback_inbox.md")))
    asker.send_signal(signal.SIGINT)
    run.finish(asker, timeout=30)
    assert {(d.status, d.reasoning) for d in hitl.decisions()} == {("cancelled", "Interrupted.")}
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("count", "ending"),
    [
        pytest.param(600, "", marks=pytest.mark.peers),
        (1, ""),
        (1, "os.kill(os.getpid(), 15)"),
        (1, "os._exit(0)"),
    ],
)
def test_a_default_that_was_used_awaits_review_however_the_run_ends(run, count, ending):
    run.script(
        f"""
        import os
        asked = [hitl.submit(f"{{n}}?", ["a", "b"], default="a") for n in range({count})]
        values = [question.value for question in asked]
        {ending}
        """
    )
    rows = run.json("review")
    assert [(row["used_default"], row["awaits_review"]) for row in rows] == [(True, True)] * count
    assert run.hitl("review", rows[-1]["id"], "--overturn", "b").returncode == 0
    assert run.json("review", rows[-1]["id"])[0]["review"]["value"] == "b"


@pytest.mark.parametrize("ending", ["answer", "cancel"])
def test_an_open_question_outlives_the_removal_of_its_log(run, project, ending):
    question = hitl.submit("Which rate?", ["a", "b"], default="a", context="the curve")
    assert question.value == "a"
    until(lambda: list(project.glob(".hitl/*/feedback_inbox.md")))
    (project / ".hitl").rename(project / "gone")
    shutil.rmtree(project / "gone")
    if ending == "answer":
        until(lambda: "the curve" in run.hitl("pending").stdout)
        run.hitl("answer", question.id, "b")
        assert question.result() == "b"
    else:
        question.cancel()
    [row] = hitl.decisions()
    assert (row.question, row.options, row.used_default) == ("Which rate?", ["a", "b"], True)
    assert list(project.glob(f".hitl/{row.run}/.gitignore"))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_workers_last_notice_arrives(phone, run, project, method):
    script = f"""
        import multiprocessing, hitl_jupyter as hitl
        def work(n):
            for step in range(3):
                hitl.notify(f"job {{n}} at step {{step}}", key=str(n))
                if (n, step) == (0, 0):
                    open("go").close()
        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                pool.map(work, range(2))
        """
    (project / "sweep.py").write_text(textwrap.dedent(script))
    os.mkfifo("go")
    sweep = run.start(sys.executable, "sweep.py")
    phone.wait_card("job 0")  # on a busy machine, the first can take longer than an exit may
    (project / "go").write_text("")
    run.finish(sweep)
    shown = str(phone.cards())
    assert "job 0 at step 2" in shown and "job 1 at step 2" in shown


def test_a_sweep_goes_on_past_five_silences_and_says_so_once(phone, capsys):
    for trial in range(12):
        assert hitl.ask("Prune?", ["a", "b"], default="a", timeout=0, key=f"prune/{trial}") == "a"
    assert capsys.readouterr().err.count("5 questions in a row under “prune”") == 1
    until(lambda: "5 questions in a row" in str(phone.cards()))


def test_a_limit_in_the_settings_still_stops_a_sweep(project):
    (project / "hitl.yaml").write_text("fallback:\n  max_provisional: 5\n")
    with pytest.raises(hitl.Unanswered, match="too many"):
        for trial in range(6):
            hitl.ask("Prune?", ["a", "b"], default="a", timeout=0, key=f"prune/{trial}")
    assert len(hitl.decisions()) == 6
