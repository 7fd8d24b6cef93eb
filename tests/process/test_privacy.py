"""What git, a report and a colleague get of the log, and what the log never gets."""

import json
import os
import stat
import subprocess

import pytest
from support.waiting import open_question, until

import hitl_jupyter as hitl
from hitl_jupyter import _app

ASK = "hitl.ask('Cohort?', ['ward-x', 'ward-y'], default='ward-x', why='ward-z', "
ASK += "private=True, timeout=0)"


def what_git_adds(project):
    subprocess.run("git init -q . && git add -A", shell=True, check=True, cwd=project)
    names = subprocess.check_output(["git", "ls-files"], cwd=project, text=True).split("\n")[:-1]
    return {name: (project / name).read_text("utf-8") for name in names}


def test_a_private_question_is_whole_for_its_owner_and_an_outline_for_git(run, project, tmp_path):
    run.script(ASK)
    words = "Site?", "ward-a", "ward-b", "--private", "--context", "ward-c", "--why", "ward-d"
    asker = run.start_hitl("ask", *words)
    run.hitl("answer", open_question().id, "ward-b", "--reason", "ward-e")
    run.finish(asker)
    first, second = run.json("log")
    run.hitl("review", first["id"], "--overturn", "ward-y", "--note", "ward-f")

    first, second = run.json("log")
    assert (first["value"], first["why"], first["review"]["value"]) == (
        "ward-x",
        "ward-z",
        "ward-y",
    )
    assert (second["options"], second["reasoning"]) == (["ward-a", "ward-b"], "ward-e")
    assert run.script(f"print({ASK})", env={"HITL_REPLAY": ".hitl"}).stdout == "ward-x\n"
    for form in ("md", "html", "csv"):
        report = run.hitl("report", "--format", form, "--run", second["run"]).stdout
        assert "Site?" in report and "ward-" not in report

    added = what_git_adds(project)
    assert "ward-" not in str(added)
    for name, text in added.items():
        (copy := tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, "utf-8")
    rows = run.json("log", "--dir", tmp_path / "clone")[:2]
    assert [(r["question"], r["status"], r["withheld"]) for r in rows] == [
        ("Cohort?", "provisional", True),
        ("Site?", "answered", True),
    ]
    assert "is private" in run.script(ASK, env={"HITL_REPLAY": str(tmp_path / "clone")}).stderr


def test_a_private_answer_is_not_recalled_by_another_question(run, project):
    hitl.ask("Who?", type=str, default="ward-a", key="next", private=True, timeout=0)
    run.hitl("review", hitl.decisions()[0].id, "--overturn", "ward-b")
    assert hitl.ask("Who?", type=str, default="all", key="next", timeout=0) == "all"
    assert "ward-" not in str(what_git_adds(project))


def test_the_report_withholds_what_an_earlier_release_logged_in_full(run, project):
    run.script(ASK)
    [private] = project.glob(".hitl/*/*.private")
    private.replace(private.with_suffix(".jsonl"))
    assert "ward-" not in run.hitl("report", "--format", "html").stdout + run.hitl("report").stdout


def test_the_commands_context_stays_out_of_the_journal(run, project):
    run.hitl("ask", "Go?", "--default", "no", "--timeout", "0", "--context", "ward-c")
    assert "ward-c" not in str(what_git_adds(project))


@pytest.mark.parametrize("umask", [0o002, 0o000])
def test_nobody_else_can_write_what_takes_answers(run, project, tmp_path, umask):
    before = os.umask(umask)
    try:
        question = hitl.submit("Which?", ["a", "b"], default="a", context="data", private=True)
        inbox = until(lambda: next(project.glob(".hitl/*/feedback_inbox.md"), None))
        inbox.with_name("draft").write_text(until(inbox.read_text))  # as some editors save
        inbox.with_name("draft").replace(inbox)
        until(lambda: not inbox.stat().st_mode & 0o077)
        run.hitl("answer", question.id, "--extend")
        run.hitl("answer", question.id, "b")
        run.hitl("review", question.id, "--overturn", "a")
        _app.close()
    finally:
        os.umask(before)
    log = project / ".hitl"
    paths = [log, *log.rglob("*"), *(tmp_path / "xdg_state_home").rglob("*")]
    modes = {path: path.stat().st_mode for path in paths}
    # Colleagues may add runs of their own, but not rename ours.
    shared = {log, log / ".writers", log / ".writers" / "keys"}
    assert {path for path, mode in modes.items() if mode & 0o022} == shared
    assert all(modes[path] & stat.S_ISVTX for path in shared)
    readable = {
        path.suffix or path.name for path in paths if path.is_file() and modes[path] & 0o044
    }
    assert readable == {".jsonl", ".gitignore"}


def test_scripted_answers_leave_no_trace(phone, project):
    with hitl.testing.answers({"Rate?": "b"}):
        assert hitl.ask("Rate?", ["a", "b"]) == "b"
        hitl.notify("done")
    assert [(d.value, d.decided_by) for d in hitl.decisions()] == [("b", "script")]
    _app.close()
    assert (list(project.iterdir()), phone.cards()) == ([], [])


def test_an_export_or_a_report_writes_over_nothing_but_its_own_earlier_version(run, project):
    hitl.ask("First?", ["a"], default="a", timeout=0)
    (project / "results.csv").write_text("id,run,loss\n")
    commands = ["log", "--run", "last", "--export", "night.json"], ["report", "-o", "night.md"]
    assert [run.hitl(*command).returncode for command in commands] == [0, 0]
    hitl.ask("Second?", ["a"], default="a", timeout=0)
    assert [run.hitl(*command).returncode for command in commands] == [0, 0]
    run.script("hitl.ask('Third?', ['a'], default='a', timeout=0)")
    for command in (*commands, ["report", "-o", "results.csv"]):
        result = run.hitl(*command)
        assert (result.returncode, "--force" in result.stderr) == (2, True)
    assert len(json.loads((project / "night.json").read_text())) == 2
    assert (project / "results.csv").read_text() == "id,run,loss\n"
    run.hitl(*commands[0], "--force")
    assert len(json.loads((project / "night.json").read_text())) == 1
