"""Bounded numbers and forms."""

import argparse
import dataclasses
import enum
import functools
import json
import re
import sys
import typing
from pathlib import Path

import numpy as np
import pytest
from support.settings_to_edit import EDITED, Config
from support.waiting import in_background, open_question

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core import forms

WORDS = "optim.name=sgd optim.lr=3e-4 warmup=100 layers=[32, 16, 8] amp=no"
SECRET = "hf_" + "aB3dE5gH7j" * 4


class Mode(enum.Enum):
    FAST, EXACT = 1, 2


def edited(values, reply):
    with hitl.testing.answers({"Settings?": reply}):
        return hitl.edit("Settings?", values)


@pytest.mark.parametrize("channel", ["dialog", "terminal", "cli", "inbox", "telegram"])
def test_a_number_below_its_minimum_is_refused_with_the_range(me, channel):
    epochs = in_background(hitl.ask, "Epochs?", type=int, default=3, min=1, max=100)
    refusal = me.says("0", channel, literal=channel == "dialog")
    assert (refusal.kind, refusal.message) == (
        "invalid",
        "“0” is not a whole number from 1 to 100.",
    )
    me.answers("100")
    assert epochs.result(30) == 100


def test_the_range_holds_on_the_card_in_the_shell_and_in_a_review(phone, run, command):
    asking = run.start_hitl("ask", "Epochs?", "--type", "int", "--min", "1", "--max", "100")
    card, name = phone.wait_card("Epochs?"), open_question().id
    assert "from 1 to 100" in phone.press(card, "Send", form={"text": "0"}).toast
    with pytest.raises(hitl.UsageError, match="from 1 to 100"):
        command("answer", name, "101")
    phone.press(card, "Send", form={"text": "7"})
    assert run.finish(asking).stdout == "7\n"
    with pytest.raises(hitl.UsageError, match="from 1 to 100"):
        command("review", name, "--overturn", "-1")


def test_a_dataclass_is_edited_in_the_shell_a_wrong_value_first(command):
    given = Config()
    result, name = in_background(hitl.edit, "Settings?", given), open_question().id
    assert "warmup=None  (a whole number, or None)" in command("pending")
    with pytest.raises(
        hitl.UsageError, match=r"Nothing was changed\. warmup: “soon” is not a whole"
    ):
        command("answer", name, "amp=no", "warmup=soon")
    command("answer", name, *WORDS.split())
    assert (result.result(30), given) == (EDITED, Config())
    assert hitl.decisions()[0].value["optim.lr"] == 3e-4


def test_a_dataclass_is_edited_on_the_card_a_wrong_value_first(phone):
    result = in_background(hitl.edit, "Settings?", Config())
    card = phone.wait_card("loss=<built-in function abs> (cannot be edited)")
    form = {
        "field0": "sgd",
        "field1": "fast",
        "field2": "100",
        "field3": "32, 16, 8",
        "field4": "false",
    }
    assert "optim.lr: “fast” is not a number" in phone.press(card, "Submit", form=form).toast
    phone.wait_for(lambda: "32, 16, 8" in json.dumps(card.card))  # what was typed is kept
    phone.press(card, "Submit", form={"field1": "3e-4"})
    assert result.result(30) == EDITED


def test_a_field_with_none_or_no_value_draws_and_can_be_answered(phone):
    values = {
        "seed": None,
        "steps": hitl.Field(type=int, min=1),
        "tag": hitl.Field(choices=["a", "b"]),
    }
    result = in_background(hitl.edit, "Settings?", values)
    phone.press(phone.wait_card("Settings?"), "Submit", form={"field1": "5"})
    assert result.result(30) == {"seed": None, "steps": 5, "tag": None}


def test_each_field_keeps_its_type_and_the_untouched_their_values():
    noisy, model = 0.1 + 0.2, object()
    given = argparse.Namespace(
        out=Path("a"), mode=Mode.FAST, betas=(0.9, 0.99), wd=np.float32(0.5), lr=1.0, p=noisy,
        model=model, name="x", seed=None, tags=[], deep={"a": {1: 2}},
    )  # fmt: skip
    reply = (
        'out=b/c mode=exact betas=0.8,1 wd=1 lr=2 p=0.3 name="1 e" seed=7 tags=[a, 2] deep.a.1=3'
    )
    got = edited(given, reply)
    expected = {"out": Path("b/c"), "mode": Mode.EXACT, "betas": (0.8, 1.0), "wd": np.float32(1)}
    expected |= {"lr": 2.0, "p": noisy, "model": model, "name": "1 e", "seed": 7, "tags": ["a", 2]}
    assert repr(vars(got)) == repr(expected | {"deep": {"a": {1: 3}}})
    assert given.deep == {"a": {1: 2}}
    assert edited(Config(), {"optim": {"lr": 0.5}, "warmup": None}).optim.lr == 0.5


