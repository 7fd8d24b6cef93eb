"""Replies that say more than an option's name. The examples are model-labelled."""

import enum
import shlex
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.questions import state_of

from hitl_jupyter import Option
from hitl_jupyter._core import judge, lifecycle, present, replies
from hitl_jupyter._core.model import Reply

HINT = object()
RATES = {"options": [3e-4, 2e-5], "default": 3e-4}
SPIKE = {"options": ["carry on", "rollback", "stop and inspect"], "default": "rollback"}
MEMORY = {"options": ["halve the batch", "enable activation offloading", "give up"]}
OPTIMISERS = {"options": ["adam", "sgd", "lion"]}
TRIALS = {"options": [f"trial {n}" for n in range(5)]}
FILES = {"options": [f"epoch_{n}.pt" for n in range(2, 11, 2)], "multiple": True}
CONFIRM = {"confirmation": True}
EPOCHS = {"type": int, "text": "How many epochs?"}


class Schedule(enum.Enum):
    WARM_RESTARTS = "sgdr"
    FLAT = "constant"


def heard(arguments, text, **more):
    reply = Reply("abcde-1", **{"channel": "feishu", "text": text} | more)
    try:
        answer, reply = judge.read(state_of(**arguments), reply)
    except judge.NotAnAnswer:
        return HINT, None
    return answer.value, reply.reasoning


def read(arguments, text, **more):
    return heard(arguments, text, **more)[0]


