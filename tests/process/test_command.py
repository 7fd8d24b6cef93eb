import signal
import sys
from pathlib import Path

import pytest
from support.waiting import open_question

import hitl_jupyter as hitl


@pytest.mark.parametrize(
    ("arguments", "answer", "status", "printed"),
    [
        (["Rate?", "1e-4", "5e-5", "--type", "float"], ["b"], 0, "5e-05\n"),
        (["Rate?", "--key", "lr", "1e-4", "5e-5"], ["0.0001"], 0, "1e-4\n"),
        (["Which?", "a", "b", "c", "--multiple"], ["a", "c"], 0, "a\nc\n"),
        (["Name?", "--type", "str"], ["第三次 试验"], 0, "第三次 试验\n"),
        (["Go?"], ["是"], 0, "true\n"),
        (["Go?"], ["no"], 1, "false\n"),
        (["Go?", "--type", "bool"], ["no"], 1, "false\n"),
        (["Go?", "--default", "yes", "--timeout", "0", "--reversible", "no"], None, 2, ""),
        (["Go?"], ["--stop"], 3, ""),
        (["Go?", "--timeout", "0"], None, 3, ""),
        (["Go?", "--timeout", "0", "--default", "yes"], None, 3, ""),
        (["Go?", "--timeout", "0", "--default", "no"], None, 1, "false\n"),
        (["Rate?", "1", "2", "--type", "int", "--default", "2", "--timeout", "0"], None, 0, "2\n"),
        (["Rate?", "1", "x", "--type", "int"], None, 2, ""),
    ],
)
def test_ask_prints_only_the_value(run, arguments, answer, status, printed):
    asking = run.start_hitl("ask", *arguments)
    if answer:
        assert run.hitl("answer", open_question().id, *answer).returncode == 0
    result = run.finish(asking)
    assert (result.returncode, result.stdout) == (status, printed)


def test_pending_and_log_as_json(run):
    asking = run.start_hitl(
        "ask", "Rate?", "1", "2", "--type", "int", "--default", "2", "--key", "lr"
    )
    open_question()
    (waiting,) = run.json("pending")
    assert run.json("log") == [waiting]
    assert (waiting["status"], waiting["options"], waiting["default"]) == ("pending", [1, 2], 2)
    assert f"hitl answer {waiting['id']} B" in run.hitl("pending").stdout
    run.hitl("answer", waiting["id"].upper(), "1", "--reason", "cheaper")
    run.finish(asking)
    (done,) = run.json("log")
    assert done.pop("responder")
    assert waiting["asked_at"] <= done.pop("decided_at") < waiting["deadline"]
    assert {name: value for name, value in done.items() if waiting[name] != value} == {
        "status": "answered",
        "value": 1,
        "label": "1",
        "decided_by": "human",
        "channel": "cli",
        "reasoning": "cheaper",
    }
    assert run.json("pending") == []


def test_of_racing_answers_exactly_one_wins(run):
    asking = run.start_hitl("ask", "Which?", *"wxyz")
    question = open_question()
    racers = {value: run.start_hitl("answer", question.id, value) for value in "wxyz"}
    results = {value: run.finish(racer) for value, racer in racers.items()}
    winner = run.finish(asking).stdout.strip()
    assert {v: r.returncode for v, r in results.items()} == {
        v: 0 if v == winner else 3 for v in "wxyz"
    }
    assert all(f"Answered: {winner}" in r.stdout + r.stderr for r in results.values())


def test_a_wrong_answer_or_id_gets_a_hint_and_leaves_it_open(run):
    run.start_hitl("ask", "Which?", "left", "right")
    question = open_question()
    for words, hint in [
        ([question.id, "up"], "one of: 1 (left), 2 (right)"),
        ([question.id, ""], "one of"),
        ([question.id + "9", "left"], f"Did you mean '{question.id}'?"),
        (["../../x", "left"], "has the id"),
    ]:
        result = run.hitl("answer", *words)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        assert hint in result.stderr
    assert hitl.decisions()[0].status == "pending"


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_cancels(run, number, status):
    asking = run.start_hitl("ask", "Go?")
    assert "Go?" in asking.stderr.readline()
    asking.send_signal(number)
    assert run.finish(asking).returncode == status
    assert hitl.decisions()[0].status == "cancelled"


def test_help_and_usage_errors(run):
    binaries = Path(sys.executable).parent
    for command in ([binaries / "hitl"], [binaries / "jupyter", "hitl"]):
        result = run.finish(run.start(*command, "--help"))
        assert (result.returncode, "examples:" in result.stdout) == (0, True)
    assert "hitl log --json" in run.hitl("log", "--help").stdout
    for words, line in [
        (["lgo"], "hitl: Unknown command 'lgo'. Did you mean 'log'?\n"),
        (["log", "--jsn"], "hitl: hitl log has no flag --jsn. Did you mean '--json'?\n"),
        (["log", "--dir", "nowhere"], "hitl: There is no folder nowhere.\n"),
    ]:
        result = run.hitl(*words)
        assert (result.returncode, result.stderr) == (2, line)
