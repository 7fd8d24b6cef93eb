"""hitl.needs_human and hitl.capture."""

import collections
import json
import sys
from pathlib import Path

import psutil
import pytest
from agents.folder import HISTORY, LEDGER, QUOTA, REQUEST, everything_written, history, put, records
from support.deadlines import expire
from support.waiting import in_background, open_question, person, until

import hitl_jupyter as hitl

SUMMARY = QUOTA["summary"]
KEY = "hf_" + "a1" * 15


def quota(**more):
    return hitl.needs_human(**QUOTA | more)


def answered(words, **more):
    with person(words):
        return quota(**more)


def test_a_scripted_deferral_is_not_filed(project):
    with hitl.testing.answers({SUMMARY: "Postpone this"}):
        assert quota().work == "blocked"
    assert list(project.iterdir()) == []


def test_from_request_to_decision_on_the_phone(phone):
    asking = in_background(quota)
    card = phone.wait_card(SUMMARY)
    for shown in ("Sweep 2", "sbatch train.sh", "$ quota -g", "0 h left", "Weaker results"):
        assert shown in card.text
    assert json.loads(REQUEST.read_text()).items() >= QUOTA.items()
    phone.press(card, "Use the small model")
    decision = asking.result(30)
    assert (decision.status, decision.work) == ("answered", "resume")
    assert decision.value == "Use the small model"
    (record,) = records()
    assert record["chosen_option"] == decision.chosen_option == QUOTA["options"][1]
    assert (record["decided_by"], record["responder"]) == ("human", phone.user)
    assert not REQUEST.exists()
    assert history()[0]["reply"] == "Use the small model"


def test_a_number_is_a_position_and_not_an_id(run):
    asking = in_background(quota)
    run.hitl("answer", open_question().id, "1")
    assert asking.result(30).chosen_option["id"] == "7"


def test_guidance_in_words_and_no_secret_in_any_file():
    decision = answered(f"Log in with {KEY}", evidence=f"token {KEY} has expired")
    assert (decision.chosen_option, decision.free_text) == (None, "Log in with [redacted]")
    assert records()[0]["free_text"] == decision.free_text
    assert KEY not in everything_written()


def test_evidence_of_any_shape_is_filed_short_and_without_secrets():
    login, loop = collections.namedtuple("Login", "user password")("alice", "sesame"), []
    loop += [loop] * 30
    for evidence in (login, {"login": login, "loop": loop, "log": "step " * 10**6}):
        answered("Raise the quota", evidence=evidence)
        assert "alice" in json.dumps(history()[-1])
    assert HISTORY.stat().st_size < 300_000
    assert "sesame" not in everything_written()


def test_options_give_their_own_values():
    options = [hitl.Option("retry", "Try again"), {"id": "skip", "title": "Leave it out"}]
    decision = quota(options=options, default_option="skip", timeout=0)
    assert (decision.value, decision.chosen_option["id"]) == ("skip", "skip")


def test_silence_takes_the_default_and_never_the_arena(endpoint, monkeypatch):
    monkeypatch.setenv("HITL_ARENA_URL", endpoint.url)
    monkeypatch.setenv("HITL_ARENA_MODELS", "a")
    put(Path("hitl.yaml"), "fallback: {normal: arena}")
    decision = quota(default_option="1", timeout=0.5)
    assert (decision.status, decision.value) == ("provisional", "Use the small model")
    assert (records()[0]["provisional"], records()[0]["decided_by"]) == (True, "default")
    assert (history()[0]["reply"], endpoint.requests) == ("", [])


@pytest.mark.parametrize(
    "more", [{}, {"options": [{"title": "Wipe", "reversible": False}], "default_option": 1}]
)
def test_without_a_safe_default_silence_blocks(more):
    saved = []
    with pytest.raises(hitl.Unanswered):
        quota(timeout=0, on_block=lambda: saved.append(1), **more)
    assert (saved, REQUEST.exists(), LEDGER.exists()) == ([1], True, False)


def test_an_unanswered_request_goes_to_the_history_when_the_next_comes():
    with pytest.raises(hitl.Unanswered):
        hitl.needs_human("No licence", timeout=0)
    answered("Raise the quota")
    assert [entry["request"]["summary"] for entry in history()] == ["No licence", SUMMARY]


def test_a_deferral_stands_until_it_is_overturned(run):
    first = quota(default_option="9", timeout=0)
    assert (first.deferred, first.work, records()[0]["work"]) == (True, "blocked", "blocked")
    assert (quota().id, len(hitl.decisions())) == (first.id, 1)
    assert run.hitl("answer", first.id, "Raise the quota").returncode == 0
    second = answered("Use the small model")
    assert (second.id != first.id, second.work) == (True, "resume")
    assert [record["chosen_option"]["id"] for record in records()] == ["1"]