CHOOSING = [
    (RATES, 2e-5, "lr=2e-5 | LR = 2e-5 | lr: 2e-5 | set lr to 2e-5 | 2e–5 | b | B吧 | option 2"),
    (RATES, 2e-5, "the second one | second | 2nd | the latter | the last one | 第二个 | 选第2个"),
    (RATES, 2e-5, "let’s go with 2e-5 | ok, use 2e-5 | no, use 2e-5 | 2e-5 please | 就用2e-5吧"),
    (RATES, 3e-4, "take the recommended | the default | as suggested | 按推荐的来 | 用默认的"),
    (SPIKE, "rollback", "roll back | Roll-back! | 2. rollback | 2 · rollback | just roll back"),
    (SPIKE, "stop and inspect", "stop | the third option | #3"),
    (MEMORY, "enable activation offloading", "activation offloading | try activation offloading"),
    (MEMORY, "halve the batch", "halve | halve the batch please"),
    (TRIALS, "trial 3", "3 | trial 3 | trial3 | D | use 3"),
    (FILES, ["epoch_2.pt", "epoch_4.pt"], "2, 4 | 2,4 | 2 and 4 | a b | epoch_2, epoch_4"),
    ({"options": ["plan B", "plan A"]}, "plan A", "a | 2 | plan a"),
    ({"options": ["resnet18", "resnet50"]}, "resnet50", "2 | 50 | ResNet-50"),
    ({"options": ["don’t save", "save"]}, "don’t save", "don't save | DON‘T SAVE"),
    ({"options": ["fp16 - fast", "fp32"]}, "fp16 - fast", "fp16 – fast | “fp16 — fast”"),
    ({"options": ["Yes, wipe it", "No, keep it"]}, "No, keep it", "no | n | nope"),
    ({"options": list(np.logspace(-5, -3, 5))}, np.logspace(-5, -3, 5)[0], "1e-5 | 0.00001"),
    ({"options": list(np.logspace(-5, -3, 5))}, np.logspace(-5, -3, 5)[1], "3.16e-5"),
    ({"options": [Path("runs/a/best.pt"), Path("runs/b")]}, "runs/b", "./runs/b/ | runs\\b | b"),
    ({"type": Schedule}, "WARM_RESTARTS", "warm restarts | sgdr | 1"),
    ({"type": np.bool_}, False, "no | False"),
    ({"type": np.int64}, 1000, "1e3 | 1,000"),
    (EPOCHS, 30, "30 epochs | epochs=30 | make it 30 | 改成30"),
    (CONFIRM, True, "yes please | Yes, go ahead. | 好的，谢谢"),
    ({"options": ["auto", "off"], "other": True, "type": int}, 2, "2"),
]
EXPLAINED = [
    (RATES, 2e-5, "Use 2e-5 (gentler, and I can wait)", "gentler, and I can wait"),
    (RATES, 2e-5, "2e-5 because 3e-4 diverged", "because 3e-4 diverged"),
    (RATES, 2e-5, "2e-5, 3e-4 was too high", "3e-4 was too high"),
    (RATES, 2e-5, "2e-5, not 3e-4", "not 3e-4"),
    (RATES, 2e-5, "2e-5 since it is more stable", "since it is more stable"),
    (RATES, 2e-5, "3e-4 blew up, use 2e-5", "3e-4 blew up"),
    (RATES, 2e-5, "B吧，保险一点", "保险一点"),
    (RATES, 2e-5, "用2e-5，昨天太大了", "昨天太大了"),
    (RATES, 2e-5, "2e-5 因为3e-4发散了", "因为3e-4发散了"),
    (SPIKE, "rollback", "2 - we lose less that way", "we lose less that way"),
    (SPIKE, "rollback", "rollback—it diverged", "it diverged"),
    (SPIKE, "rollback", "Rollback. The loss is NaN.", "The loss is NaN."),
    (SPIKE, "rollback", "rollback\nthe loss exploded", "the loss exploded"),
    (SPIKE, "rollback", "the loss spiked, so rollback", "the loss spiked"),
    (SPIKE, "carry on", "carry on, it’s not a large jump", "it’s not a large jump"),
    (SPIKE, "stop and inspect", "stop and inspect (a 30% fall is odd)", "a 30% fall is odd"),
    (OPTIMISERS, "sgd", "sgd instead of adam", "instead of adam"),
    (OPTIMISERS, "adam", "adam, it worked before", "it worked before"),
    (FILES, ["epoch_2.pt", "epoch_4.pt"], "2, 4, they are the best", "they are the best"),
    (FILES, [], "none, they all look fine", "they all look fine"),
    (CONFIRM, False, "no, the split leaks", "the split leaks"),
    (CONFIRM, False, "no, not until the copy is done", "not until the copy is done"),
    (SPIKE, "carry on", "carry on, no big deal", "no big deal"),
    (RATES, 2e-5, "2e-5 for stability", "for stability"),
    (CONFIRM, False, "不行，还没备份", "还没备份"),
    (EPOCHS, 30, "30 because it is still falling", "because it is still falling"),
    (EPOCHS, 30, "30, 50 was too many", "50 was too many"),
    ({**RATES, "other": True}, 1e-6, "1e-6, both are too high", "both are too high"),
    ({"type": str}, "30 because it is late", "30 because it is late", None),
]
DOUBTFUL = [
    (RATES, "not 2e-5 | 2e-5 is too low | 2e-5? | half of 3e-4 | 2e-5, too low | 2e-5 (x2) | 2"),
    (RATES, "2e-5, 3e-4 | 2e-5, or 3e-4 | 2e-5, 3e-4 is better | 2e-5, actually no | 2e-5…"),
    (RATES, "2e-5, it diverged | 2e-5 (failed last time) | 2e-5, halved | 2e-5, divided by 2"),
    (RATES, "2e-5, we tried that | 2e-5，太小了 | 2e-5，算了还是3e-4 | 2e-5，如果不行再改"),
    (RATES, "loss=2e-5 | not the recommended | the recommended is too high | not the second one"),
    (RATES, "2e-5, with warmup | 2e-5, 1e-5 is also fine | 2e-5, the first one is better"),
    ({**RATES, "text": "Learning rate?"}, "wd=2e-5 | worst: 2e-5 | lr!=2e-5"),
    (SPIKE, "don't rollback | no rollback | rollback if it spikes again | rollback, tomorrow"),
    (SPIKE, "carry on, no wait, rollback | rollback, after the eval finishes | rollback, no"),
    (SPIKE, "rollback, but ask me first | rollback, just kidding | rollback: bad idea"),
    (
        SPIKE,
        "if it spikes, use rollback | rollback, then stop and inspect | rollback, I don't know",
    ),
    (SPIKE, "carry on, it's not safe | rollback as soon as it spikes | 1, 2 is better | b"),
    (
        SPIKE,
        "rollback, there is no checkpoint | rollback, Ann has to agree | rollback, it's tempting",
    ),
    (SPIKE, "rollback, it failed last time | rollback, the moment it spikes | 1, 100 more steps"),
    (RATES, "2e-5 (ruled out) | 2e-5, it is slower | 2e-5, that was a test | 2e-5，显存不够"),
    (RATES, "2e-5, the other one is better | 2e-5, higher would be better | 2e-5, not a good idea"),
    (CONFIRM, "no, delete them | no, that is fine | no, I mean yes | no, unless it is tmp"),
    (MEMORY, "activation offloading didn't help | the batch | up | the | enable | offloading, no"),
    ({"options": ["disable amp", "retry"]}, "amp"),
    ({"options": ["continue without saving", "halt"]}, "continue"),
    ({"options": ["enable amp", "disable amp"]}, "amp"),
    ({"options": ["retry 3 times", "skip", "halt"]}, "3 | 2"),
    ({"options": ["run 2 (B)", "run 1 (A)"]}, "a | b"),
    (TRIALS, "5 | the second one | #3 | option 3"),
    ({**TRIALS, "text": "Kill which trial?"}, "trial 3 looks fine"),
    (FILES, "1, 3 | all but 2 | 2-6 | 2 because it is best and 4 because it is last | not 2"),
    (CONFIRM, "yes, but not the logs | yes, the backup is done | 1 | no problem | no, go ahead"),
    ({**CONFIRM, "text": "Stop the run?"}, "continue | stop | 继续"),
    ({**CONFIRM, "default": True}, "the recommended"),
    ({"options": ["yes", "no"]}, "yes, it is what Ann wanted | no, go ahead | I guess yes"),
    (OPTIMISERS, "sgd, less stable | sgd, the others are better | sgd, good luck with that"),
    (OPTIMISERS, "sgd, best avoided | sgd, rarely works | Adam, you know best | sgd，其他的更稳"),
    (SPIKE, "rollback, the checkpoint is broken | rollback, failed"),
    (EPOCHS, "30 or 40 | 30, 40 | 30 - 40 | 30 is too many | 30 more | 30 steps | 10³ | 30k"),
    (EPOCHS, "30, maybe 40 | 30, 40 is fine too | 30 if it still falls | at most 30"),
]


