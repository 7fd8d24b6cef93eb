"""The public calls, in a process with no terminal."""

import enum
import pickle
import threading

import numpy
import pytest
from support.waiting import in_background, open_question

import hitl_jupyter as hitl


class Colour(enum.Enum):
    RED = 1


def test_ask_returns_the_option_itself(run):
    options = [numpy.zeros(3), object(), object(), Colour.RED, None, hitl.Option([1], "a list")]
    asked = in_background(hitl.ask, "Which?", options)
    question = open_question()
    assert question.options == [
        "[0. 0. 0.]",
        "<object object>",
        "<object object>",
        "RED",
        None,
        [1],
    ]
    assert run.hitl("answer", question.id, "C").returncode == 0
    assert asked.result(30) is options[2]
    assert hitl.ask("Which?", options, default=options[0], timeout=0) is options[0]
    assert hitl.ask("Which?", options, default=None, timeout=0) is None
    assert hitl.ask("Which?", options, default=options[5], timeout=0) is options[5].value
    assert hitl.ask("Which?", {"small": 1, "large": 9}, default=9, timeout=0) == 9
    assert hitl.ask("Which?", [1, True], default=True, timeout=0) is True


def test_a_type_of_the_callers_reads_an_answer_from_another_process(run):
    def even(text):
        if int(text) % 2:
            raise ValueError("it is odd")
        return range(int(text))

    asked = in_background(hitl.ask, "How many?", type=even)
    refused = run.hitl("answer", open_question().id, "3")
    assert (refused.returncode, refused.stderr) == (2, "hitl: “3” is not a valid even: it is odd\n")
    assert run.hitl("answer", open_question().id, "4").returncode == 0
    assert asked.result(30) == range(4)


def test_what_silence_gives_a_confirmation_and_a_guard():
    assert hitl.confirm("A?", default=False, timeout=0) is False
    assert hitl.confirm("B?", default=True, reversible=True, timeout=0) is True
    with hitl.guard("C?", reversible=True, timeout=0):
        pass
    for key, arguments in [("d", {}), ("e", {"default": True}), ("f", {"reversible": True})]:
        with pytest.raises(hitl.Unanswered):
            hitl.confirm("Go?", key=key, timeout=0, fallback="proceed", **arguments)
    with pytest.raises(hitl.Unanswered, match="cannot be undone"):
        hitl.guard("Without `with`?", timeout=0)
    assert [(d.status, d.value, d.decided_by) for d in hitl.decisions()] == [
        *[("provisional", value, "default") for value in (False, True, True)],
        *[("blocked", None, None)] * 4,
    ]


def test_one_approval_covers_one_use_of_a_guard():
    with hitl.testing.answers({"Go?": iter([True, False])}):
        guard = hitl.guard("Go?")
        with guard:
            pass
        with pytest.raises(hitl.Denied), guard:
            pytest.fail("ran twice on one approval")


def test_too_many_provisional_choices_in_a_row_need_a_person(run):
    saved = []

    def ask(number, **more):
        arguments = {"timeout": 0, "max_provisional": 2, "on_block": lambda: saved.append(number)}
        return hitl.ask("Skip?", ["y"], default="y", key=f"batch/{number}", **arguments | more)

    ask(1), ask(2), ask(3, severity="low")
    answered = in_background(ask, 4, timeout="never")
    run.hitl("answer", open_question().id, "y")
    assert answered.result(30) == ask(5) == ask(6) == "y"
    with pytest.raises(hitl.Unanswered, match="too many choices in a row"):
        ask(7)
    with pytest.raises(hitl.Unanswered, match="'batch' is already blocked"):
        ask(8, timeout="never")
    assert saved == [7]
    assert hitl.ask("Another prefix?", [1], default=1, timeout=0) == 1


def test_a_failing_on_block_does_not_hide_the_block():
    with pytest.raises(hitl.Unanswered, match="on_block failed: ZeroDivisionError"):
        hitl.confirm("Go?", timeout=0, on_block=lambda: 1 / 0)


def test_many_threads_each_get_their_own_answer():
    start = threading.Barrier(8)

    def ask(number):
        start.wait()
        return hitl.ask(f"Q{number}?", range(8), default=number, timeout=0.05)

    assert [f.result(30) for f in [in_background(ask, n) for n in range(8)]] == list(range(8))
    assert len({decision.id for decision in hitl.decisions()}) == 8