@pytest.mark.parametrize(
    ("given", "typed", "expected"),
    [
        (None, "1E-4", 1e-4),
        (None, "1_000", 1000),
        (None, "1.2.3", "1.2.3"),
        (hitl.Field(8, choices=np.array([8, 16])), "16", 16),
        (hitl.Field(1e-5, choices=[0.1**5, 0.1]), "0.1", 0.1),
        (hitl.Field(np.float32(0.1), max=0.1), "0.05", np.float32(0.05)),
    ],
)
def test_a_value_is_read_as_it_was_meant(given, typed, expected):
    flags = re.I | re.M
    got = edited({"x": given, "flags": flags}, f"x={typed}")
    assert repr(got) == repr({"x": expected, "flags": flags})


def test_a_value_that_the_callers_type_cannot_hold_is_refused(me):
    values = {"out": Path("runs"), "n": np.uint8(3), "eps": np.float32(1e-8)}
    result = in_background(hitl.edit, "Settings?", values)
    for reply in ("out=", "n=300", "eps=1e-60"):
        assert "does not fit a" in me.says(reply).message
    me.answers("n=200")
    assert result.result(30) == values | {"n": 200}


def test_a_box_keeps_the_spaces_and_quotes_at_the_ends_of_its_text(me):
    result = in_background(hitl.edit, "Settings?", {"prompt": "Ask: ", "said": '"Ask"'})
    boxes = {f.name: forms.text_of(f.value).replace("Ask", "Q") for f in me.sees().fields}
    me.answers(json.dumps(boxes))
    assert result.result(30) == {"prompt": "Q: ", "said": '"Q"'}


def test_the_copy_holds_none_of_the_old_values():
    class Attributes(dict):
        def __init__(self, **values):
            super().__init__(values)
            self.__dict__ = self

    @dataclasses.dataclass(frozen=True)
    class Plan:
        batch: int
        splits: list[typing.Literal["train", "test"]]

        @functools.cached_property
        def steps(self):
            return 800 // self.batch

    plan = Plan(8, ["train"])
    assert (plan.steps, edited(plan, "batch=16").steps) == (100, 50)
    assert edited(Attributes(lr=1), "lr=2").lr == 2
    with pytest.raises(hitl.UsageError, match="one of train, test"):
        edited(plan, "splits=tset")


def test_a_form_with_a_set_replays_in_another_process(run):
    code = "import hitl_jupyter as h; h.edit('?', {'r': 8, 'on': set('qkvo')}, timeout=0)"
    for env in {"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "HITL_REPLAY": ".hitl"}:
        assert run.finish(run.start(sys.executable, "-c", code, env=env)).returncode == 0


@pytest.mark.parametrize(
    ("reply", "hint"),
    [
        ("lr=1", "lr: “1” is not a number from 1e-06 to 0.01"),
        ("lr=nan", "is not a number"),
        ("opt=lion", "one of adamw, sgd"),
        ("lrr=1e-3", "no field “lrr”. The nearest: lr"),
        ("lr=1e-3 lr=1e-4", "given twice"),
        ("f=print", "f cannot be edited"),
        ("name=a b", "quotes around a value"),
        ("name=a,lr=1e-3", "quotes around a value"),
        ("note=none", 'write None for no value, or "none" in quotes'),
        ("n=2.5", "a whole number"),
        ("n=__import__('os')", "a whole number"),
        ("default, but lr=1e-3", "name=value"),
    ],
)
def test_a_reply_that_is_wrong_or_could_mean_two_things_is_refused(reply, hint):
    values = {
        "lr": hitl.Field(1e-4, min=1e-6, max=1e-2),
        "n": 1,
        "name": "x",
        "note": None,
        "f": abs,
    }
    with pytest.raises(hitl.UsageError, match=hint):
        edited(values | {"opt": hitl.Field("adamw", choices=["adamw", "sgd"])}, reply)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda: hitl.ask("?", default=0, min=1),
            "default does not fit: 0 is not a whole number from 1",
        ),
        (lambda: hitl.ask("?", type=int, min=2, max=1), "min of 2 above its max of 1"),
        (lambda: hitl.ask("?", [1, 2], min=1), "for a typed number"),
        (
            lambda: hitl.edit("?", {"lr": hitl.Field(1.0, max=0.1)}),
            "'lr' has a value that does not fit",
        ),
        (lambda: hitl.edit("?", {"a": hitl.Field("x", choices=["y"])}), "not one of y"),
        (lambda: hitl.edit("?", {"a": hitl.Field("x", min=1)}), "takes no min or max"),
        (lambda: hitl.edit("?", {"a.b": 1, "a": {"b": 2}}), "Two fields have the name 'a.b'"),
        (lambda: hitl.edit("?", dict.fromkeys(range(501), 1)), "over 500 fields"),
        (lambda: hitl.edit("?", [1]), "takes a dict"),
        (lambda: hitl.edit("?", {}), "No field can be edited"),
        (lambda: hitl.Field(1, mx=2), "Did you mean 'max'"),
    ],
)
def test_bad_input_is_refused_before_anyone_is_asked(call, cause):
    with pytest.raises(hitl.UsageError, match=cause):
        call()
    assert not hitl.decisions()


