"""An earlier answer serves only the question that it was given to."""

import sys

import pytest

import hitl_jupyter as hitl
from hitl_jupyter import Option, _app

PETS = ["cat", "dog"]


def ask(text, options=PETS, default="cat", key="label"):
    return hitl.ask(text, options, default=default, timeout=0, key=key)


@pytest.fixture
def replay(monkeypatch):
    def start():
        _app.close()
        monkeypatch.setenv("HITL_REPLAY", ".hitl")

    return start


def test_a_replay_in_another_order_gives_each_its_own_answer(replay):
    ask("Label cat1?"), ask("Label dog1?", default="dog")
    replay()
    assert [ask("Label dog1?"), ask("Label cat1?", default="dog")] == ["dog", "cat"]


def test_a_replay_with_no_sure_match_shows_both_wordings(replay):
    ask("Label cat1?"), ask("Label dog1?", default="dog"), ask("Loss 0.31. Which?", key="once")
    for name in ("scratch", "cache"):
        ask("Which?", [Option("cat", f"clear {name}"), "dog"], key="menu")
    replay()
    ask("Label cat1?")
    with pytest.raises(hitl.UsageError, match=r"'Label dog1\?'.*'Label dog2\?'"):
        ask("Label dog2?")
    with pytest.raises(hitl.UsageError, match=r"clear scratch.*clear results"):
        ask("Which?", [Option("cat", "clear results"), "dog"], key="menu")
    with pytest.raises(hitl.UsageError, match=r"Loss 0\.31.*Label dog1"):
        ask("Label dog1?", key="once")  # they are another question's words
    assert ask("Loss 0.29. Which?", default="dog", key="once") == "cat"


def test_a_correction_serves_only_its_question_script_and_user(run, project):
    code = """import sys, hitl_jupyter as hitl
for model, options in [("resnet", [1, 2]), ("vit", [1, 2]), ("resnet", [1, 2, 3])]:
    print(hitl.ask(f"Rate for {model}?", options, default=1, timeout=0, key="lr"), end="")
"""
    (project / "other").mkdir()
    for name in ("train.py", "other/train.py"):
        (project / name).write_text(code)

    def night(script="train.py", user="ann"):
        return run.finish(run.start(sys.executable, script, env={"LOGNAME": user})).stdout

    assert night() == "111"
    first = hitl.decisions()[0].id
    assert "Later runs will take it" in run.hitl("review", first, "--overturn", "2").stdout
    assert [night("other/train.py"), night(user="bob"), night()] == ["111", "111", "211"]
    overturned, taker = hitl.decisions()[0], hitl.decisions()[-3]
    assert (overturned.taken_by, taker.correction_of) == ([taker.id], first)
    assert f"your correction of {first} was used" in run.hitl("review", taker.id).stdout


def test_the_commands_correction_stays_with_the_shell_script_that_ran_it(run, project):
    line = (
        f"timeout 60 {sys.executable} -m hitl_jupyter ask Rate? a b --default a --timeout 0; true"
    )
    for name in ("one.sh", "two.sh"):
        (project / name).write_text(line)

    def night(name):
        return run.finish(run.start("bash", "-eo", "pipefail", name)).stdout.strip()

    night("one.sh")
    run.hitl("review", hitl.decisions()[0].id, "--overturn", "b")
    assert [night("two.sh"), night("one.sh"), hitl.decisions()[0].source] == ["a", "b", "one.sh"]
