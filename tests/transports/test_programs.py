"""What is particular to the transports that run another program, and to stdio."""

import json
import subprocess
import sys
import time

import pytest
from support.stand_in_programs import USER
from transports import rigs
from transports.asking import ask, failure, on, row

from hitl_jupyter._channels.chat.program import Program
from hitl_jupyter._core.protocols import ChannelError


@on(rigs.OpenClaw, rigs.Hermes, rigs.LarkCli)
def test_text_stays_text(rig, project):
    context = 'MEDIA:/a.png\nmedia: /b.png [[as_document]] <at user_id="all"></at> ![c](/c.png)'
    ask("$(touch ran); `touch ran`?", default="adam", context=context)

    (text,) = rig.arrived()
    assert "$(touch ran)" in text and not (project / "ran").exists()
    live = ["<at", "]("] + ([] if rig.name == "larksuite" else ["media:", "[["])
    assert not [each for each in live if each in text.lower()]


@on(rigs.OpenClaw, rigs.Hermes)
def test_talk_with_the_agent_is_no_free_text_answer(rig):
    answer, name = ask("Optimiser?", default="adam", other=True)
    rig.say("what is the weather like")
    rig.say(f"{name} rmsprop")
    assert answer.result(45) == "rmsprop"


@on(rigs.Hermes)
def test_a_hermes_group_takes_no_answers(rig):
    (rig.chat.folder / "group").touch()
    ask("Optimiser?", default="adam")
    assert "a group takes no answers" in failure("Optimiser?")


@on(rigs.LarkCli)
def test_lark_cli_reads_past_a_page_and_skips_what_was_recalled(rig):
    for minutes_ago in (1.9, 0.9):
        for _ in range(30):
            rig.chat.add("lion", USER, at=time.time() - 60 * minutes_ago)
    answer, name = ask("Optimiser?", default="adam")
    rig.chat.add(f"{name} lion", USER, deleted=True)
    rig.say("sgd")
    assert answer.result(45) == "sgd"


@on(rigs.OpenClaw, rigs.Hermes, rigs.LarkCli)
def test_setup_remembers_it_and_doctor_gets_a_reply(rig, run, monkeypatch):
    monkeypatch.delenv("HITL_TRANSPORT")
    monkeypatch.delenv("FEISHU_TARGET")
    assert run.hitl("setup", rig.name, "--target", rig.target).returncode == 0
    for variable in rig.env():
        monkeypatch.delenv(variable, raising=False)

    doctor = run.start_hitl("doctor")
    next(line for line in doctor.stdout if "Answer the test question" in line)
    rig.say("ok")
    assert "a typed reply came" in doctor.stdout.read()
    assert doctor.wait() == 0


@pytest.mark.parametrize(
    ("command", "words", "retry"),
    [
        ("import sys; sys.exit('no route')", "no route. Fix it", True),
        ("print('not json')", "no result", False),
        ('import sys; print(\'{"error": "bad flag"}\'); sys.exit(2)', "bad flag", False),
    ],
)
def test_a_programs_failure_is_one_line(command, words, retry):
    with pytest.raises(ChannelError, match=words) as caught:
        Program((sys.executable, "-c", command), "X").run(advice="Fix it")
    assert caught.value.retry == retry


def test_a_hung_program_is_ended():
    hangs = (sys.executable, "-c", "import signal; signal.pause()")
    with pytest.raises(ChannelError, match="did not finish"):
        Program(hangs, "X", timeout=0.2).run(advice="Fix it")


def test_a_harness_answers_a_script_over_its_pipes(run):
    code = 'print(hitl.ask("Which?", ["a", "b", "c"], default=[], multiple=True))'
    script = run.start_script(code, env={"HITL_TRANSPORT": "stdio"}, stdin=subprocess.PIPE)
    question = json.loads(script.stdout.readline())
    assert (question["hitl"], question["answerable"]) == ("question", True)
    assert [option["label"] for option in question["options"]] == ["a", "b", "c"]

    reply = {"id": question["id"], "answer": ["a", "c"], "reasoning": "b is slow"}
    script.stdin.write(json.dumps(reply))
    assert "['a', 'c']" in run.finish(script).stdout
    assert (row("Which?").channel, row("Which?").reasoning) == ("stdio", "b is slow")


def test_stdio_with_no_input_says_so(run):
    run.start_script('hitl.ask("Which?", ["a", "b"], default="a")', env={"HITL_TRANSPORT": "stdio"})
    assert "standard input is closed" in failure("Which?")
