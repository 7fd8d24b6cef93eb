"""Questions that do not block, and corrections that reach running code."""

import asyncio
import gc
import weakref

import pytest
from support.deadlines import expire
from support.waiting import in_background, until

import hitl_jupyter as hitl


def test_the_value_is_the_default_then_the_answer_then_the_correction(run):
    options = [hitl.Option(object(), name) for name in ("slow", "fast", "faster")]
    slow, fast, faster = (option.value for option in options)
    question = hitl.submit("Pace?", options, default=slow)
    assert (question.done(), question.value) == (False, slow)
    run.hitl("answer", question.id, "fast")
    assert (question.result(), question.done(), question.value) == (fast, True, fast)
    assert hitl.corrections() == []
    run.hitl("review", question.id, "--overturn", "faster", "--note", "no time")
    (correction,) = until(hitl.corrections)
    assert (correction.corrected, correction.review["note"]) == (faster, "no time")
    assert (question.value, question.result(), hitl.corrections()) == (faster, fast, [])


def test_a_correction_that_is_taken_back_reaches_the_code_too(run):
    question = hitl.submit("Rate?", [1, 2], default=1, timeout=0)
    question.result()
    for verdict, value in ((("--overturn", "2"), 2), (("--confirm",), 1)):
        run.hitl("review", question.id, *verdict)
        assert [each.corrected for each in until(hitl.corrections)] == [value]


def test_a_default_that_the_run_used_until_it_ended_is_reviewed(run):
    run.script("""
        used, unread = (hitl.submit(f"{n}?", ["a", "b"], default="a") for n in "PQ")
        used.value
    """)
    used, unread = hitl.decisions()
    assert [(d.status, d.used_default) for d in (used, unread)] == [
        ("cancelled", True),
        ("cancelled", False),
    ]
    shown = run.hitl("review").stdout
    assert "1 decision awaits" in shown and "the run used the default, “a”" in shown
    assert "Confirmed afterwards: a" in run.hitl("review", used.id, "--confirm").stdout
    assert run.hitl("review", unread.id, "--confirm").returncode == 2


def test_stop_is_no_value_for_hitl_answer(run):
    question = hitl.submit("Name?", type=str)
    run.hitl("answer", question.id, "/stop")
    with pytest.raises(hitl.Cancelled):
        question.result()


def test_several_are_open_at_once_each_with_its_card(phone):
    questions = [hitl.submit(f"Trial {n}?", ["keep", "drop"], default="keep") for n in range(3)]
    for number, label in [(2, "drop"), (0, "keep")]:
        phone.press(phone.wait_card(f"Trial {number}?"), label)
    assert (questions[2].result(), questions[0].result()) == ("drop", "keep")
    card = phone.wait_card("Trial 1?")
    assert [question.cancel() for question in questions] == [False, True, False]
    phone.wait_for(lambda: not card.buttons)
    assert questions[1].value == "keep"
    with pytest.raises(hitl.Cancelled):
        questions[1].result()


def test_what_must_be_answered_has_no_value_until_it_is(run):
    question = hitl.submit("Wipe?", ["wipe", "keep"], default="wipe", reversible=False)
    with pytest.raises(hitl.Unanswered, match="must be answered"):
        _ = question.value
    run.hitl("answer", question.id, "keep")
    assert question.result() == "keep"
    run.hitl("review", question.id, "--overturn", "wipe")
    until(lambda: question.decision.review)
    assert (question.value, hitl.corrections()) == ("keep", [])


def test_await_leaves_the_loop_free_and_a_timeout_leaves_the_question_open(run):
    async def main():
        question = hitl.submit("Which?", ["a", "b"])
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(question, 0.01)
        asyncio.get_running_loop().call_soon(run.hitl, "answer", question.id, "b")
        return await question

    assert in_background(asyncio.run, main()).result(60) == "b"


def test_a_late_press_is_a_review_and_reaches_the_code(phone):
    options = ["a", "b", hitl.Option("wipe", reversible=False)]
    question = hitl.submit("Which?", options, default="a")
    card = phone.wait_card("Which?")
    expire("Which?")
    assert question.result() == "a"
    phone.wait_for(lambda: card.buttons == ["Keep a", "Use b"])
    assert "nothing ran" in phone.press(card, "wipe", version=0).toast
    phone.press(card, "Use b")
    (correction,) = until(hitl.corrections)
    assert (correction.value, correction.corrected, question.value) == ("a", "b", "b")
    phone.wait_for(lambda: "Overturned" in card.text)
    (logged,) = hitl.decisions()
    assert (logged.status, logged.value, logged.review["by"]) == ("provisional", "a", phone.user)


def test_a_correction_finds_a_decision_that_the_process_has_let_go(run):
    for number in range(210):
        hitl.ask("Which?", [1, 2], default=1, timeout=0, key=str(number))
    gc.collect()
    run.hitl("review", hitl.decisions()[0].id, "--overturn", "2")
    assert [(each.key, each.corrected) for each in until(hitl.corrections)] == [("0", 2)]


def test_an_exception_as_context_does_not_keep_its_frames_alive(project):
    class Tensor:
        pass

    alive = weakref.WeakSet()

    def forward():
        tensor = Tensor()
        alive.add(tensor)
        raise MemoryError("CUDA out of memory")

    gc.disable()  # a GPU's memory cannot wait for a collection
    try:
        for ask in (hitl.submit, hitl.ask):
            try:
                forward()
            except MemoryError as error:
                kept = ask("Halve the batch?", [1], default=1, timeout=0.1, context=[{"e": error}])
            assert (len(alive), kept is not None) == (0, True)
    finally:
        gc.enable()
    assert "in forward" in next(project.glob(".hitl/*/context/*.json")).read_text()