@pytest.mark.parametrize(("arguments", "value", "texts"), CHOOSING)
def test_a_choice_in_other_words(arguments, value, texts):
    texts = texts.split(" | ")
    assert {text: read(arguments, text) for text in texts} == dict.fromkeys(texts, value)


@pytest.mark.parametrize(("arguments", "value", "text", "reason"), EXPLAINED)
def test_the_rest_of_a_reply_is_its_reasoning(arguments, value, text, reason):
    assert heard(arguments, text) == (value, reason)
    event = lifecycle.Heard(Reply("abcde-1", "feishu", text=text))
    assert lifecycle.step(state_of(**arguments), event, 0)[1][0].decision.reasoning == reason


@pytest.mark.parametrize(("arguments", "texts"), DOUBTFUL)
def test_in_doubt_a_hint(arguments, texts):
    assert {t: value for t in texts.split(" | ") if (value := read(arguments, t)) is not HINT} == {}


def test_a_mark_or_a_place_counts_only_where_the_menu_was_seen():
    private = {**OPTIMISERS, "private": True}
    for text in ("2", "the second one"):
        assert read(OPTIMISERS, text) == read(private, text, channel="terminal") == "sgd"
        assert read(OPTIMISERS, text, saw_menu=False) is read(private, text) is HINT
    assert read(private, "sgd") == "sgd"


