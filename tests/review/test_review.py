"""The review in a terminal, with no kernel."""

import contextlib
import sys

import pexpect
import pytest
from support.deadlines import IMPORT
from support.waiting import open_question, person, until

import hitl_jupyter as hitl
from hitl_jupyter import _app


@pytest.fixture
def night():
    """A run that has ended. Gives its decisions' ids, by key."""
    with person("1"):
        hitl.ask("Seed?", [1, 2], key="seed")
    hitl.ask("Rate?", [1e-4, 5e-5], default=5e-5, timeout=0, key="lr", context={"loss": 2.5})
    hitl.ask("Colour?", ["red"], default="red", timeout=0, key="minor", severity="low")
    with contextlib.suppress(hitl.Unanswered):
        hitl.confirm("Delete?", timeout=0, key="delete")
    _app.close()
    return {decision.key: decision.id for decision in hitl.decisions()}


def test_blocked_and_provisional_come_first_with_their_context(night, run):
    listed = run.json("review")
    assert [(row["key"], row["awaits_review"]) for row in listed] == [
        ("delete", True),
        ("lr", True),
        ("seed", False),
    ]
    text = run.hitl("review").stdout
    for part in ("2 decisions await", "| loss  2.5", "Nobody answered", "Not sent to a phone"):
        assert part in text
    assert len(run.json("review", "--all")) == 4


def test_a_review_is_a_new_record_and_the_latest_counts(night, run, project):
    before = {path: path.read_bytes() for path in project.glob(".hitl/*/*.jsonl")}
    result = run.hitl("review", night["lr"], "--overturn", "0.0001", "--note", "too slow")
    assert "What already ran is not undone" in result.stdout
    assert run.hitl("review", night["delete"], "--confirm").returncode == 0
    assert {path: path.read_bytes() for path in before} == before
    (row,) = run.json("log", "--status", "overturned")
    assert (row["status"], row["value"], row["review"]["value"]) == ("provisional", 5e-5, 1e-4)
    assert "Nothing awaits" in run.hitl("review").stdout
    run.hitl("review", night["lr"], "--confirm")
    assert [row["key"] for row in run.json("log", "--status", "confirmed")] == ["lr", "delete"]


def test_a_bad_review_changes_nothing(night, run):
    for words, message in [
        ([night["lr"], "--overturn", "3"], "one of: A (0.0001), B (5e-05)"),
        ([night["lr"], "--confirm", "--overturn", "A"], "not both"),
        (["--confirm"], "Write ID --confirm"),
        ([night["lr"] + "0", "--confirm"], f"Did you mean '{night['lr']}'?"),
    ]:
        result = run.hitl("review", *words)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not any(decision.review for decision in hitl.decisions())


def test_a_terminal_goes_through_them_one_by_one(night):
    command = ["-m", "hitl_jupyter", "review"]
    with pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=60) as terminal:
        for prompt, typed in [("[q]uit", ""), ("[q]uit", "o"), ("been:", "a"), ("Note", "faster")]:
            terminal.expect_exact(prompt)
            terminal.sendline(typed)
        terminal.expect(pexpect.EOF)
    assert [d.review["value"] for d in hitl.decisions() if d.review] == [1e-4]


def test_asked_again_it_recalls_the_last_answer_or_recommends_the_correction(night, run):
    def again(options=(1e-4, 5e-5), **arguments):
        question = hitl.submit("Rate?", options, key="lr", **arguments)
        return question, run.hitl("pending").stdout

    question, shown = again(default=5e-5)
    assert "Last time: “5e-05”, provisionally" in shown
    question.cancel()

    run.hitl("review", night["lr"], "--overturn", "1e-4", "--note", "Too slow.")
    question, shown = again(default=5e-5)
    assert question.value == 1e-4
    assert "you corrected this decision to it" in shown
    assert "Too slow." in shown
    question.cancel()
    assert again([3e-4, 5e-5], default=5e-5, timeout=0)[0].result() == 5e-5

    question, shown = again()  # recommended, but the code gave no default for silence to take
    assert "0.0001 [Recommended]" in shown
    with pytest.raises(hitl.Unanswered):
        _ = question.value
    run.hitl("answer", question.id, "5e-5")
    question.result()
    assert again(default=5e-5)[0].value == 5e-5


