"""Resume, "same for the rest of this run", and confirming several decisions."""

import sys

import pytest
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl
from hitl_jupyter import _app

AB = ["a", "b"]


def test_a_run_that_crashed_at_question_four_goes_on_from_there(me, command, monkeypatch):
    def night(count=7):
        asks = [
            lambda: hitl.ask("One?", AB),
            lambda: hitl.ask("Two?", type=int, default=1, timeout=0),
            lambda: hitl.ask("Three?", AB, default="a", timeout=0),
            lambda: hitl.edit("Four?", {"lr": 0.1}),
            lambda: hitl.confirm("Five?", reversible=True),
            lambda: hitl.ask("One?", AB),
            lambda: hitl.ask("Seven?", AB),
        ]
        return [ask() for ask in asks[:count]]

    monkeypatch.setenv("HITL_RESUME", "last")  # with no earlier run, it simply asks
    first = in_background(night, 6)
    me.answers("b")
    until(lambda: me.sees().text == "Four?")
    me.answers("lr=0.5", "yes", "a")
    first.result(30)
    command("review", hitl.decisions()[1].id, "--overturn", "9")
    for _ in range(2):  # a resumed run can be resumed in turn
        _app.close()
        second = in_background(night)
        until(lambda: me.sees().text == "Five?")
        me.answers("no")
        if not _:
            assert me.sees().text == "Seven?"
            me.answers("b")
        assert second.result(30) == ["b", 9, "a", {"lr": 0.5}, False, "a", "b"]
    by = [each.decided_by for each in hitl.decisions()[6:13]]
    assert by == ["resume", "resume", "default", "resume", "human", "resume", "human"]


def test_a_resume_serves_only_the_same_question_and_nothing_final(me, command):
    final = [hitl.Option("rm", reversible=False), "keep"]
    asked = in_background(
        lambda: [hitl.ask("Loss 1?", AB, key="k"), hitl.ask("N?", type=int), hitl.ask("Rm?", final)]
    )
    me.answers("b", "50", "rm")
    asked.result(30)
    assert "Resuming" in command("resume", "last", surface="magic")
    assert hitl.ask("Loss 2?", AB, key="k", default="a", timeout=0) == "a"
    assert hitl.ask("N?", type=int, default=1, max=10, timeout=0) == 1
    assert hitl.ask("Rm?", final, default="keep", timeout=0) == "keep"
    assert hitl.ask("Loss 1?", AB, key="k", default="a", timeout=0) == "b"


def test_each_resume_names_the_other(command, monkeypatch):
    with pytest.raises(hitl.UsageError, match=r"ends a pause.*HITL_RESUME=last"):
        command("resume", "last")
    with pytest.raises(hitl.UsageError, match="%hitl resume last"):
        command("resume", surface="magic")
    with pytest.raises(hitl.UsageError, match=r"Resume: .*nowhere cannot be read"):
        command("resume", "nowhere", surface="magic")
    monkeypatch.setenv("HITL_RESUME", "last")
    monkeypatch.setenv("HITL_REPLAY", ".hitl")
    with pytest.raises(hitl.UsageError, match="both set"):
        hitl.ask("One?", AB)


def test_same_for_the_rest_of_this_run_is_logged_and_taken_back(phone, command):
    def spike(step, options=AB):
        return in_background(hitl.ask, f"Spike at {step}?", options, key="spike")

    first, card = spike(1), phone.wait_card("Spike at 1")
    assert "Same for" not in card.text
    phone.press(card, "b")
    assert first.result(30) == "b"
    second, card = spike(2), phone.wait_card("Spike at 2")
    phone.press(card, "Same for the rest of this run: b")
    assert [second.result(30), spike(3).result(30), spike(4).result(30)] == ["b"] * 3
    assert [each.decided_by for each in hitl.decisions()] == ["human", "human", "repeat", "repeat"]
    assert hitl.ask("Spike?", ["b", "c"], key="spike", default="c", timeout=0) == "c"
    phone.wait_card("Ask me again")
    assert "will ask this again" in phone.press(card, "Ask me again").toast
    fifth = spike(5)
    phone.press(phone.wait_card("Spike at 5"), "a")
    assert fifth.result(30) == "a"
    sixth = spike(6)
    phone.say("/same", quote=phone.wait_card("Spike at 6"))
    assert [sixth.result(30), spike(7).result(30)] == ["a", "a"]
    command("review", hitl.decisions()[-1].id, "--ask-again")
    assert hitl.ask("Spike at 8?", AB, key="spike", default="b", timeout=0) == "b"


@pytest.mark.parametrize(
    ("ask", "reply"),
    [
        (lambda n: hitl.confirm("Delete?"), "yes"),
        (lambda n: hitl.confirm(f"Archive {n}?", key="k", reversible=True), "yes"),
        (lambda n: hitl.ask("What?", [hitl.Option("rm", reversible=False), "keep"]), "rm"),
    ],
)
def test_it_is_not_offered_for_what_must_be_seen(me, ask, reply):
    asked = in_background(lambda: [ask(1), ask(2)])
    me.answers(reply)
    assert me.says("/same").message == "This question does not offer that."
    me.answers(reply)
    asked.result(30)


def test_several_decisions_or_all_are_confirmed_at_once(command):
    for number in range(4):
        hitl.ask(f"{number}?", AB, default="a", timeout=0)
    ids = [each.id for each in hitl.decisions()]

    def verdicts():
        return [each.review and each.review["verdict"] for each in hitl.decisions()]

    with pytest.raises(hitl.UsageError, match="has the id 'zzzzz-1'"):
        command("review", ids[0], "zzzzz-1", "--confirm")
    assert verdicts() == [None] * 4
    command("review", *ids[:2], "--confirm")
    assert verdicts() == ["confirmed", "confirmed", None, None]
    command("review", ids[2], "--overturn", "b")
    command("review", "--all", "--confirm")
    assert verdicts() == ["confirmed", "confirmed", "overturned", "confirmed"]


def test_last_is_this_scripts_own_run_and_survives_a_kill(run, project, command):
    (project / "train.py").write_text(
        "import hitl_jupyter as hitl\nprint([hitl.ask(f'{n}?', ['a', 'b']) for n in range(2)])"
    )
    first = run.start(sys.executable, "train.py", env={"HITL_RESUME": "last"})
    command("answer", open_question("0?").id, "b")
    open_question("1?")
    first.kill()
    first.wait()
    hitl.ask("0?", AB, default="a", timeout=0)  # a later run, of another script
    second = run.start(sys.executable, "train.py", env={"HITL_RESUME": "last"})
    command("answer", open_question("1?").id, "a")
    assert run.finish(second).stdout == "['b', 'a']\n"
