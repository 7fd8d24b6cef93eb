import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.questions import state_of

from hitl_jupyter import Option
from hitl_jupyter._core import judge, replies
from hitl_jupyter._core.model import Reply

HINT = object()
RATES = {"options": [1e-4, 5e-5]}
SIZES = {"options": [2, 1, 1000]}
WORDS = {"options": ["Adam", "AdamW", Option("sgd", "Plain SGD"), Option("wipe", reversible=False)]}
CHINESE = {"options": ["继续训练", "不保存", "回滚"]}
CONFIRM = {"confirmation": True}
SEVERAL = {"options": ["red", "green", "light blue"], "multiple": True}


def read(arguments, text):
    try:
        return judge.read(state_of(**arguments), Reply("abcde-1", "cli", text=text))[0].value
    except judge.NotAnAnswer:
        return HINT


@pytest.mark.parametrize(
    ("arguments", "value", "texts"),
    [
        (
            RATES,
            5e-5,
            ["b", " B. ", "Ｂ", "(b)", "5e-5", "5E-05", "0.00005", "５ｅ－５。", "B. 5e-5"],
        ),
        (
            RATES,
            5e-5,
            ["Use 5e-5 (safer)", "**5e-5**", "用5e-5吧", "option B", "I think 5e-5 is best"],
        ),
        (
            RATES,
            HINT,
            ["2", "", " ", "yes", "not 5e-5", "don't use 5e-5", "1e-4 or 5e-5", "不要5e-5"],
        ),
        (RATES, HINT, ["5e-5?", "lower than 5e-5", "half of 1e-4", "5e-5 * 2", "-5e-5", "A. 5e-5"]),
        (RATES, HINT, ["1e-4 gave NaN", "lower 1e-4 a bit", "10x 1e-4", "1e-4的十分之一", "5e-5%"]),
        (RATES, 5e-5, ["Use 5e-5, it is safer", "go with 5e-5 because it is stable", "try 5e-5"]),
        (
            WORDS,
            HINT,
            ["sgd diverged last time", "why sgd", "what is sgd", "sgd崩了", "thanks, why sgd"],
        ),
        ({**WORDS, "other": True}, "sgd with nesterov", ["sgd with nesterov"]),
        ({**RATES, "other": True}, 0.5, ["0.5"]),
        ({**SEVERAL, "other": True}, ["red", "pink"], ["red, pink", "pink，1"]),
        (SIZES, 1, ["1", "b", "1.0", "1."]),
        (SIZES, 1000, ["1,000", "1e3"]),
        (SIZES, HINT, ["3", "1e999999999999999999999"]),
        (WORDS, "AdamW", ["2", "２", "adamw", "ADAMW.", "go with adamw", "#2", "选2"]),
        (WORDS, "sgd", ["sgd", "plain  sgd", "3. Plain SGD", "plain sgd seems fine"]),
        (WORDS, "wipe", ["4", "wipe", "use wipe"]),
        (
            WORDS,
            HINT,
            [
                "5",
                "0",
                "b",
                "use wipe (after a copy)",
                "ada",
                "adam or adamw",
                "wipe seems scary",
                "anything but adam",
            ],
        ),
        (CHINESE, "不保存", ["不保存", "不保存。", "选不保存"]),
        (CHINESE, "回滚", ["回滚吧", "我觉得回滚好"]),
        (CHINESE, HINT, ["别回滚", "不要回滚", "回滚吗"]),
        (CONFIRM, True, ["yes", "Y", "Approve", "OK!", "是", "好的。", "同意", "ｙｅｓ", "1"]),
        (CONFIRM, False, ["no", "N.", "deny", "不", "不同意", "否", "2"]),
        (
            CONFIRM,
            HINT,
            ["", "yes but later", "not ok", "yesterday", "ok?", "I would approve", "是吗"],
        ),
        (SEVERAL, ["red", "light blue"], ["1,3", "3 1", "red, light blue", "red and 3", "１、３"]),
        (SEVERAL, [], ["none", "无"]),
        (SEVERAL, ["red", "green", "light blue"], ["all"]),
        (SEVERAL, HINT, ["", ",", "red, pink", "not red"]),
        ({"options": ["b", "a"]}, "a", ["a", "2"]),
        ({"options": ["Adam", "adam"]}, "adam", ["adam"]),
        ({"options": [7, "a"]}, HINT, ["a"]),  # the menu shows 7 as A
        ({"options": ["a", "b"], "other": True}, "try c instead", ["try c instead"]),
        ({**RATES, "other": True, "type": float}, 2e-5, ["2e-5"]),
        ({"type": int}, 1000, ["1000", "１０００", "1,000", "1e3", "1000."]),
        ({"type": int}, HINT, ["1.5", "ten", "", "1,5"]),
        ({"type": float}, HINT, ["nan", "inf", "1e999"]),
        ({"type": bool}, False, ["no", "false"]),
    ],
)
def test_replies_in_words(arguments, value, texts):
    assert {text: read(arguments, text) for text in texts} == dict.fromkeys(texts, value)


def test_a_bare_reply_cannot_settle_what_must_be_answered():
    bare = Reply("abcde-1", "feishu", text="1", named=False)
    assert judge.read(state_of(["a"], default="a"), bare)[0].value == "a"
    risky = state_of([Option("wipe", reversible=False), "keep"], default="keep")
    for state in (
        risky,
        state_of(["a"]),
        state_of(confirmation=True, default=False, reversible=False),
    ):
        with pytest.raises(judge.NotAnAnswer, match="names it"):
            judge.read(state, bare)


@seed(1)
@settings(max_examples=300)
@given(st.lists(st.text() | st.floats() | st.integers(), min_size=1, max_size=30), st.text())
def test_no_text_crashes_and_no_mark_picks_another_option(options, text):
    question = state_of(options).question
    assert replies.match(question, text) in [None, *((i,) for i in range(len(options)))]
    for index, mark in enumerate(replies.menu(question)):
        assert replies.match(question, mark) in (None, (index,))
