"""The object that the code gets, whatever kind it is."""

import argparse
import copy
import enum
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.waiting import open_question

import hitl_jupyter as hitl
from hitl_jupyter import _app, _cli
from hitl_jupyter._core.model import Reply


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


def reply(question, text):
    return _app.current().run.started_desk.hear(Reply(question.id, "cli", text=text)).result(30)


@pytest.mark.parametrize(
    "options",
    [
        ["yes", "no"],
        ["Y", "N"],
        ["是", "否"],
        ["proceed", "abort"],
        ["delete", "cancel"],
        ["wipe", "keep"],
        ["Wipe", "Don’t wipe"],
        ["✅ Yes", "❌ No"],
        ["accept", "decline"],
        ["要", "不要"],
        ["yes", "not now"],
        ["Yes, wipe it", "No, keep it"],
        ["yes", "no", "ask later"],
        np.array(["yes", "no"]),
    ],
)
def test_the_no_of_a_pair_is_false_and_is_still_its_text(options):
    yes, no = (hitl.ask("Wipe?", options, default=each, timeout=0) for each in options[:2])
    assert yes and not no and not pickle.loads(pickle.dumps(no))
    text = str(options[1])
    assert (no, f"{no}", repr(no), {text: 1}[no]) == (text, text, repr(text), 1)
    assert json.loads(json.dumps(no)) == yaml.safe_load(yaml.safe_dump(no)) == text


def test_other_options_keep_their_truth():
    for options in (
        ["n", "m"],
        ["stop", "pause"],
        ["keep", "drop"],
        ["normal", "fast"],
        ["stop", "continue", "rollback"],
    ):
        assert hitl.ask("Which?", options, default=options[0], timeout=0) is options[0]


def test_the_command_exits_with_1_on_the_no_of_a_pair(run):
    for answer, status in (("no", _cli.DENIED), ("yes", 0)):
        asker = run.start_hitl("ask", "Delete?", "yes", "no")
        run.hitl("answer", open_question().id, answer)
        result = run.finish(asker)
        assert (result.stdout, result.returncode) == (f"{answer}\n", status)


@pytest.mark.parametrize(
    ("arguments", "default", "typed", "value"),
    [
        ({"options": [True, False], "default": np.False_}, False, "true", True),
        ({"options": np.array([True, False]), "default": True}, True, "no", False),
        ({"default": np.False_, "private": np.True_}, False, "yes", True),
        ({"options": [Path("a"), Path("b")], "default": "./b/"}, Path("b"), "a", Path("a")),
        ({"options": ["a", "b"], "default": Path("b")}, "b", "./a", "a"),
        ({"default": Path("runs/a")}, Path("runs/a"), "runs/b", Path("runs/b")),
        ({"default": Size.SMALL}, Size.SMALL, "large", Size.LARGE),
        ({"options": Size, "default": "l"}, Size.LARGE, "s", Size.SMALL),
        ({"type": np.bool_, "default": np.True_}, True, "no", False),
        ({"type": np.float32, "default": 0.5}, 0.5, "2.5e–1", 0.25),
    ],
)
def test_numpy_paths_and_enums_serve_as_defaults_and_replies(arguments, default, typed, value):
    question = hitl.submit("Which?", **arguments)
    assert question.value == default
    assert reply(question, typed).kind == "accepted"
    assert question.result() == value


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    "error",
    [
        SystemExit(2),
        KeyboardInterrupt(),
        GeneratorExit(),
        Unprintable(),
        argparse.ArgumentTypeError(),
    ],
    ids=lambda error: type(error).__name__,
)
def test_whatever_a_type_raises_is_a_hint(error):
    def size(text):
        if text != "7":
            raise error
        return 7

    question = hitl.submit("Size?", type=size)
    assert type(error).__name__ in reply(question, "big").message
    reply(question, "7")
    assert question.result() == 7


def test_a_submitted_question_can_be_copied_and_saved():
    rate = hitl.submit("Rate?", [Path("a"), Path("b")], default=Path("a"))
    wipe, odd = hitl.submit("Wipe?"), hitl.submit("Which?", [sys, json], default=sys, timeout=0)
    variables = {"rate": rate, "wipe": wipe, "odd": odd}
    twin, early = copy.deepcopy(variables), pickle.loads(pickle.dumps(variables))
    assert not (early["rate"].done() or rate.decision.used_default)
    reply(rate, "b"), reply(wipe, "yes"), odd.result()
    assert twin["rate"].result() == copy.copy(rate).value == Path("b")
    saved = pickle.loads(pickle.dumps(variables))
    assert saved["rate"].value == saved["rate"].result() == Path("b")
    for question in (early["rate"], saved["wipe"], saved["odd"]):  # an approval covers one run
        with pytest.raises(hitl.Unanswered, match="saved copy"):
            question.result()