def test_replies_typed_after_the_run_ended_are_picked_up_once(phone, run, project):
    run.script(f"{IMPORT}for n in 'PQR': deadlines.unanswered(n + '?', ['a', 'b'], default='a')")
    ids = [decision.id for decision in hitl.decisions()]
    card = phone.wait_card("P?")
    phone.say("b", quote=card)
    phone.say("b", quote=phone.wait_card("R?"), user=phone.stranger)
    with next(project.glob(".hitl/*/feedback_inbox.md")).open("a") as inbox:
        inbox.write(f"DECISION: {ids[1]} a\n")
    verdicts = {
        row["key"]: row["review"] and row["review"]["verdict"] for row in run.json("review")
    }
    assert verdicts == {"P?": "overturned", "Q?": "confirmed", "R?": None}
    assert "Overturned" in card.text
    run.hitl("review", ids[0], "--confirm")
    journals = sorted(project.glob(".hitl/*/*.jsonl"))
    run.hitl("review")
    assert sorted(project.glob(".hitl/*/*.jsonl")) == journals
    assert hitl.decisions()[0].review["verdict"] == "confirmed"


def test_after_kill_9_a_press_is_told_that_nothing_ran(phone, run):
    doomed = [run.start_hitl("ask", f"Delete {name}?") for name in "PQ"]
    cards = [phone.wait_card(f"Delete {name}?", timeout=60) for name in "PQ"]
    until(lambda: all(decision.deliveries for decision in hitl.decisions()))
    for process in doomed:
        process.kill()
    phone.wait_for(lambda: not phone.connections)
    assert [row["status"] for row in run.json("log")] == ["abandoned"] * 2
    # Only a process that is connected can hear a press.
    run.start_hitl("ask", "The next run?")
    open_question("next")
    assert "nothing ran" in phone.press(cards[0], "Approve", wait=60).toast
    run.hitl("review", "--all")
    assert cards[1].buttons == []
    assert [row["status"] for row in run.json("log")][:2] == ["abandoned"] * 2


def test_silence_does_not_repeat_a_risky_correction(run):
    options = ["keep", hitl.Option("delete", risk="high")]
    hitl.ask("Old runs?", options, default="keep", timeout=0)
    run.hitl("review", hitl.decisions()[0].id, "--overturn", "delete")
    assert hitl.ask("Old runs?", options, default="keep", timeout=0) == "keep"

    code = 'print(hitl.confirm("Extra eval?", default=False, timeout=0))'
    run.script(code)
    overturned = run.hitl("review", hitl.decisions()[-1].id, "--overturn", "yes")
    assert "will take it" not in overturned.stdout
    again = run.script(code)
    assert (again.stdout, "you corrected" in again.stderr) == ("False\n", True)


def test_a_correction_stays_with_its_own_experiment(run, project):
    def value(name, text, default):
        asking = f"hitl.ask({text!r}, type=float, default={default}, key='lr', timeout=0)"
        (project / name).write_text(f"import hitl_jupyter as hitl; print({asking})")
        return float(run.finish(run.start(sys.executable, name)).stdout)

    for corrected in (0.1, 0.2):  # the second corrects the first
        value("resnet.py", "ResNet rate?", 0.01)
        run.hitl("review", hitl.decisions()[-1].id, "--overturn", corrected)
    assert value("resnet.py", "ResNet rate?", 0.01) == 0.2
    assert value("resnet.py", "ResNet rate, this time?", 0.01) == 0.01
    assert value("bert.py", "BERT rate?", 0.01) == 0.01
    assert value("resnet.py", "ResNet rate?", 0.05) == 0.05


def test_a_test_run_is_neither_reviewed_nor_replayed(run):
    real = "print(hitl.ask('Rate?', [1, 2, 3], default=1, timeout=0))"
    run.script(real)
    run.script(f"with hitl.testing.answers({{'Rate?': 3}}): {real}")
    run.script(f"with hitl.testing.answers({{}}): {real}")
    assert sum(row["awaits_review"] for row in run.json("review")) == 1
    run.script(real, env={"HITL_REPLAY": ".hitl"})
    assert f"Replayed from {hitl.decisions()[0].id}" in hitl.decisions()[-1].reasoning