def test_scripted_answers(phone):
    script = {"lr": 1e-4, "Go?": False, "epochs": iter([3, "4"]), "trials": ["b"]}
    with hitl.testing.answers(script):
        assert hitl.ask("Rate?", [1e-4, 5e-5], key="lr") == 1e-4
        assert hitl.confirm("Go?") is False
        assert [hitl.ask("N?", type=int, default=9, key="epochs") for _ in range(3)] == [3, 4, 9]
        assert hitl.ask("Which?", ["a", "b"], multiple=True, key="trials") == ["b"]
        with pytest.raises(hitl.UsageError, match="does not fit 'lr'"):
            hitl.ask("Rate?", [0.1, 0.2], key="lr")
        with pytest.raises(hitl.Unanswered, match="Did you mean 'epochs'"):
            hitl.ask("N?", type=int, key="epoch")
        with hitl.testing.answers({}, strict=True), pytest.raises(hitl.UsageError):
            hitl.ask("Other?", [1], default=1)
    assert [d.decided_by for d in hitl.decisions()] == ["script"] * 7
    assert phone.calls == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": ["adam", "sgd"], "default": "adan"}, "not one of the options.*mean 'adam'"),
        ({"options": "abc"}, "must be a list"),
        ({"options": []}, "is empty"),
        ({"severity": "critcal"}, "Did you mean 'critical'"),
        ({"fallback": "blok"}, "Did you mean 'block'"),
        ({"timout": 5}, "Did you mean 'timeout'"),
        ({"timeout": "5 mintes"}, "not a duration"),
        ({"reversible": "no"}, "must be True or False"),
        ({"type": "float"}, "must be callable"),
        ({"multiple": True}, "needs options"),
        ({"max_provisional": -1}, "whole number"),
        ({"question": " "}, "must be some text"),
    ],
)
def test_a_bad_argument_names_its_cause_before_anyone_is_asked(arguments, message, project):
    with pytest.raises(hitl.UsageError, match=message):
        hitl.ask(**{"question": "Go?"} | arguments)
    assert list(project.iterdir()) == []


def test_errors_pickle_and_the_public_names_are_only_those_listed():
    for kind in (hitl.Denied, hitl.Unanswered, hitl.Cancelled, hitl.UsageError):
        copy = pickle.loads(pickle.dumps(kind("why")))
        assert (type(copy), str(copy)) == (kind, "why")
        assert isinstance(copy, hitl.HitlError)
    public = {name for name in dir(hitl) if getattr(hitl, name) and not name.startswith("_")}
    public -= {"integrations"}  # it is there once something has imported it
    assert public == {*hitl.__all__, "load_ipython_extension", "unload_ipython_extension"}


def test_importing_and_asking_load_nothing_heavy(run):
    result = run.script("""
        import sys
        hitl.ask("Go?", [1], default=1, timeout=0)
        print({"IPython", "anywidget", "httpx", "websockets", "yaml"} & set(sys.modules))
    """)
    assert result.stdout == "set()\n"


def test_defaults_as_people_write_them():
    def silence(*options, **arguments):
        return hitl.ask("Which?", *options, timeout=0, severity="low", **arguments)

    assert silence(numpy.linspace(0, 0.4, 5), default=0.3) == numpy.linspace(0, 0.4, 5)[3]
    assert repr(silence(default=numpy.float64(0.1))) == "0.1"
    assert repr(silence(type=int, default="10")) == "10"
    assert numpy.isnan(silence([1.0, float("nan")], default=numpy.nan))
    assert silence(["a"], default=hitl.Option("b"), other=True) == "b"
    assert hitl.confirm("Go?", default=numpy.False_, timeout=0) is False


def test_slips_that_would_otherwise_pass_or_puzzle():
    with pytest.raises(hitl.UsageError, match="neither true nor false"):
        bool(hitl.submit("Delete?"))
    with pytest.raises(hitl.UsageError, match="Did you mean 'reversible'"):
        hitl.Option("a", reversable=False)
    with pytest.raises(hitl.UsageError, match="Choose from question, default, risk,"):
        hitl.confirm("Go?", level="high")
    with pytest.raises(hitl.UsageError, match="then keywords"):
        hitl.ask("Which?", [1, 2], 1)
    with pytest.raises(hitl.UsageError, match="default must be True or False"):
        hitl.confirm("Go?", default=enum.Enum("Mode", "DRY REAL").DRY, reversible=True)


def test_the_phone_offers_a_backup_too(phone, project):
    (project / "data").write_text("precious")
    asked = in_background(hitl.confirm, "Overwrite?", backup=project / "data")
    card = phone.wait_card("Overwrite?")
    phone.press(card, "Back up, then run")
    assert asked.result(30) is True
    phone.wait_for(lambda: not card.buttons and "Back up, then run" in card.text)
