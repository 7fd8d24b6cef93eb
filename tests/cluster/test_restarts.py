"""What a job that is started again may take over from its earlier start, and what it may not."""

import shlex
import subprocess
import sys
import time
from datetime import datetime

import pytest
from support.waiting import open_question, until

import hitl_jupyter as hitl

STEP = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0"}
REQUEUED = STEP | {"SLURM_RESTART_COUNT": "1"}
TORCH = {"TORCHELASTIC_RUN_ID": "none", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
MPICH = {"PMI_SIZE": "2", "MPI_LOCALNRANKS": "2"}


@pytest.fixture
def delete(run):
    def start(what, environment, terms=""):
        code = f"print(hitl.confirm('Delete {what}?', key='delete', collective=True, {terms}))"
        return run.start_script(code, env=environment)

    return start


@pytest.fixture
def answer(run):
    def give(process, text, value):
        run.hitl("answer", open_question(text).id, value)
        return run.finish(process).stdout.strip()

    return give


def kill(process):
    process.kill()
    process.wait()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (STEP, REQUEUED),
        (STEP, STEP),
        ({"SLURM_JOB_ID": "7"}, {"SLURM_JOB_ID": "7"}),
        ({"HITL_RUN": "job"}, {"HITL_RUN": "job"}),
        (TORCH, TORCH | {"TORCHELASTIC_RESTART_COUNT": "1"}),
    ],
    ids=["requeue", "one step", "one batch script", "one name", "torchrun restart"],
)
def test_an_approval_covers_one_start(delete, answer, first, second):
    assert answer(delete("it", first), "it", "yes") == "True"
    assert answer(delete("it", second), "it", "no") == "False"


def test_a_denial_is_kept_with_a_word_but_not_for_other_work(run, delete, answer):
    answer(delete("a", STEP), "a", "no")
    kept = run.finish(delete("a", REQUEUED))
    assert (kept.stdout, "keeps the answer" in kept.stderr) == ("False\n", True)
    assert answer(delete("b", REQUEUED), "Delete b", "yes") == "True"


def test_a_restart_keeps_no_answer_to_other_words_and_none_since_overturned(run):
    def start(what, environment):
        terms = "['a', 'b', 'c'], default='a', key='k', collective=True, timeout=WAIT"
        code = f"import os; WAIT = os.getenv('WAIT'); print(hitl.ask('Use {what}?', {terms}))"
        return run.start_script(code, env={"SLURM_JOB_ID": "7", "WAIT": "0"} | environment)

    first = start("scratch", {"WAIT": "1h"})
    run.hitl("answer", open_question().id, "b")
    assert run.finish(first).stdout == "b\n"
    assert run.finish(start("final_results", {})).stdout == "a\n"
    run.hitl("review", hitl.decisions()[-1].id, "--overturn", "c")
    assert run.finish(start("final_results", {})).stdout == "c\n"


def test_an_open_question_is_not_taken_up_for_other_work(delete, answer):
    first = delete("a", STEP)
    open_question()
    kill(first)
    assert answer(delete("b", REQUEUED), "Delete b", "no") == "False"
    assert [d.status for d in hitl.decisions()] == ["cancelled", "answered"]


def test_ranks_whose_words_differ_agree_on_what_the_last_start_left(run, delete, answer):
    answer(delete("shard 0", STEP), "shard 0", "no")
    step = REQUEUED | {"SLURM_STEP_NUM_TASKS": "2"}
    assert [run.finish(delete(f"shard {n}", step)).stdout for n in "01"] == ["False\n"] * 2


def test_a_late_rank_with_its_own_words_joins_an_open_question(run, delete, answer):
    first = delete("shard 0", STEP)
    open_question()
    code = "q = hitl.submit('Mine?', key='delete', collective=True); print(q.id, flush=True)"
    late = run.start_script(code, env=STEP)
    assert late.stdout.readline().strip() == open_question().id
    assert answer(first, "shard 0", "yes") == "True"