@pytest.mark.parametrize("literal", [True, False])
def test_an_options_name_is_that_option_wherever_it_is_typed(literal):
    options = [Option(0.5, "Half"), Option("wipe", "Wipe all", risk="critical")]
    assert read({"options": options, "other": True}, "half", literal=literal) == 0.5
    for multiple, text in ((False, "wipe all"), (False, "WIPE"), (True, "tidy, wipe all")):
        state = state_of(options, other=True, multiple=multiple)
        for caution, kind in (("phrase", "needs_phrase"), ("repeat", "armed")):
            reply = Reply("abcde-1", "dialog", text=text, literal=literal, caution=caution)
            [response] = lifecycle.step(state, lifecycle.Heard(reply), 0)[1]
            assert response.outcome.kind == kind


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ({**FILES, "default": []}, []),
        (FILES, []),
        ({**FILES, "default": ["epoch_4.pt", "epoch_8.pt"]}, ["epoch_4.pt", "epoch_8.pt"]),
        ({**RATES, "other": True, "default": 0.5}, 0.5),
        ({"type": str, "default": "it's; late"}, "it's; late"),
        ({"options": ["yes", "no"]}, "no"),
        ({"options": ["run 2 (B)", "run 1 (A)"], "default": "run 1 (A)"}, "run 1 (A)"),
    ],
)
def test_the_suggested_command_gives_the_default_or_the_mildest_answer(arguments, value):

    *_, text = shlex.split(present.command(state_of(**arguments).question))
    assert read(arguments, text, channel="cli") == value


def test_numbers_are_shown_as_they_were_meant():
    grids = np.logspace(-5, -4, 2), np.logspace(-5, -4, 2, dtype="float32")
    for grid in grids:
        question = state_of(grid, default=1e-5).question
        assert [choice.label for choice in question.choices] == ["1e-05", "0.0001"]
        assert question.default.picks == (0,)
    assert state_of([(grids[0][0], np.int64(8))]).question.choices[0].label == "(1e-05, 8)"


YES = ["yes", "y", "ok", "approve", "go ahead", "是", "好的", "同意"]
OTHER_WORDS = [
    *("no", "not", "but", "if", "only", "after", "the", "backup", "is", "done", "because", "1"),
    *("?", "...", "wait", "I", "think", "use", "recommended", "first", "不", "吗", "如果", "了"),
]
JOINS = st.sampled_from([" ", ", ", "，", ". ", "\n", " - ", " (", ": "])


@seed(1)
@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(YES), JOINS), max_size=2),
    st.sampled_from(OTHER_WORDS) | st.text(st.characters(categories=["Lu", "Nd"]), min_size=11),
    st.lists(st.tuples(JOINS, st.sampled_from(YES + OTHER_WORDS)), max_size=5),
)
def test_only_a_plain_approval_approves(before, other, after):
    text = "".join([*map("".join, before), other, *map("".join, after)])
    for arguments in (CONFIRM, {**CONFIRM, "default": True, "reversible": True}):
        assert read(arguments, text) is not True
    assert text == "1" or read({"options": ["yes", "no"]}, text) != "yes"


PIECES = st.sampled_from([*"1.,( e-_:a就!", "yes", "use ", "2e-5", "\u0301\u0316"])


def cost(arguments, text):
    began = time.thread_time()  # this thread's own, so that a busy machine does not count
    read(arguments, text)
    return time.thread_time() - began


@seed(1)
@settings(max_examples=40)
@given(
    st.sampled_from([RATES, FILES, CONFIRM, EPOCHS, {**FILES, "other": True}]),
    st.lists(PIECES, min_size=1, max_size=3),
    st.sampled_from(["", "x", "?"]),
)
def test_reading_takes_time_in_line_with_the_reply(arguments, pieces, end):
    unit = "".join(pieces)
    for size in (37, 1240):  # on both sides of the longest sentence
        short, long = ((unit * n)[:n] + end for n in (size, size * 16))
        costs = [min(cost(arguments, text) for _ in range(2)) for text in (short, long)]
        assert costs[1] < 64 * max(costs[0], 0.001)  # a square would be 256 times


def test_a_reply_past_the_limit_is_refused():
    with pytest.raises(judge.NotAnAnswer, match="limit of 20,000"):
        judge.read(state_of(type=str), Reply("abcde-1", "cli", text="x" * (replies.LONGEST + 1)))
