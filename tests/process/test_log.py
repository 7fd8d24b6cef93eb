"""The log under kills, damage and folders that fail."""

import errno
import os
import signal
import subprocess

import pytest
from support.deadlines import expire
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl
from hitl_jupyter._util import files


def test_a_decision_is_on_disk_before_the_code_gets_it(run):
    run.script("""
        import os, signal
        hitl.ask("Go?", [1, 2], default=2, timeout=0)
        os.kill(os.getpid(), signal.SIGKILL)
    """)
    assert [(d.status, d.value) for d in hitl.decisions()] == [("provisional", 2)]


def test_a_claim_holds_the_decision_when_its_owner_dies_before_reading_it(run):
    asking = run.start_hitl("ask", "Go?")
    question = open_question()
    asking.send_signal(signal.SIGSTOP)
    assert run.hitl("answer", question.id, "no").returncode == 0
    asking.kill()
    asking.wait()
    assert [(d.status, d.value, d.channel) for d in hitl.decisions()] == [
        ("answered", False, "cli")
    ]


def test_a_killed_asker_shows_as_abandoned_and_takes_no_answer(run):
    asking = run.start_hitl("ask", "Go?")
    question = open_question()
    asking.kill()
    until(lambda: hitl.decisions()[0].status == "abandoned")
    assert run.json("pending") == []
    late = run.hitl("answer", question.id, "yes")
    assert (late.returncode, "nothing ran" in late.stderr) == (3, True)
    assert hitl.decisions()[0].status == "abandoned"


def test_another_hosts_question_lives_by_its_lease(run, project):
    asking = run.start_hitl("ask", "Go?")
    open_question()
    asking.kill()
    asking.wait()
    (path,) = project.glob(".hitl/*/open/*.json")
    posting = files.read(path)
    posting["owner"]["machine"] = "elsewhere"
    files.write_json(path, posting)
    assert hitl.decisions()[0].status == "pending"
    os.utime(path, (0, 0))
    assert hitl.decisions()[0].status == "abandoned"


def test_exit_cancels_what_a_daemon_thread_left_open(run):
    result = run.script("""
        import threading
        threading.Thread(target=hitl.confirm, args=["Go?"], daemon=True).start()
        while not hitl.decisions():
            pass
    """)
    assert (result.returncode, hitl.decisions()[0].status) == (0, "cancelled")


def test_only_journals_reach_git_and_a_clone_reads_them(run, project, tmp_path):
    hitl.ask("Go?", [1, 2], default=2, timeout=0, context="for my eyes")
    original = run.json("log")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (
        ["init"],
        ["add", "."],
        ["commit", "-m", "log"],
        ["clone", ".", tmp_path / "clone"],
    ):
        subprocess.run([*git, *words], check=True, capture_output=True)
    cloned = [path for path in (tmp_path / "clone" / ".hitl").rglob("*") if path.is_file()]
    assert sorted(path.suffix or path.name for path in cloned) == [".gitignore", ".jsonl"]
    assert not any("for my eyes" in path.read_text() for path in cloned)
    assert run.json("log", cwd=tmp_path / "clone") == original


def test_the_folder_is_fixed_at_first_use_and_outlives_a_clean_up(project, monkeypatch):
    hitl.ask("First?", [1], default=1, timeout=0)
    assert len(hitl.decisions()) == 1
    monkeypatch.chdir(project.parent)
    (project / ".hitl").rename("gone")  # in one step, since the inbox may still be written
    hitl.ask("Second?", [1], default=1, timeout=0)
    assert [d.question for d in hitl.decisions()] == ["Second?"]
    assert len(list(project.glob(".hitl/*/*.jsonl"))) == 1


def test_processes_share_a_run_when_told_to(run, project):
    for _ in range(2):
        run.hitl("ask", "Go?", "--default", "no", "--timeout", "0", env={"HITL_RUN": "night-1"})
    assert [d.run for d in hitl.decisions()] == ["night-1"] * 2
    assert len(list(project.glob(".hitl/night-1/*.jsonl"))) == 2


def test_a_folder_that_cannot_be_written_gives_way_to_the_users(run, project, capsys):
    (project / ".hitl").write_text("a file is in the way")
    asked = in_background(hitl.confirm, "Go?")
    assert run.hitl("answer", open_question().id, "yes").returncode == 0
    assert asked.result(30) is True
    assert "cannot be written" in capsys.readouterr().err
    assert [row["value"] for row in run.json("log")] == [True]


def test_with_no_folder_at_all_nobody_is_asked(phone, project, monkeypatch):
    (project / ".hitl").write_text("a file is in the way")
    monkeypatch.setenv("XDG_STATE_HOME", str(project / ".hitl"))
    with pytest.raises(hitl.HitlError, match="nor can"):
        hitl.ask("Go?", [1], default=1)
    assert phone.calls == []


def test_a_disk_that_fills_during_the_wait_gives_the_code_no_value(monkeypatch):
    asked = in_background(hitl.ask, "Go?", [1], default=1)
    open_question()

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    expire("Go?")
    with pytest.raises(hitl.Cancelled, match="No space left"):
        asked.result(30)


@pytest.mark.parametrize("link_is_made", [True, False])
def test_claims_hold_where_links_fail_or_only_seem_to(monkeypatch, tmp_path, link_is_made):
    real = os.link

    def failing(source, target):
        if link_is_made:
            real(source, target)
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(os, "link", failing)
    claim = tmp_path / "claims" / "one.json"
    assert [files.create_once(claim, {"by": by}) for by in "aab"] == [True, False, False]
    assert files.read(claim)["by"] == "a"
    assert list(claim.parent.iterdir()) == [claim]