@pytest.mark.parametrize("second", ["'Prune at 200?'", "'Prune at 100?', ['yes', 'no', 'some']"])
def test_a_slower_rank_follows_the_first_to_a_changed_question(run, second):
    def start(arguments):
        code = f"print(flush=True); input(); print(hitl.ask({arguments}, key='p', collective=True))"
        rank = run.start_script(code, env={"HITL_RUN": "job"}, stdin=subprocess.PIPE)
        rank.stdout.readline()
        return rank

    print(file=(old := start("'Prune at 100?'")).stdin, flush=True)
    open_question()
    kill(old)
    quick, slow = start(second), start(second)
    print(file=quick.stdin, flush=True)
    run.hitl("answer", open_question().id, "yes")
    assert slow.communicate("\n")[0] == run.finish(quick).stdout != ""


def test_one_name_joins_steps_that_were_launched_apart(run, delete, answer):
    code = "print(flush=True); input(); print(hitl.confirm('?', key='delete', collective=True))"
    named = STEP | {"HITL_RUN": "job"}
    slow = run.start_script(code, env=named | {"SLURM_STEP_ID": "1"}, stdin=subprocess.PIPE)
    slow.stdout.readline()
    answer(delete("it", named), "it", "yes")
    assert slow.communicate("\n")[0] == "True\n"


def test_a_requeue_gets_a_whole_wait_and_an_answer_in_the_gap_is_put_off(run, delete, answer):
    first = delete("a", STEP, "timeout='1h'")
    asked = open_question()
    kill(first)
    refused = run.hitl("answer", asked.id, "yes")
    assert (refused.returncode, "answer it then" in refused.stderr) == (2, True)
    second = delete("a", REQUEUED, "timeout='8h'")
    until(lambda: run.json("pending"))
    assert run.json("pending")[0]["deadline"] > asked["deadline"]
    assert (answer(second, "a", "yes"), len(hitl.decisions())) == ("True", 1)


def test_a_stop_reaches_a_rank_that_starts_late(run, delete):
    step = STEP | {"SLURM_STEP_NUM_TASKS": "2"}
    first = delete("a", step)
    run.hitl("answer", open_question().id, "--stop")
    run.finish(first)
    assert "Cancelled" in run.finish(delete("a", step)).stderr


def test_a_rank_does_not_take_a_milder_ranks_terms(run, delete):
    step = STEP | {"SLURM_STEP_NUM_TASKS": "2"}
    delete("a", step, "default=True, reversible=True")
    open_question()
    assert "disagree on what is at stake" in run.finish(delete("a", step, "risk='high'")).stderr


@pytest.mark.parametrize("launcher", [TORCH, MPICH], ids=["torchrun", "mpich"])
def test_ranks_under_a_wrapper_script_meet(run, launcher):
    code = "import hitl_jupyter as h; print(h.ask('Rate?', [1, 2], collective=True))"
    wrapper = f"{shlex.join([sys.executable, '-c', code])}; true"
    job = [run.start("sh", "-c", wrapper, env=launcher) for _ in range(2)]
    run.hitl("answer", open_question().id, "2")
    assert [run.finish(rank).stdout for rank in job] == ["2\n"] * 2


def test_a_second_launch_in_one_step_is_a_run_of_its_own(run):
    code = "hitl.ask('Rate?', [1], default=1, timeout=0, collective=True)"
    for name in "ab":
        run.script(code, env=STEP | {"TORCHELASTIC_RUN_ID": name})
    assert [d.run for d in hitl.decisions()] == ["slurm-7-0", "slurm-7-0-l1"]


def test_more_time_stops_at_the_jobs_end_and_the_card_tells_of_the_cut(phone, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_END_TIME", str(end := int(time.time()) + 500))
    question = hitl.submit("Go?", timeout="8h")
    card = phone.wait_card("since the SLURM job ends")
    assert "too soon" in phone.press(card, "10 more minutes").toast
    assert (
        datetime.fromisoformat(question.decision.deadline.replace("Z", "+00:00")).timestamp() < end
    )