def test_silence_a_correction_and_a_replay(command, monkeypatch, project):
    assert hitl.edit("Settings?", Config(), timeout=0) == Config()
    [first] = hitl.decisions()
    assert first.status == "provisional"
    command("review", first.id, "--overturn", WORDS)
    assert [each.corrected for each in hitl.corrections()] == [EDITED]
    _app.close()
    assert hitl.edit("Settings?", Config(warmup=5), timeout=0) == Config(warmup=5)  # another form
    _app.close()
    assert hitl.edit("Settings?", Config(), timeout=0) == EDITED
    monkeypatch.setenv("HITL_REPLAY", str(project / ".hitl" / hitl.decisions()[-1].run))
    _app.close()
    with pytest.raises(hitl.UsageError, match="form's values under 'Settings\\?' have changed"):
        hitl.edit("Settings?", Config(amp=False))
    assert hitl.edit("Settings?", Config()) == EDITED


def test_secrets_and_private_fields_stay_out_of_the_card_and_the_journal(phone, project):
    result = in_background(
        hitl.edit, "Open?", {"api_key": "hunter2hunter2", "url": SECRET, "note": ""}
    )
    phone.press(phone.wait_card("Open?"), "Submit", form={"field2": SECRET})
    assert result.result(30) == {"api_key": "hunter2hunter2", "url": SECRET, "note": SECRET}
    result = in_background(hitl.edit, "Closed?", {"patient": "Zed"}, private=True)
    phone.say("patient=Yan", quote=phone.wait_card("Closed?"))
    assert result.result(30) == {"patient": "Yan"}
    _app.close()
    seen = json.dumps([card.versions for card in phone.cards()])
    seen += "".join(path.read_text() for path in project.rglob("*.jsonl"))
    assert not [word for word in ("hunter2", SECRET, "Zed", "Yan", "patient") if word in seen]


def test_in_chinese(me, monkeypatch):
    monkeypatch.setenv("HITL_LANGUAGE", "zh")
    values = {"学习率": hitl.Field(0.1, min=0, max=1), "amp": True, "名称": "甲"}
    result = in_background(hitl.edit, "设置？", values)
    assert me.says("学习率=2").message == "未作任何修改。学习率：“2”不是0 到 1 之间的数字。"
    me.answers("学习率＝０.５， amp=否 名称=“乙 丙”")
    assert result.result(30) == {"学习率": 0.5, "amp": False, "名称": "乙 丙"}


@pytest.mark.parametrize(
    "typed", ["1,024", "[1,000]", "512,2,048", "[64, 1,536]", "1，024", "[1,000.5, 2]"]
)
def test_a_comma_that_may_group_thousands_does_not_split_a_number(me, typed):
    result = in_background(hitl.edit, "Settings?", {"sizes": [8.0]})
    refusal = me.says(f"sizes={typed}")
    assert refusal.kind == "invalid" and "two ways" in refusal.message
    me.answers("sizes=1024")
    assert result.result(30) == {"sizes": [1024]}


@pytest.mark.parametrize(
    ("given", "typed", "meant"),
    [
        ([8], "128,256", [128, 256]),
        ([8], "[1, 0, 100]", [1, 0, 100]),
        ([8], "1,0,1024", [1, 0, 1024]),
        ([8.0], "0.5,0.001,100", [0.5, 0.001, 100]),
        (["a"], "1,002", ["1", "002"]),
        ([], '["1,024", 2]', ["1,024", 2]),
    ],
)
def test_other_commas_part_a_lists_items(given, typed, meant):
    assert edited({"sizes": given}, f"sizes={typed}") == {"sizes": meant}
