"""Reading needs_human.json."""

import json
import os

import pytest
from agents.folder import QUOTA, REQUEST, put

from hitl_jupyter import UsageError
from hitl_jupyter._agents.blockers import files, request, view, wording


def read(data):
    return request.Blocker(
        files.load(data if isinstance(data, bytes) else json.dumps(data).encode())
    )


def test_a_bare_list_of_needs():
    blocker = read(
        [
            {"key": "WANDB", "purpose": "logging", "urgency": "info", "fallback": "log offline"},
            {"provider": "S3", "purpose": "the data", "urgency": "BLOCKER"},
        ]
    )
    assert blocker.summary == "WANDB: logging; S3: the data"
    assert (blocker.waits, blocker.fallback) == (True, "log offline")
    assert not read({"needs": [{"key": "WANDB", "urgency": "fyi"}]}).waits


def test_the_other_names_of_fields():
    blocker = read(
        {"reason": "No disk", "phase": 3, "details": "df", "evidence": "full"}
        | {"commands_tried": ["df -h"], "tested_cmd": "du", "error_output": "ENOSPC"}
    )
    assert (blocker.summary, blocker.stage, blocker.timeout) == ("No disk", "3", None)
    shown = {block.title: block.text for block in view.blocks(blocker, "en") if block.text}
    assert shown == {
        "What failed": "df",
        "Commands tried": "$ df -h\n$ du",
        "Evidence": "full",
        "Error output": "ENOSPC",
    }


@pytest.mark.parametrize(
    ("fields", "titles"),
    [
        ({"options": [{"title": "Wait"}, {"title": "Skip"}]}, ["Wait", "Skip"]),
        ({"options": ["Wait", "Skip"]}, ["Wait", "Skip"]),
        ({"options": ["x", {"title": "y"}], "needed_items": ["Wait", "Skip"]}, ["x", "y"]),
        ({"operator_action_needed": "Either (a) mend f(x); or (b) skip"}, ["mend f(x)", "skip"]),
        ({"operator_action_needed": "（a）等待；（b）跳过"}, ["等待", "跳过"]),
        ({"needed_items": "Load the module"}, ["Load the module"]),
    ],
)
def test_the_shapes_of_options(fields, titles):
    options = read({"summary": "s", **fields}).options
    assert [(option.id, option.title) for option in options] == [
        (str(n), t) for n, t in enumerate(titles, 1)
    ]


@pytest.mark.parametrize(("name", "index"), [("1", 1), (9, 2), (9.0, 2), ("2", None), (None, None)])
def test_the_default_is_an_id_and_never_a_guess(name, index):
    assert read(QUOTA | {"default_option": name}).default == index


@pytest.mark.parametrize(
    ("urgency", "waits"),
    [("Blocking", True), ("high", True), (None, True), ("degraded", False), (" FYI", False)],
)
def test_an_unknown_urgency_waits(urgency, waits):
    assert read(QUOTA | {"urgency": urgency}).waits is waits


@pytest.mark.parametrize(("written", "seconds"), [(5, 300), ("5", 300), ("2h", 7200), (0, None)])
def test_timeouts(written, seconds):
    assert read(QUOTA | {"timeout_minutes": written}).timeout == seconds


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_files_saved_on_windows(encoding):
    assert read('{\r\n"summary": "没有显卡配额"}'.encode(encoding)).summary == "没有显卡配额"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "half written"),
        (b'{"summary": "No di', "half written"),
        (b'{"summary": "x",\n oops}', "line 2, column 2"),
        (b'{"summary": "x", "summary": "y"}', "'summary' twice"),
        (b'```json\n{"summary": "x"}\n```', "Markdown fence"),
        (b'// a note\n{"summary": "x"}', "no comments"),
        (b'{"summary": "x",}', "comma"),
        (b"42", "an object"),
        (b"{}", "summary"),
        pytest.param(b"[" * 21 + b"]" * 21, "20 levels", id="deep"),
        pytest.param(b"[" * 200_000, "20 levels", id="very deep"),
        (QUOTA | {"timeout_minutes": "soon"}, "timeout_minutes"),
        (QUOTA | {"timeout_minutes": -1}, "timeout_minutes"),
        (QUOTA | {"options": [{"title": "a", "reversible": "maybe"}]}, "true or false"),
        (QUOTA | {"options": ["a"] * 51}, "limit is 50"),
    ],
)
def test_what_is_no_request_says_why(content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_a_large_file_and_a_pipe_are_not_read():
    put(REQUEST, " " * (files.MAX_BYTES + 1))
    with pytest.raises(UsageError, match="1 MB"):
        files.RequestFile(REQUEST).read()
    REQUEST.unlink()
    os.mkfifo(REQUEST)
    with pytest.raises(UsageError, match="regular file"):
        files.RequestFile(REQUEST).read()


def test_the_wording_of_a_deferral():
    yes = ["Mark it deferred(infrastructure)", "Don't install it, postpone", "推迟到下周"]
    no = ["Do not defer this", "Retry instead of deferring", "不要推迟", "Fix the dereference"]
    yes += [
        "把别的实验推迟",
        "这个特别慢先推迟吧",
        "No GPU today so defer it",
        "Deferred until May",
    ]
    yes += ["It does not fit so defer", "显存不够就推迟"]
    no += [
        "Delete deferred jobs",
        "No need to defer",
        "别推迟",
        "不用把它推迟",
        "If it fails defer",
    ]
    yes += [
        "Postponed indefinitely",
        "Leave it deferred this week",
        "Mark as deferred in the paper",
    ]
    no += ["I don't want to postpone", "No reason to defer, use node 7", "No point in deferring"]
    no += ["I do not think we should defer", "不需要推迟", "不建议推迟", "先不推迟"]
    assert [words for words in yes + no if wording.defers(words)] == yes


def test_a_plain_no_is_no_leave_to_go_on():
    yes = ["no", "Do not train, stop.", "Abort", "不行", "Stop the run"]
    no = ["No, use node 7", "stop the other job", "Use node 7. Overwrite: no"]
    assert list(filter(wording.refuses, yes + no)) == yes


@pytest.mark.parametrize(
    ("risk", "level", "consequence"),
    [
        ("none", None, ""),
        ("High", "high", ""),
        ("high: a day is lost", "high", "Risk: high: a day is lost"),
        ("May lose a day", None, "Risk: May lose a day"),
    ],
)
def test_a_risk_in_words(risk, level, consequence):
    (option,) = request.Blocker(
        {"summary": "?", "options": [{"title": "Go", "risk": risk}]}
    ).options
    assert (option.risk, option.consequence) == (level, consequence)


def test_each_way_to_say_that_it_cannot_be_undone():
    options = [{"title": "Wipe"}, {"title": "Wait", "reversible": True}]
    whole = request.Blocker({"summary": "?", "reversible": False, "options": options})
    assert [option.reversible for option in whole.options] == [False, True]
    one = request.Blocker({"summary": "?", "options": [{"title": "Wipe", "irreversible": True}]})
    assert one.options[0].reversible is False
