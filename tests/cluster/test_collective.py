"""One question for all ranks of a job."""

import json
import signal
import time

import pytest
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl

RANK = """
    import os
    print(os.getpid(), flush=True)
    terms = {"default": 0.1, "key": "lr", "collective": True, "timeout": os.getenv("WAIT")}
    print([hitl.ask("Rate?", [0.1, 0.2], **terms) for _ in range(int(os.getenv("TIMES", 1)))])
"""


@pytest.fixture
def ranks(run, tmp_path):
    def start(count=4, *, apart=False, **environment):
        """`apart` gives each its own home, as on nodes that share only the project."""
        homes = [
            {"XDG_STATE_HOME": str(tmp_path / f"home{n}")} if apart else {} for n in range(count)
        ]
        started = [
            run.start_script(RANK, env={"SLURM_JOB_ID": "7", **environment, **h}) for h in homes
        ]
        return {int(process.stdout.readline()): process for process in started}

    return start


def answers(run, processes):
    return [run.finish(process).stdout.strip() for process in processes.values()]


def leader(project):
    (posting,) = until(lambda: list(project.glob(".hitl/*/open/*.json")))
    return json.loads(posting.read_text())["owner"]["pid"]


def test_four_ranks_share_one_card_one_record_and_one_answer(phone, run, ranks):
    job = ranks(TIMES="2")
    for number, label in enumerate(["0.2", "0.1"], 1):
        phone.wait_for(lambda number=number: len(phone.cards()) == number, timeout=60)
        phone.press(phone.cards()[-1], label)
    assert answers(run, job) == ["[0.2, 0.1]"] * 4
    assert len(phone.cards()) == 2
    assert [(d.run, d.value) for d in hitl.decisions()] == [("slurm-7", 0.2), ("slurm-7", 0.1)]


def test_the_ranks_stay_together_when_the_log_is_removed(run, project):
    code = """
        question = hitl.submit("Rate?", [0.1, 0.2], default=0.1, collective=True)
        print(flush=True)
        print([question.result()])
        """
    job = {n: run.start_script(code, env={"SLURM_JOB_ID": "7"}) for n in range(3)}
    for rank in job.values():
        rank.stdout.readline()
    asked = open_question()
    (project / ".hitl").rename(project / "gone")
    assert open_question().id == asked.id
    run.hitl("answer", asked.id, "0.2")
    assert answers(run, job) == ["[0.2]"] * 3


def test_a_rank_that_comes_after_the_log_was_removed_gets_the_same_answer(run, project):
    code = """
        import shutil, sys
        rate = hitl.ask("Rate?", [0.1, 0.2], default=0.1, timeout=sys.stdin.read(), collective=True)
        hitl.decisions(), shutil.move(".hitl", "gone"), print(rate)
        """
    step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2"}
    quick, slow = (run.start_script(code, env=step, stdin=-1) for _ in range(2))
    asking = in_background(quick.communicate, "1h")
    run.hitl("answer", open_question().id, "0.2")
    assert (asking.result(60)[0], slow.communicate("0")[0]) == ("0.2\n", "0.2\n")


@pytest.mark.parametrize("apart", [False, True])
def test_it_survives_the_death_of_the_rank_that_sent_the_card(phone, run, ranks, project, apart):
    job = ranks(3, apart=apart)
    card = phone.wait_card("Rate?", timeout=60)
    for _ in range(2):
        job.pop(dead := leader(project)).kill()
        until(lambda dead=dead: leader(project) != dead)
    until(lambda: phone.press(card, "0.2").toast.startswith("Answered"))
    assert answers(run, job) == ["[0.2]"]
    assert (len(phone.cards()), len(hitl.decisions())) == (1, 1)
    assert "Answered" in card.text


def test_a_stalled_leader_does_not_hold_up_the_deadline(run, ranks, project):
    job = ranks(2, WAIT="4")
    stalled = job[leader(project)]
    stalled.send_signal(signal.SIGSTOP)
    until(lambda: hitl.decisions()[0].status == "provisional")
    stalled.send_signal(signal.SIGCONT)
    assert answers(run, job) == ["[0.1]"] * 2


def test_a_requeued_job_takes_up_its_question_and_then_its_answer(phone, run, ranks):
    first = ranks(2)
    card = phone.wait_card("Rate?", timeout=60)
    until(lambda: hitl.decisions()[0].deliveries)
    for process in first.values():
        process.kill()
    answers(run, first)
    phone.say("0.2", quote=card)
    for restart in "12":
        assert answers(run, ranks(2, SLURM_RESTART_COUNT=restart)) == ["[0.2]"] * 2
    assert (len(phone.cards()), len(hitl.decisions())) == (1, 1)


def test_another_step_or_launch_of_the_job_asks_afresh(run, ranks):
    for environment in (
        {"SLURM_STEP_ID": "0"},
        {"SLURM_STEP_ID": "1"},
        {"TORCHELASTIC_RUN_ID": "a"},
        {"TORCHELASTIC_RUN_ID": "b"},
        {"TORCHELASTIC_RUN_ID": "c", "SLURM_RESTART_COUNT": "1"},  # the first launch, requeued
    ):
        assert answers(run, ranks(1, WAIT="0", **environment)) == ["[0.1]"]
    assert [d.run for d in hitl.decisions()] == [
        "slurm-7-0",
        "slurm-7-1",
        "slurm-7-l0",
        "slurm-7-l1",
    ]


def test_a_stop_reaches_every_rank_and_a_new_start_asks_again(run, ranks):
    job = ranks(2)
    run.hitl("answer", open_question().id, "--stop")
    assert all("Cancelled" in run.finish(process).stderr for process in job.values())
    again = ranks(2)
    run.hitl("answer", open_question().id, "0.2")
    assert answers(run, again) == ["[0.2]"] * 2


def test_ranks_that_cannot_meet_or_that_disagree_are_told(run, ranks, monkeypatch):
    with pytest.raises(hitl.UsageError, match="Set HITL_RUN"):
        hitl.ask("Rate?", [1], collective=True)
    ranks(1)
    open_question()
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with pytest.raises(hitl.UsageError, match="disagree on the options"):
        hitl.ask("Rate?", [0.1, 0.3], key="lr", collective=True)


def test_a_wait_is_cut_to_the_jobs_end(monkeypatch, capsys):
    monkeypatch.setenv("SLURM_JOB_END_TIME", str(int(time.time()) + 3))
    with pytest.raises(hitl.Unanswered):
        hitl.confirm("Go?", timeout="never")
    assert "since the SLURM job ends" in capsys.readouterr().err


def test_one_approval_lets_every_rank_through_a_guard(run):
    code = "with hitl.guard('Resume?', collective=True): print('on')"
    job = [run.start_script(code, env={"HITL_RUN": "job"}) for _ in range(2)]
    run.hitl("answer", open_question().id, "yes")
    assert [run.finish(rank).stdout for rank in job] == ["on\n"] * 2
    assert len(hitl.decisions()) == 1