def test_a_review_reopens_a_blocker_but_authorises_nothing_final(run):
    options = ["Defer it", {"title": "Wipe the disk", "reversible": False}]
    first = quota(options=options, default_option=1, timeout=0)
    assert run.hitl("review", first.id, "--overturn", "Wipe the disk").returncode == 0
    with pytest.raises(hitl.Unanswered):
        quota(options=options, timeout=0)
    (record,) = records()
    assert (record["status"], record["chosen_option"]) == ("overturned", None)
    assert record["work"] == "blocked"


def test_a_deferral_in_words_holds_for_its_own_stage_only():
    assert answered("Postpone this until Monday").work == "blocked"
    assert quota().work == "blocked"
    assert answered("Raise the quota", stage="Sweep 3").work == "resume"
    assert answered("Raise the quota", again=True).work == "resume"


def test_a_deferral_that_ark_recorded_counts():
    record = {"id": "x", "stage": "Experiment 4", "summary": SUMMARY, "free_text": ""}
    put(LEDGER, {"decisions": [record | {"chosen_option": QUOTA["options"][2]}]})
    decision = quota()
    assert (decision.value, decision.work, len(hitl.decisions())) == (
        "Defer the sweep",
        "blocked",
        0,
    )


def test_degraded_only_notifies(phone):
    assert quota(urgency="degraded") is None
    assert phone.wait_card(SUMMARY).buttons == []
    assert (len(hitl.decisions()), REQUEST.exists()) == (0, False)


def test_another_programs_request_is_left_alone(capsys):
    put(REQUEST, {"summary": "theirs"})
    assert answered("Raise the quota").status == "answered"
    assert json.loads(REQUEST.read_text()) == {"summary": "theirs"}
    assert "another program's request" in capsys.readouterr().err


def test_files_that_cannot_be_written_do_not_cost_the_answer(capsys):
    Path("results").touch()
    asking = in_background(quota, default_option="1")
    open_question()
    Path("auto_research").touch()
    expire(SUMMARY)
    assert asking.result(30).value == "Use the small model"
    assert "could not be filed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"default_option": "2"}, "names no one option"),
        ({"urgency": "blokcer"}, "Did you mean 'blocker'"),
        ({"options": "Retry"}, "must be a list"),
        ({"timeout": 1, "timeout_minutes": 1}, "not both"),
        ({"summary": " "}, "summary"),
    ],
)
def test_bad_arguments_ask_nobody(more, cause):
    with pytest.raises(hitl.UsageError, match=cause):
        quota(**more)
    assert list(Path().iterdir()) == []


def test_captured_commands_and_exceptions_become_evidence():
    check = hitl.capture("echo out; echo err >&2; exit 3")
    assert (check.exit_code, check.output, bool(check)) == (3, "out\nerr", False)
    answered(
        "Raise the quota", evidence=[check, hitl.capture(["echo", "$HOME"]), OSError("no quota")]
    )
    evidence = history()[0]["request"]["evidence"]
    assert [command["output"] for command in evidence["tested_commands"]] == ["out\nerr", "$HOME"]
    assert evidence["error_output"] == "OSError: no quota"


@pytest.mark.parametrize(
    ("printed", "output"),
    [(r"a.pt\0b.pt\0", "a.pt\0b.pt\0"), (r"r\351sum\351s \303\251", "r\ufffdsum\ufffds é")],
)
def test_capture_reads_utf_8_and_guesses_no_other_encoding(printed, output):
    assert hitl.capture(["printf", printed]).output == output


def test_capture_reports_a_missing_program():
    assert hitl.capture(["no-such-program"]).exit_code == 127


def test_capture_keeps_both_ends_of_long_output_without_secrets_or_colours():
    code = f"print('\\x1b[31mfirst {KEY}'); print('.\\n' * 10**6); print('10%\\r100%')"
    output = hitl.capture([sys.executable, "-c", code]).output
    assert output.startswith("first [redacted]")
    assert output.endswith("\n100%")
    assert len(output) < 8100


def test_capture_ends_a_slow_command_and_its_children():
    check = hitl.capture("sleep 600 & echo $!; wait", timeout=1)
    assert check.exit_code == 124
    child = int(check.output.split()[0])
    until(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie")


def test_a_user_can_forbid_every_default():
    put(Path("hitl.yaml"), "fallback: {normal: block}")
    with pytest.raises(hitl.Unanswered):
        quota(default_option="1", timeout=0)


def test_the_report_lists_a_deferral_as_blocked_until_it_is_overturned(run):
    decision = answered("postpone it")
    assert f"**blocked, deferred** {decision.id}" in run.hitl("report").stdout
    run.hitl("review", decision.id, "--overturn", "Use the small model")
    assert records()[0]["work"] == "resume"
    assert "blocked, deferred" not in run.hitl("report").stdout
